"""Which failed chat requests are worth repeating, and after how long."""

import random
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from evalcard.formats.source import Record

MOST_TRIES = 5


def error_in(reply: Any) -> Record | None:
    """Find an error in a reply's body or first choice, where a gateway puts one after it has sent 200."""
    match reply:
        case {"error": error} if error:
            return error if isinstance(error, dict) else {}
        case {"choices": [{"error": dict(error)}, *_]} if error:
            return error
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return {}
    return None


def is_transient(response: httpx.Response, error: Record) -> bool:
    """Whether a retry may succeed. A spent quota also comes as 429, but is not transient."""
    if "insufficient_quota" in (error.get("code"), error.get("type")):
        return False
    code = str(error.get("code") if response.is_success else response.status_code)
    return code in ("408", "429", "rate_limit_exceeded") or (len(code) == 3 and code.startswith("5"))


def backoff(attempt: int) -> float:
    return 2.0**attempt * random.uniform(1, 1.5)


def asked_wait(headers: httpx.Headers) -> float | None:
    """Read how many seconds the server asks us to wait. Retry-After holds either seconds or a date."""
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        with suppress(ValueError):
            if (wait := float(headers.get(name, "")) / per_second) >= 0:
                return wait
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    return None
