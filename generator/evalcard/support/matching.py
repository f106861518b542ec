"""When two spellings count as the same: keys, prose and wildcards."""

import re
from collections.abc import Callable


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def plain_text(text: str) -> str:
    """Normalise case and white space, for comparing prose."""
    return " ".join(text.casefold().split())


def wildcard_regex(pattern: str) -> str:
    """Translate a wildcard pattern to a regex that Python and DuckDB read alike.

    Brackets stay literal, as they are common in test names. The hash that ends a redacted name need not be matched, so
    `test_login[*]` covers every parameter.
    """
    wildcards = {"*": ".*", "?": "."}
    regex = re.sub(r"[*?\\.+()|\[\]{}^$]", lambda found: wildcards.get(found[0], f"\\{found[0]}"), pattern)
    return f"(?s){regex}" + "(?: #[0-9a-f]{6}(?:[0-9a-f]{4})?)?" * ("*" in pattern)


def wildcard_matcher(pattern: str) -> Callable[[str], re.Match[str] | None]:
    return re.compile(wildcard_regex(pattern)).fullmatch
