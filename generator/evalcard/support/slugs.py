"""Names as file names. A slug depends on its own name alone, so nothing added later changes it."""

import hashlib
import re
import unicodedata
from functools import lru_cache

_LONGEST = 60
_PLAIN = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
# Windows refuses these as file names, and "index" would shadow its folder.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index")


@lru_cache(maxsize=65_536)
def slug(name: str) -> str:
    """Make a file name of a name. A plain name is kept; any other gains a hash after `--`, which no plain name holds."""
    if len(name) <= _LONGEST and _PLAIN.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    ascii_name = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    readable = re.sub(r"[^a-z0-9]+", "-", ascii_name)[:_LONGEST].strip("-") or "x"
    return f"{readable}--{hashlib.sha256(name.encode()).hexdigest()[:10]}"
