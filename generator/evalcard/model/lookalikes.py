"""Tell a secret from the name, code or stand-in that holds the same place in a text.

Each `is_` test on a match reads its `secret` group, and the text just before it.
"""

import base64
import math
import re
from collections import Counter

_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_SEPARATORS = re.compile(r"[-_./:=]+")
_UNSPEAKABLE = re.compile(r"(?i)[^aeiouy]{6}|^[^aeiouy]*$|[aeiou]{4}|q[^ul]|[jv][^aeiouysgmc]|[^aeiounrt]z")
_LONGEST_WORD, _LONGEST_NAME = 16, 200
_LEAST_BITS = 2.8

_STAND_IN = re.compile(
    r"(?i:(?:[a-z]{2,4}[-_]){0,2}(?:your[-_]|[x*.]{6,}$))"
    r"|(?:[A-Z]{1,20}\d?_){1,8}(?:KEY|TOKEN|SECRET|PASSWORD|HERE)\d?$"
)
_ATTRIBUTE = re.compile(
    r"(?:self|this|cls|args|opts|options|config|cfg|settings|os|env|request|req|var|secrets)\.[A-Za-z_]"
    r"|[a-z_]\w{0,40}\.[\w.]{0,80}(?i:key|token|secret|passw)"
)
_METHOD = re.compile(r"(?:\w{1,30}\.)+[a-z_]{1,30}")
_NUMBERED_CASE = re.compile(r"(?i)(?:case|test|step|scenario|sample|item|row|task|variant|attempt|trial)\d+")
_SHORT_TAGS = re.compile(r"[a-z][a-z0-9]{0,5}(?:[-_][a-z0-9]{1,6}){1,2}")
_CHOSEN_BY_A_PERSON = re.compile(r"(?i)(?:pass(?:w(?:or)?d|phrase)?|pwd|secret(?:[_-]?key)?)\W*$")
_A_COUNT = re.compile(r"(?i)(?:max|min|num|per)[-_]token\W*$")
_NO_CREDENTIAL = re.compile(
    r"(?i)(?<![a-z])(?:primary|foreign|sort|partition|cache|idempotency|public|pub|publishable|site|object|s3"
    r"|row|dedupe?|hash|lookup|routing|host|page|continuation|next|sync|cancell?ation)[-_ ]?(?:key|token)"
    r"(?:s|_[A-Z0-9]+)?\W*(?:is\W+)?$"
    r"|(?:key|token|secret)_(?:id|name|hash|sha\d*|digest|path|file|url|arn|prefix|version|type)\W*$"
)
_DATED_NAME = re.compile(r"[a-z][a-z0-9.-]{1,30}-20\d\d-?[01]\d-?[0-3]\d")
_BARE_KEY = re.compile(r"(?i)(?<![\w-])keys?\W*$")
_SAID_TO_BE_A_KEY = re.compile(
    r"(?i)\b(?:api|secret|access|private|encryption|signing|licen[cs]e|master|my|y?our|his|her|their) key"
)
_DIGEST_OR_ID = re.compile(r"(?i)[0-9a-f-]+|[a-z]+[-_:][0-9a-f-]+")
_ID_WORD = (
    r"(?:(?<![a-z])|(?=(?-i:[A-Z])))(?:g?u?u?ids?|sha\d*|md5|hash|(?:hex)?digest|checksum|etag|nonce|cursor|commit"
    r"|seed|rng|order|invoice|ticket|sku|serial|trace|build|job|run|version)(?![a-z])"
)
_NAMED_AS_AN_ID = re.compile(rf"(?i){_ID_WORD}(?:[ _](?:number|no))?[\"'\\ ]*[ :=#/_(-][\"'\\ #]*$")
_ABOUT_IDS = re.compile(rf"(?i){_ID_WORD}|base64|b64|encode|decode")
_ABOUT_CREDENTIALS = re.compile(r"(?i)api_?key|[_.]key\b|secret|token(?!s|i[sz])|passw|credential")
_TAKES_CREDENTIALS = re.compile(
    r"(?i)(?:client|api|ai|sdk|init|connect|configure|auth\w{0,10}|credentials?|login|key|token|secret)\w{0,2}"
    r"\((?:[^()\n]*,)?\s*\S{1,3}$"
)
# A library names its client after the service, as in Anthropic("…").
_CONSTRUCTOR = re.compile(r"\b[A-Z][a-z]\w*(?<!Error)(?<!Exception)\(\s*\S{1,3}$")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}")
_MESSAGE = re.compile(
    r"(?i)\b(?:passwords?|is|was|must|should|not|too|required|optional|(?:in)?valid|incorrect|wrong|missing|empty"
    r"|weak|expired|changed|updated|hidden|masked|hashed|redacted|undefined|varchar|text)\b"
)


def reads_as_words(value: str) -> bool:
    """Whether the value is made of words, as GridSearchCV and expired-24h are and a generated key is not."""
    if len(value) > _LONGEST_NAME:
        return False
    parts = _SEPARATORS.split(value)
    letters = "".join(filter(str.isalpha, value))
    in_words = sum(map(_letters_in_words, parts))
    return in_words > 0.55 * len(letters) and all(map(_is_legible, parts))


def is_stated(match: re.Match[str]) -> bool:
    """Whether the value is a literal, and not code or a placeholder. Enough where only secrets can stand."""
    value = match["secret"]
    is_called = _METHOD.fullmatch(value) and match.string.startswith("(", match.end("secret"))
    is_code = is_called or (_ATTRIBUTE.match(value) and reads_as_words(value))
    return not (is_code or _STAND_IN.match(value))


def is_token(match: re.Match[str]) -> bool:
    """Whether a value with a provider's prefix is a token, and not a name such as sk-learn."""
    return is_stated(match) and not reads_as_words(match["secret"])


def is_setting(match: re.Match[str]) -> bool:
    """Whether the value after a name such as `token` or `password` is a secret."""
    value, lead = match["secret"], before(match)
    if not is_stated(match) or _A_COUNT.search(lead) or _NO_CREDENTIAL.search(lead):
        return False
    if lead.endswith(":") and _SHORT_TAGS.fullmatch(value):
        return False
    if lead.endswith(("'", '"')) or not reads_as_words(value.rstrip(".")):
        return True
    if match.string.startswith(("[", "("), match.end("secret")):
        return False
    is_phrase = bool(_SEPARATORS.search(value.rstrip(".="))) or len(_PIECE.findall(value)) > 2
    if lead.endswith(":"):
        # With no space, a colon joins the parts of a name, as in reset_password:case_0001.
        return not (_NUMBERED_CASE.fullmatch(value) or _SEPARATORS.search(value.rstrip(".=")))
    return not is_phrase or bool(_CHOSEN_BY_A_PERSON.search(lead))


def is_generated(match: re.Match[str]) -> bool:
    """Whether the value is random and no id. Required near a word such as `key`, which is weak evidence."""
    value, lead = match["secret"], before(match)
    is_id = _BARE_KEY.search(lead) and not _SAID_TO_BE_A_KEY.search(lead) and _DIGEST_OR_ID.fullmatch(value)
    return not is_id and is_random(match)


def is_random(match: re.Match[str]) -> bool:
    value = match["secret"]
    if _NO_CREDENTIAL.search(before(match)) or not is_token(match) or _bits(value) < _LEAST_BITS:
        return False
    if _DATED_NAME.fullmatch(value):
        return False
    return any(map(_is_scrambled, re.split(r"[_.:=]", value)))


def is_chosen(match: re.Match[str]) -> bool:
    """Whether the value could be a password, and is not a form's label or error message in the same place."""
    return is_stated(match) and not is_message(match["secret"])


def is_message(value: str) -> bool:
    return bool(_MESSAGE.search(value)) and not re.search(r"[A-Za-z]\d|\d[A-Za-z]", value)


def is_unnamed_key(match: re.Match[str]) -> bool:
    """Whether an argument, or one side of a comparison, is a secret, judging by the rest of its line.

    Where the line says nothing, only a long run of digits and both cases counts: ids have a prefix, and digests
    one case.
    """
    lead = before(match)
    line = lead + match.string[match.end() : match.end() + 50].partition("\n")[0]
    if _NAMED_AS_AN_ID.search(lead) or not is_random(match):
        return False
    if _TAKES_CREDENTIALS.search(lead):
        return True
    if _ABOUT_IDS.search(line) or _NO_CREDENTIAL.search(lead.rstrip("=!'\" ")):
        return False
    if _CONSTRUCTOR.search(lead) and not _UUID.search(match["secret"]):
        return True
    is_compared = not lead.rstrip("\\'\" ").endswith(("(", ","))
    return (is_compared and bool(_ABOUT_CREDENTIALS.search(line))) or is_opaque(match)


def is_opaque(match: re.Match[str]) -> bool:
    """Whether the value is long, has digits and both cases, and is neither a prefixed id nor text in Base64."""
    value = match["secret"]
    if not (
        is_random(match) and re.fullmatch(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?![a-z]+[-_]).{24,128}", value)
    ):
        return False
    start = base64.urlsafe_b64decode(re.sub(r"[^A-Za-z0-9+/_-]", "A", value[:24]))
    return not (start.isascii() and start.decode().isprintable())


def is_an_id(match: re.Match[str]) -> bool:
    return bool(_NAMED_AS_AN_ID.search(before(match)))


def before(match: re.Match[str]) -> str:
    start = match.start("secret")
    return match.string[max(0, start - 50) : start]


def _letters_in_words(part: str, shortest: int = 3) -> int:
    words = (piece for piece in _PIECE.findall(part) if shortest <= len(piece) <= _LONGEST_WORD)
    return sum(len(word) for word in words if not _UNSPEAKABLE.search(word))


def _is_legible(part: str) -> bool:
    """Whether it is a short tag, a number, or a few words run together with at most one number among them."""
    pieces = _PIECE.findall(part)
    if "".join(pieces) != part:
        return False
    if len(part) <= (8 if part.isdigit() else 6):
        return True
    numbers = [piece for piece in pieces if piece.isdigit()]
    letters = len(part) - sum(map(len, numbers))
    is_spoken = _letters_in_words(part) >= 0.6 * letters and letters >= 3.3 * (len(pieces) - len(numbers)) - 1
    return is_spoken and len(numbers) <= 1 and not _DIGEST_OR_ID.fullmatch(part)


def _is_scrambled(part: str) -> bool:
    """Whether it keeps changing between digits, small letters and capitals, as one odd abbreviation does not."""
    pieces = _PIECE.findall(part[:_LONGEST_NAME])
    joined = "".join(pieces)
    is_mixed = len(pieces) >= 4 and len(joined) >= 12 and not joined.isdigit()
    numbers = sum(map(str.isdigit, pieces))
    return is_mixed and (numbers > 2 or _letters_in_words(part[:_LONGEST_NAME], 4) < 0.6 * len(joined))


def _bits(value: str) -> float:
    """Shannon entropy, for each character."""
    return -sum(count * math.log2(count / len(value)) for count in Counter(value).values()) / len(value)
