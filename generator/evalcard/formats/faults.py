"""Tell a fault around the candidate from a wrong answer, by the message that it left."""

import re

_STATUS = r"(?:40[1238]|429|5\d\d)\b"
# Exceptions that mean an outage whatever they say, from any module.
_OUTAGES = (
    r"(?:API|Endpoint|\w+\.)Connection(?:Timeout)?Error|Connection(?:Refused|Reset|Aborted|Closed)Error"
    r"|Connect(?:Error|Exception)"
    r"|(?:API|Read|Connect|Write|Pool|Socket|Model|Gateway)Timeout(?:Error|Exception)?|ClientConnectorError"
    r"|(?:Proxy|RemoteProtocol|ServerDisconnected|MaxRetry|NoCredentials|DefaultCredentials)Error|gaierror"
    r"|(?:RateLimit|Throttling|Overloaded|InternalServer)(?:Error|Exception)"
    r"|(?:openai|anthropic|litellm)\.(?:\w+\.)?(?:Authentication|PermissionDenied|Unauthorized)(?:Error|Exception)"
    r"|(?:ServiceUnavailable|BadGateway|TooManyRequests|ResourceExhausted)(?:Error|Exception)?"
    r"|(?:UnknownHost|ModelNotReady|ServiceQuotaExceeded|UnrecognizedClient|ExpiredToken)Exception"
    r"|(?:httpx\d?\.ReadError|(?:litellm|requests)\.(?:exceptions\.)?Timeout|RemoteDisconnected)"
)
# Exceptions of HTTP clients, whose status tells an outage from a bad request.
_OF_CLIENTS = (
    r"(?:API|Api|APIStatus|AI_APICall|HTTP|HTTPStatus|URL|Axios|Client|ClientResponse|Server|OpenAI|BadRequest)Error"
    r"|(?:Authentication|PermissionDenied)Error|(?:google\.api_core\.exceptions|botocore\.errorfactory)\.\w+"
)
# What carries any other error: JavaScript's, a team's own re-raise, and promptfoo's wording.
_WRAPPERS = (
    r"(?i:error)|Exception|(?:Runtime|Timeout|Connection|OS|Retry|AI_Retry)Error"
    r"|API (?:call )?error|\w+Exception -"
)
# How the clients word an outage where the class does not say it.
_WORDINGS = (
    rf"(?:Error code: |HTTP Error |Request failed with status code |(?:Client|Server) error '|got status: ){_STATUS}"
    rf"|\{{\"error\": ?\{{\"code\": ?{_STATUS}"
    rf"|(?:HTTP )?{_STATUS}:? (?:\{{|status code|[A-Z_]{{8,}}\.|(?:Client|Server) Error|Unauthorized|Forbidden"
    r"|Too Many Requests|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time|Overloaded"
    r"|Rate limit|Request too large|You exceeded|Incorrect API key|The server|The engine)"
    rf"|An error occurred \((?:{_OUTAGES}|AccessDeniedException)\)"
    rf"|RetryError\[<Future .{{,60}} raised (?:{_OUTAGES})>"
    r"|(?:Connection error|Request timed out|(?:The read operation )?timed out|Overloaded|socket hang up)\.?$"
    r"|(?:exception )?(?:TypeError: )?fetch failed|(?:connect|read|getaddrinfo) E[A-Z_]+\b"
    r"|<urlopen error |timeout of \d+ms exceeded"
    r"|The operation was aborted due to timeout|\[Errno \d+\] (?:Connection|Network)"
    r"|Missing credentials\. |The api_key client option must|TypeError: \"Could not resolve authentication"
    r"|ValueError: No API key was provided|Incorrect API key provided|invalid x-api-key"
    # No client raises Python's own ConnectionError, so like a wrapper it goes by what it says.
    rf"|ConnectionError: (?:(?:HTTP )?{_STATUS}|.*(?i:connect|refused|reset|timed out|unreachable|unavailable|rate limit))"
    r"|(?:Error code: )?400 .{,150}(?:Your credit balance is too low|API key not valid)"
)
_MODULE = r"(?:\w+\.){,6}"
_OUTAGE = re.compile(
    rf"(?:{_MODULE}(?:{_WRAPPERS}|{_OF_CLIENTS}):? ){{,5}}"
    rf"(?:{_MODULE}(?:(?:{_OUTAGES})(?:[:(]|$)|(?:{_OF_CLIENTS}): {_STATUS})|{_WORDINGS})"
)
_TRACEBACK = "Traceback (most recent call last):"
_RAISED = re.compile(rf"(?m)^{re.escape(_TRACEBACK)}\r?\n(?:[ \t].*\n)*+(.*)")
_CRASH = re.compile(r"(?m)^(?:Traceback \(most|(?!(?:[\w.]+\.)?Assertion)[\w.]+(?:Error|Exception)\b)")


def is_outage(message: str) -> bool:
    """Whether it is one of the providers' usual errors, such as a 429 or a refused connection.

    Only the exception that ended the trial counts, and only how it opens. So a failed assertion stays one,
    whatever it quotes.
    """
    message = message.strip()
    raised = _RAISED.findall(message) if message.startswith(_TRACEBACK) else [message.partition("\n")[0]]
    # An assertion's message may itself quote a whole traceback.
    is_assertion = any(each.startswith("Assertion") for each in raised)
    return bool(raised and not is_assertion and _OUTAGE.match(raised[-1].rstrip()))


def is_crash(message: str) -> bool:
    """Whether it is an outage, or any exception other than a failed assertion."""
    return is_outage(message) or bool(_CRASH.search(message))
