"""What e-mail addresses, phone numbers, card numbers, IBANs and US social security numbers look like.

The libraries that check them are imported on a likely hit, since each takes longer to load than most files to read.
"""

import re

from evalcard.model.lookalikes import before, is_an_id
from evalcard.model.secret_shapes import Shape

# Scripts that put no space between words are left out, or an address would take its sentence with it.
_LETTERS = r"A-Za-z0-9\u00c0-\u024f\u0370-\u052f"
_AFTER_AN_ESCAPE = r"(?<=\\[nrt])"
_WORD_START = rf"(?:(?<![{_LETTERS}\\])|{_AFTER_AN_ESCAPE}|(?<=\\)(?![nrt]))"
_MAILBOX = rf"(?:[OoDd]')?[{_LETTERS}][{_LETTERS}._+-]{{0,63}}+@"
_FILE_TYPES = (
    r"png|jpe?g|gif|svg|webp|[cm]?js|[jt]sx|ts|jsonl?|ya?ml|toml|txt|log|csv|xml|html|css|py|md|pdf|lock|patch"
    r"|tgz|gz|service|socket"
)
_EMAIL = (
    rf"{_WORD_START}(?P<secret>{_MAILBOX}(?:[{_LETTERS}][{_LETTERS}-]{{0,62}}+\.){{1,6}}"
    r"(?P<ending>[A-Za-z]{2,24}))(?![A-Za-z0-9(]|\.[a-z0-9]|[_-][a-z]{1,20}\()"
)
_LOGIN = re.compile(r"(?:://|\b(?:ssh|scp|sftp|rsync)(?: -\w+(?: [\w./~=-]+)?)* )$")
_REMOTE_PATH = re.compile(r":(?:[~/]|[\w.-]+/)")

# A number stands alone: not within a word, a decimal, a time, or a longer number.
_OPENS = rf"(?:(?<![A-Za-z0-9])(?<![0-9][.:-])|{_AFTER_AN_ESCAPE})"
_CLOSES = r"(?![A-Za-z0-9]|[.:-][0-9])"
_SPACE = "[ \u00a0\u202f]"
_GAP = "[ \u00a0\u202f.\u2010-\u2013-]"
_DASH = "[\u2010-\u2013-]"
_GROUPS = rf"(?:{_GAP}?\([0-9]{{1,4}}\)|{_GAP}?[0-9]){{6,15}}"
_NAMED = r"(?:[ _-]?(?:number|num|no\.?))?(?: is| was)?[\"'\\*]*[ :=#]+[\"'\\*]*"
_PHONE_WORD = rf"(?:(?:tele|cell)?phone|tel\.?|mobile|fax|whatsapp){_NAMED}"
_CALL = r"(?:call|called|text|reach|contact)(?: [a-z]+){0,2} (?:at|on) |(?:call|called|dial) "
_SSN_WORD = rf"(?:ssn|social[ _]security){_NAMED}"
NAMES_OF_PERSONAL_DATA = r"(?:phone|tel|mobile|fax|ssn|social_?security|card)(?:[_ -]?(?:number|num|no))?"

_DATE = re.compile(r"(?:19|20)\d\d[.-][01]\d[.-][0-3]\d|[0-3]\d[.-][0-3]\d[.-](?:19|20)\d\d")
_DECIMAL_OR_HOST = re.compile(r"\+?\d+\.\d+|(?:\d{1,3}\.){3}\d{1,3}")
# Visa, Mastercard, Discover, UnionPay and JCB; American Express; Diners Club.
_ISSUED = re.compile(r"(?:4|5[1-5]|2[2-7]|6[0245]|35)\d*(?<=^\d{16})|3[47]\d{13}|3[068]\d{12}")
_ABOUT_A_CARD = re.compile(r"(?i)(?:card|visa|maestro)\D{0,15}$")


def _digits(match: re.Match[str]) -> str:
    return re.sub(r"\D", "", match["secret"])


def _is_email(match: re.Match[str]) -> bool:
    """Whether it is an e-mail address, and not a file such as icon@2x.png or a login such as git@host.example:repo."""
    is_login = match["secret"].startswith("git@") or _LOGIN.search(before(match))
    return not (
        re.fullmatch(_FILE_TYPES, match["ending"])
        or is_login
        or _REMOTE_PATH.match(match.string, match.end())
    )


def _is_phone(match: re.Match[str]) -> bool:
    value = match["secret"]
    is_other = (
        _DATE.search(value) or _DECIMAL_OR_HOST.fullmatch(value) or (is_an_id(match) and "+" not in value)
    )
    return not is_other and 7 <= len(_digits(match)) <= 15


def _is_international(match: re.Match[str]) -> bool:
    """Whether it is a phone number with a country code. If the code is set apart, a possible length is enough."""
    if not _is_phone(match):
        return False
    import phonenumbers

    try:
        number = phonenumbers.parse(match["secret"])
    except phonenumbers.NumberParseException:
        return False
    if re.match(rf"\+{number.country_code}\D", match["secret"]):
        return (
            phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
        )
    return phonenumbers.is_valid_number(number)


def _is_national(match: re.Match[str]) -> bool:
    return _is_phone(match) and 10 <= len(_digits(match)) <= 11


def _is_dialled(match: re.Match[str]) -> bool:
    """Whether a number after `call` is a phone number. An unbroken one is more often the id of a tool call."""
    is_grouped = not match["secret"].isdigit() and len(_digits(match)) >= 10
    return _is_phone(match) and (is_grouped or before(match).endswith((" at ", " on ")))


def _is_card(match: re.Match[str]) -> bool:
    digits = _digits(match)
    if is_an_id(match) or not (_ISSUED.fullmatch(digits) or _ABOUT_A_CARD.search(before(match))):
        return False
    from stdnum import luhn

    return luhn.is_valid(digits)


def _is_iban(match: re.Match[str]) -> bool:
    from stdnum import iban

    return iban.is_valid(match["secret"], check_country=False)


def _is_ssn(match: re.Match[str]) -> bool:
    from stdnum.us import ssn

    return not is_an_id(match) and ssn.is_valid(_digits(match))


PERSONAL_SHAPES = (
    Shape(r"[^\s@]@[^\s@]+\.[a-z]{2}", _EMAIL, _is_email),
    Shape(
        rf"(?:\b|_|\\[nrt])[a-z]{{2}}[0-9]{{2}}(?:{_GAP}?[a-z0-9]{{4}}){{2}}{_GAP}?[a-z0-9]{{3}}",
        rf"{_OPENS}(?P<secret>(?:[A-Z]{{2}}|(?<=(?i:iban).)[a-z]{{2}})[0-9]{{2}}"
        rf"(?:[A-Za-z0-9]{{11,30}}|(?:{_GAP}[A-Z0-9]{{4}}){{2,7}}(?:{_GAP}[A-Z0-9]{{1,3}})?))(?![A-Za-z0-9])",
        _is_iban,
        may_overrun=True,
    ),
    Shape(
        rf"[2-6][0-9]{{3}}{_GAP}?[0-9]{{4}}{_GAP}?[0-9]{{2}}{_GAP}?[0-9]{{2}}{_GAP}?[0-9]",
        rf"(?=[2-6]){_OPENS}(?<![0-9]{{4}} [0-9]{{4}} )(?<!-)(?P<secret>[0-9]{{13,19}}|[0-9]{{4}}(?P<gap>{_GAP})"
        rf"(?:[0-9]{{4}}(?P=gap)[0-9]{{4}}(?P=gap)[0-9]{{3,4}}|[0-9]{{6}}(?P=gap)[0-9]{{4,5}})){_CLOSES}",
        _is_card,
    ),
    Shape(
        rf"[0-9]{{3}}{_DASH}[0-9]{{2}}{_DASH}[0-9]{{4}}",
        rf"(?=[0-9]){_OPENS}(?<!-)(?P<secret>[0-9]{{3}}{_DASH}[0-9]{{2}}{_DASH}[0-9]{{4}}){_CLOSES}",
        _is_ssn,
    ),
    Shape(
        rf"{_SSN_WORD}[0-9]{{3}}",
        rf"(?i)(?<![a-z]){_SSN_WORD}(?P<secret>[0-9]{{3}}{_GAP}?[0-9]{{2}}{_GAP}?[0-9]{{4}}){_CLOSES}",
        is_known_by_place=True,
    ),
    Shape(
        rf"\+[1-9]{_GROUPS}",
        rf"(?=\+)(?:(?<![A-Za-z0-9)+])|{_AFTER_AN_ESCAPE})(?P<secret>\+[1-9]{_GROUPS}){_CLOSES}",
        _is_international,
        may_overrun=True,
    ),
    # North America. With spaces alone it could be a row of figures.
    Shape(
        rf"[0-9]{{3}}\)?{_GAP}?[0-9]{{3}}{_GAP}[0-9]{{4}}",
        rf"(?=[0-9(]){_OPENS}(?<!-)(?P<secret>(?:1{_GAP})?(?:\([2-9][0-9]{{2}}\){_GAP}?[0-9]{{3}}{_GAP}"
        rf"|[2-9][0-9]{{2}}(?:{_GAP}[0-9]{{3}}{_DASH}|\.[0-9]{{3}}\.))[0-9]{{4}}){_CLOSES}",
        _is_phone,
    ),
    # Most other countries begin a number with a 0, as no figure does.
    Shape(
        rf"0[1-9][0-9]{{0,3}}\)?{_SPACE}[0-9]{{2}}{_SPACE}?[0-9]",
        rf"(?=[0(]){_OPENS}(?<![0-9][ ,/])(?P<secret>(?:0[1-9][0-9]{{0,3}}|\(0[1-9][0-9]{{0,3}}\))"
        rf"(?:(?:{_SPACE}[0-9]{{3,8}}){{1,2}}|(?:{_SPACE}[0-9]{{2}}){{4}}(?! [0-9]))){_CLOSES}",
        _is_national,
        may_overrun=True,
    ),
    Shape(
        rf"{_PHONE_WORD}[+(]?[0-9]",
        rf"(?i)(?<![a-z]){_PHONE_WORD}(?P<secret>\+?{_GROUPS}){_CLOSES}",
        _is_phone,
        is_known_by_place=True,
    ),
    Shape(
        rf"(?:{_CALL})[+(]?[0-9]",
        rf"(?i)\b(?:{_CALL})(?P<secret>\+?{_GROUPS}){_CLOSES}",
        _is_dialled,
        is_known_by_place=True,
    ),
)

CUT_SHORT = Shape(
    "…", rf"{_WORD_START}(?P<secret>{_MAILBOX}[\w.-]{{0,100}}+|[0-9](?:{_GAP}?[0-9]){{8,20}}+)(?=…)"
)
"""What is left of an address or a long number where a reader has cut a name."""
