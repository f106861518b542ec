"""Tell a fault around the candidate from a wrong answer, by the message that it left."""

import re

_OUTAGE = re.compile(
    r"(?m)^(?:[\w.]+\.)?(?:(?:API)?(?:Connection|Timeout)Error|RateLimitError|InternalServerError)\b"
)
_CRASH = re.compile(r"(?m)^(?:Traceback \(most|(?!(?:[\w.]+\.)?Assertion)[\w.]+(?:Error|Exception)\b)")


def is_outage(message: str) -> bool:
    """Whether it is one of the providers' usual errors, such as a 429 or a refused connection."""
    return bool(_OUTAGE.search(message))


def is_crash(message: str) -> bool:
    """Whether it is an outage, or any exception other than a failed assertion."""
    return is_outage(message) or bool(_CRASH.search(message))
