"""What a secret looks like, by its own form or by its place in a command, a header or a setting."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from evalcard.model.lookalikes import (
    is_chosen,
    is_generated,
    is_opaque,
    is_random,
    is_setting,
    is_stated,
    is_token,
    is_unnamed_key,
)


class Shape(NamedTuple):
    clue: str
    """A cheap test for RE2, which has no look-around. It must match, in some letter case, wherever `pattern` does.

    All clues are searched for together, so a repeat that runs on across words slows every one of them.
    """
    pattern: str
    """Only its group `secret` is replaced, so the sentence stays readable."""
    is_secret: Callable[[re.Match[str]], bool] = is_stated
    may_overrun: bool = False
    """It is written in groups, so a match that is refused is tried again without its last one."""
    is_known_by_place: bool = False
    """For personal data: its form alone would not give it away elsewhere."""


# A token starts after a non-word character, or after an escape such as \n or %20 in logged text.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# Repeats that may fail are bounded, or long input would be scanned again from every possible start.
_ONLY_WORDS = r"(?:[a-z]{1,15}+\d{0,2}[-_]|\d{1,4}[-_]){1,20}+(?:[a-z]{1,15}\d{0,2}|\d{1,4})(?![\w-])"
_TOKENS = (
    rf"sk-(?:ant-api|proj-|svcacct-|admin-|or-v1-)[\w-]{{12,}}|sk-(?!{_ONLY_WORDS})[\w-]{{16,}}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|glpat-[\w-]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])",
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}",
    r"xox[abeoprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",
    r"(?:hf_|gsk_|npm_|r8_|xai-|pplx-|csk-|fw_)[A-Za-z0-9]{24,}",
    r"(?:nvapi-|pypi-AgE|lsv2_(?:pt|sk)_)[\w-]{30,}",
    r"(?:sk_|whsec_|dapi|ABSK)(?=[A-Za-z]{0,40}\d)[A-Za-z0-9+/]{32,}=*",
    r"(?:tgp_v1_|tvly-|pcsk_|GOCSPX-)[\w-]{24,}",
    r"(?:shp(?:at|ss|ca)_|do[opr]_v1_|lin_api_|ntn_|sbp_|sb_secret_|dckr_pat_|glrt-|hvs\.|PMAK-)[\w-]{24,}",
    r"(?:ATATT3|sntry[su]_|AGE-SECRET-KEY-1)[\w+/=-]{40,}",
    r"pat-[a-z]{2}\d-[\w-]{30,}",
    r"SG\.[\w-]{20,}\.[\w-]{20,}",
    r"(?:(?<![\w-])eyJ[\w-]{6,}+|eyJ[\w-]{6,300}+)\.[\w-]{3,}+\.[\w-]*",
)
_TOKEN68 = r"[\w.~+/=-]"
_VALUE = r"[^\s\"'`,;&<>()\[\]{}\\]"
PASSWORD_NAME = r"passw(?:or)?d|passphrase"
_SETTING = rf"(?:api|access|secret|private|account|subscription)[_-]?key|secret|token|{PASSWORD_NAME}"
_QUOTE = r"\\?[\"']"
# Two colons join a test's class to its name, as in test_token::test_v2.
_SET_TO = rf"(?:{_QUOTE})?\s{{0,20}}(?:=>|:=|:(?!:)|=)\s{{0,20}}(?:b?{_QUOTE})?"
# A header or argument given as a pair of strings.
_PAIRED_WITH = rf"{_QUOTE}, ?b?{_QUOTE}"
_MIXED = rf"(?={_VALUE}{{0,60}}\d)(?={_VALUE}{{0,60}}[a-z])"
# A call or a variable stands for the secret without showing it.
_CODE = r"(?<![\"'])[a-z_][\w.]{0,40}+\(|(?:process\.env\.|\$)(?-i:[A-Z_][A-Z\d_]{0,60}+)(?![^\s\"'`,;)}])"
# Where the words before it are weak evidence, the value must be one that no name or sentence holds.
_RANDOM = r"(?=[a-z]{0,40}\d)(?=\d{0,40}[a-z])[a-z\d]{20}[\w+/=-]*"
# A variable, a path or a stand-in from documentation is not a secret.
STAND_IN = (
    r"(?i:[$<{\[%*~/.-]|your|xxx|change_?me|example|(?:passw(?:or)?d|secret|none|null|true|false|string)\b)"
)
SECRET_OPTION = r"--(?:[a-z]{1,20}-)?(?:api-?key|access-key|secret-key|secret|token|passw(?:or)?d)"
# An ampersand is part of a password, unless it joins two commands or the fields of a query.
_IN_A_WORD = r"(?:[^\s\"'`,;&|<>()\[\]{}\\]|&(?![\s&]|\w{1,40}=))"
_WORD = rf"(?!{STAND_IN}){_IN_A_WORD}{{4,200}}+(?![(\[])"
_WORD_WITH_A_DIGIT = rf"(?={_IN_A_WORD}{{0,60}}\d)(?={_IN_A_WORD}{{6}}){_WORD}"
_QUOTED = rf"(?<=[\"'])(?!{STAND_IN})(?:(?!{_QUOTE})[^\n]){{4,200}}+(?={_QUOTE})"
_ANY_PASSWORD = rf"(?P<secret>{_QUOTED}|{_WORD})"
_SAME_COMMAND = r"(?:[^\n|;]|(?<=\\)\n){0,400}?\s"
_DATA_STORES = r"postgres(?:ql)?|mysql|mariadb|mssql|mongodb|rediss?|amqps?"
_BASE64 = r"[A-Za-z0-9+/]"
_IN_ARMOUR = r"(?:(?!-----)[\s\S])"
# Between a key's lines may come escapes, quotes, line numbers or a log's prefixes; before them, its cipher.
_KEY_LINE = rf"(?=[a-z0-9+/]{{0,39}}[A-Z]){_BASE64}{{40}}"
_KEY_BODY = rf"(?:\\[nr]|[\s\\\"']){{0,40}}+(?:{_BASE64}{{16}}|MII)|{_IN_ARMOUR}{{0,200}}?{_KEY_LINE}"
_PRIVATE_KEY = (
    rf"-----BEGIN [A-Z ]{{0,30}}PRIVATE KEY[A-Z ]{{0,10}}-----(?={_KEY_BODY})"
    rf"(?:{_IN_ARMOUR}*+-----END [A-Z ]{{0,50}}-----|(?:{_KEY_BODY}){_BASE64}*+"
    rf"(?:{_IN_ARMOUR}{{0,80}}?{_KEY_LINE}{_BASE64}*+)*+(?:(?:\r?\n|\\n){_BASE64}++(?! \w))*+=*)"
)
_KEYWORD = rf"key|secret|token|auth|credentials?|{PASSWORD_NAME}|pwd|_pat|salt|auth(?:orization)?[ _]code|code_verifier"
# A variable's name often ends in its place of use, as API_KEY_STAGING does.
_KEYWORD_ENDING = (
    r"(?:[_-]?(?:base|data|value|b64|base64|hex|prod|live|dev|test|old|new|v?[0-9])|s|(?-i:_[A-Z0-9]{1,12}))?"
)
# Whatever joins a name to its value in code, in a table or in a sentence.
_LEADS_TO = (
    r"[\"'`*\]\\]{0,4}(?:: ?str(?:ing)?)?"
    r"(?:[ \t]{0,20}(?:=>|:=|[:=|>]|(?:is|was|to)(?: now)?:?[ \n])(?:\s|\\n){0,20}|[\"'], ?|[ \t]{1,20})"
    r"(?:b?[\"'`*(\[\\]{1,4}\n?)?"
)
_GENERATED = r"[A-Za-z0-9+/_-][A-Za-z0-9+/_.~-]{14,}[A-Za-z0-9+/_-]=*"

_PREFIXES = (
    r"(?-i:sk-|[sr]k_|gh[pousr]_|github_pat_|gl(?:pat|rt)-|AKIA|ASIA|AIza|ya29\.|xox.-|xapp-|hf_|npm_|r8_|xai-"
    r"|pplx-|fw_|nvapi-|pypi-AgE|lsv2_|SG\.|eyJ|whsec_|dapi|ABSK|tgp_v1_|tvly-|GOCSPX-|shp.._|do._v1_|lin_api_"
    r"|ntn_|sbp_|sb_secret_|dckr_pat_|hvs\.|PMAK-|ATATT3|sntry._|AGE-SECRET|pat-..[0-9]-)"
)
_ASSIGNED = r"[\\\"']*\s*(?:=>|:=|:|=)\s*(?:b?[\\\"']+)?"
_NETRC_PASSWORD = rf"password[ \t]{{1,20}}(?!{STAND_IN}|(?:is|and|or|for|to|was|in|of|reset)\b)(?P<secret>[^\s\"'`\\]{{4,}})"
_GUARDING_KEY = r"(?:ENCRYPTION|SIGNING|MASTER|SECRET|HMAC|AES|JWT)_KEY|_SALT"
_NAMED_IN_PROSE = (
    r"(?:api key|access key|secret|token|password) (?:for|of|to)(?: [a-zA-Z0-9.-]+){1,5} (?:is|was):? "
)
_UUID = r"(?:[a-z]{1,20}[-_])?[0-9a-f]{8}-[0-9a-f]{4}-"
_STAGES = r"_(?:PROD|PRODUCTION|STAGING|DEV|TEST)"
_IN_AN_ADDRESS = r"://[^\s/]*(?::[^\s\"]*)?@"
_GRANTING = (
    r"[a-z_-]{0,20}(?:webhook|reset|recover|verif|confirm|activat|invit|magic|login|sign-?in)[a-z0-9_-]{0,20}"
)
_ONE_TIME = r"(?:[?&](?:oob_?|auth_?)?code|[?&]ticket|[?&]otp)"
_COMPARED = r"assert|expected|received|actual|got|but was|equals?|to be|mismatch|(?:Assertion)?Error"
SHAPES = (
    Shape("PRIVATE KEY[A-Z ]*-----", rf"(?P<secret>{_PRIVATE_KEY})"),
    Shape(rf"{_PREFIXES}[^\s(]{{10}}", rf"{_START}(?P<secret>{'|'.join(_TOKENS)})", is_token),
    Shape(
        r"authorization[\\\"']*\s*[:=,]",
        rf"(?i)authorization(?:{_SET_TO}|{_PAIRED_WITH})"
        rf"(?:bearer|basic|token|api-?key)\s+(?P<secret>{_TOKEN68}{{6,}})",
    ),
    Shape(
        r"bearer\s+\S{8}",
        rf"(?i)\bbearer\s+(?P<secret>(?={_TOKEN68}{{0,40}}\d){_TOKEN68}{{8,}}|\w{{20}}{_TOKEN68}*)",
        is_setting,
    ),
    Shape(_IN_AN_ADDRESS, r"://[^\s:/\[]{0,200}:(?!\d{2,5}[?#,;])(?P<secret>[^\s/\[\"][^\s/\"]{0,200})@"),
    # A generated password may hold a slash.
    Shape(
        _IN_AN_ADDRESS,
        rf"(?:{_DATA_STORES})(?:\+\w{{1,20}})?://[\w.-]{{0,100}}:(?!\d{{2,5}}[/?#,;])"
        r"(?P<secret>[^\s\[\"@][^\s\"@]{0,200})@",
    ),
    # Other addresses have paths that may hold an @, after a port or a stand-in for one.
    Shape(
        _IN_AN_ADDRESS,
        rf"://[\w.-]{{1,100}}:(?!\d{{1,5}}\b|[A-Z_]{{0,30}}(?i:port)\b|{STAND_IN})"
        r"(?P<secret>[\w+/=-]{1,200}+)(?<!/)@",
    ),
    Shape(r"://[a-z0-9]{20}\S*@", rf"(?i)://(?P<secret>{_RANDOM})@"),
    Shape(
        "curl",
        rf"\bcurl\b{_SAME_COMMAND}(?:-u ?|--user[ =])[\"']?[^\s:]{{0,100}}:(?P<secret>[^\s\"'$][^\s\"']*)",
    ),
    Shape("mysql", rf"\bmysql\w{{0,5}}\b{_SAME_COMMAND}-p[\"']?{_ANY_PASSWORD}"),
    Shape(
        "sshpass|docker login|redis-cli",
        rf"\b(?:sshpass -p ?|docker login{_SAME_COMMAND}-p |redis-cli{_SAME_COMMAND}-a )[\"']?{_ANY_PASSWORD}",
    ),
    Shape(
        rf"{SECRET_OPTION}[ =]",
        rf"{SECRET_OPTION}[ =][\"']?(?P<secret>{_WORD_WITH_A_DIGIT})",
        is_setting,
    ),
    Shape(
        rf"(?:passw(?:or)?d(?:{_STAGES})?|_pass|_pwd)=",
        rf"(?:PASSW(?:OR)?D(?:{_STAGES})?|(?:DB|SQL|SMTP|ADMIN|REDIS)_(?:PASS|PWD))=(?:{_QUOTE})?{_ANY_PASSWORD}",
    ),
    # In a connection string, a query or an option even a plain word is a password; in a call it is a variable.
    Shape(
        r"[-?&; ](?:password|pwd)=",
        rf"(?i)(?:--|[?&]|; ?|=[^\s,=]{{1,100}}+ )(?:password|pwd)=(?:{_QUOTE})?{_ANY_PASSWORD}",
    ),
    Shape(
        r"(?-i:SECRET[A-Z_]*|TOKEN)=",
        rf"(?:SECRET(?:_[A-Z_]{{1,30}})?|TOKEN)=[\"']?(?P<secret>(?=[\w+/]{{16}}){_WORD_WITH_A_DIGIT})",
    ),
    Shape(r"hooks\.slack", r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    Shape(r"telegram\.org/bot", r"telegram\.org/bot\d{1,20}:(?P<secret>[\w-]{30,})"),
    # A link that lets its holder in: the path goes from its first generated part.
    Shape(
        rf"/{_GRANTING}/\S*[a-z0-9_-]{{16}}",
        rf"(?i)/{_GRANTING}/(?:(?!commit|blob|tree|runs)[\w-]{{1,20}}/){{0,2}}?"
        r"(?P<secret>(?=[\w-]{0,40}[a-z])[\w-]{16,}+(?:[/@.:][\w-]++)*+=*)",
        is_random,
    ),
    Shape(
        rf"{_ONE_TIME}=[a-z0-9/._-]{{16}}|[?&]code=\S{{16}}",
        rf"(?i){_ONE_TIME}=(?P<secret>[\w%/.~*!-]{{15,}}[\w-])",
        is_random,
    ),
    Shape(
        rf"/{_GRANTING}/?\?\S*=[a-z0-9_-]{{16}}",
        rf"(?i)/{_GRANTING}/?\?(?:[^\s&]{{1,200}}&){{0,5}}?(?:t|k|h|c|hash|id)=(?P<secret>[\w-]{{16,}}+)",
        is_random,
    ),
    Shape(
        rf"code{_LEADS_TO}{_GENERATED}",
        rf"(?i)(?<![a-z])code{_LEADS_TO}(?P<secret>{_GENERATED})",
        is_opaque,
    ),
    Shape(
        rf"[?&](?:key|sig|signature|x-amz-signature|{_SETTING})=",
        rf"(?i)[?&](?:key|sig|signature|x-amz-signature|{_SETTING})=(?P<secret>{_VALUE}{{12,}})",
        is_setting,
    ),
    Shape(
        rf"(?:{PASSWORD_NAME}|pwd)(?:[\\\"'\]]*{_ASSIGNED}| is | was )[\"']",
        rf"(?i)(?:{PASSWORD_NAME}|pwd)(?:(?:{_QUOTE}\])?{_SET_TO}| (?:is|was) {_QUOTE})(?P<secret>{_QUOTED})",
        is_chosen,
    ),
    Shape(
        r", ?[\\\"']*pass[\\\"']*\s*[:=]",
        rf"\buser(?:name)?{_SET_TO}[^\n,]{{1,80}}, ?(?:{_QUOTE})?pass{_SET_TO}(?P<secret>{_QUOTED})",
        is_chosen,
    ),
    # YAML. In code, the same place holds a type or a variable.
    Shape(
        rf"(?:{PASSWORD_NAME}): [a-z]{{6}}",
        rf"(?m)(?:^|\\n)[ \t-]{{0,40}}[\w.]{{0,40}}(?i:{PASSWORD_NAME}): (?!{STAND_IN})"
        r"(?P<secret>[a-z]{6,60}+)(?=\r?$|\\n)",
        is_chosen,
    ),
    Shape(
        rf"(?:{PASSWORD_NAME}){_ASSIGNED}[\"']",
        rf"(?i)(?:{PASSWORD_NAME}){_SET_TO}(?<=[\"'])"
        rf"(?P<secret>(?=[^\"'\n]{{0,60}}\d)[^\"'\\\n]{{8,200}}+)(?={_QUOTE})",
    ),
    # Quotes let a generated value hold any sign, as Django's SECRET_KEY does.
    Shape(
        rf"(?:{_SETTING}){_ASSIGNED}[\"']\S{{12}}",
        rf"(?i)(?:{_SETTING}){_SET_TO}(?<=[\"'])(?!\$?\{{)(?P<secret>[^\s\"'\\]{{12,200}}+)(?={_QUOTE})",
        is_generated,
    ),
    Shape(
        rf"(?:(?:{_SETTING}){_ASSIGNED}|--(?:{_SETTING}) )(?:{_VALUE}*[0-9]|[a-z]{{24}})",
        rf"(?i)(?:(?:{_SETTING}){_SET_TO}|--(?:{_SETTING}) )"
        rf"(?!{_CODE})(?P<secret>{_MIXED}{_VALUE}{{8,}}|[a-z]{{24,}})",
        is_setting,
    ),
    # An environment variable as Kubernetes lists it.
    Shape(
        rf"(?:{_SETTING})(?:[,\s\\\"']|\\n)+value[\\\"']*\s*[:=]",
        rf"(?i)name{_SET_TO}\w{{0,60}}(?:{_SETTING})(?:{_QUOTE})?(?:[,\s]|\\n){{1,60}}(?:{_QUOTE})?value{_SET_TO}"
        rf"(?P<secret>(?!\$){_VALUE}{{4,}})",
    ),
    Shape(
        rf"(?:provided|authorization){_ASSIGNED}[a-z0-9]{{20}}|cookie{_ASSIGNED}\S+=",
        rf"(?i)(?:(?:api key provided|authorization){_SET_TO}|cookie{_SET_TO}[\w.-]{{1,60}}=)"
        rf"(?P<secret>{_RANDOM})",
    ),
    Shape(
        r"cookie: ?\S+=",
        r"[Cc]ookie: ?(?P<secret>(?=[^\n\"']{0,200}=[\w%.+/-]{16})[\w.-]{1,100}=[^\n\"'\\]+)",
    ),
    # A netrc entry, on one line or several. Its login may come last, or not at all.
    Shape(
        r"machine\s+\S+\.\S+(?:\s|\\n)+password",
        r"\bmachine[ \t]{1,20}[\w-]{1,60}\.[\w.-]{1,200}(?:\s|\\n){1,20}" + _NETRC_PASSWORD,
    ),
    Shape(
        r"login\s+\S+(?:\s|\\n)+password",
        r"\b(?:machine[ \t]{1,20}\S{1,200}?|default)(?:\s|\\n){1,20}login[ \t]{1,20}\S{1,200}?(?:\s|\\n){1,20}"
        + _NETRC_PASSWORD,
    ),
    Shape(
        r"identified by '|password '",
        rf"(?:(?i:identified by|(?:with|encrypted|login) password)|PASSWORD) '(?P<secret>{_QUOTED})",
    ),
    Shape(
        r"password (?:is|was):? \S*[0-9]",
        rf"(?i)password (?:is|was):? [\"'`*]{{0,2}}(?!{STAND_IN}|https?:|\d{{1,3}}-|sha\d|base64|argon2|pbkdf2|md5)"
        rf"(?P<secret>{_MIXED}[^\s\"'`*\\]{{7,200}}[^\s\"'`*\\.,;)])",
    ),
    Shape(
        r"auth ?= ?\(|login\(|(?:basic|digest|proxy)auth\(",
        rf"(?:\bauth ?= ?\(|\blogin\(|(?:Basic|Digest|Proxy)Auth\()(?:{_QUOTE}[^\s\"'\\]{{0,100}}{_QUOTE}|[\w.]{{1,60}})"
        rf", ?{_QUOTE}(?P<secret>{_QUOTED}){_QUOTE}\)",
    ),
    # A UUID names a conversation or a record, as does a value in a test's brackets or after a colon.
    Shape(
        r"(?:session_?id|sessid)=|key=[\\\"']*[0-9a-f]{4}",
        rf"(?i)(?<![\w\[-])(?:(?:\w{{0,20}}session_?id|phpsessid)=(?:{_QUOTE})?(?!{_UUID})"
        rf"|key=(?:{_QUOTE})?(?=[0-9a-f]{{32}}))(?P<secret>[\w+/-]{{20,}}+=*+)(?!\])",
        is_random,
    ),
    # People choose these keys themselves, so they may read as words.
    Shape(
        rf"(?:{_GUARDING_KEY})=",
        rf"(?:{_GUARDING_KEY})=(?:{_QUOTE})?(?P<secret>{_QUOTED}|{_WORD_WITH_A_DIGIT})",
    ),
    Shape(
        rf"{_NAMED_IN_PROSE}[\"'`*]*{_GENERATED}",
        rf"(?i){_NAMED_IN_PROSE}[\"'`*]{{0,2}}(?P<secret>{_GENERATED})",
        is_generated,
    ),
    Shape(
        rf"(?:{_KEYWORD}|pass){_KEYWORD_ENDING}{_LEADS_TO}{_GENERATED}",
        rf"(?i)(?:{_KEYWORD}|(?<=[_.-])pass){_KEYWORD_ENDING}{_LEADS_TO}(?P<secret>{_GENERATED})",
        is_generated,
    ),
    # A value with no name: an argument, or what an assertion prints.
    Shape(
        rf"(?:[(,]\s*b?\\?[\"']|(?:[=!]=|{_COMPARED}):?\s*b?\\?[\"'<\[]?)[a-z0-9+/_-]{{20}}",
        rf"(?i)(?:[(,]\s{{0,20}}b?{_QUOTE}|(?:[=!]=|\b(?:{_COMPARED})):?\s{{0,20}}(?:b?{_QUOTE}|[<\[]|(?<=\s)))"
        r"(?P<secret>[a-z0-9+/_-]{20,200}+=*+)(?!\.?\w)",
        is_unnamed_key,
    ),
)


def setting_name(parent: Mapping[str, object], key: str) -> str:
    """The name that a value goes by. In {name: DB_PASSWORD, value: ...} that is the entry's `name`."""
    return str(parent.get("name", key)) if key == "value" else key


def option_name(argument: object) -> str:
    """The name of an option such as --token, whose next argument is a secret. Empty for any other argument."""
    is_option = isinstance(argument, str) and re.fullmatch(SECRET_OPTION, argument)
    return str(argument).removeprefix("--") if is_option else ""
