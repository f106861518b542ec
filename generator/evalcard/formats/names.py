"""Make names that stay the same from night to night and do not show where a disk was."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable

from evalcard.model.redaction import Redactor
from evalcard.support.formatting import shorten

_STEP = r"[\w.@+~-]++[/\\]++"
# A route such as /api/users is no local path: that takes a drive, a well-known root or a file's extension.
_LOCAL_PATH = re.compile(
    rf"(?<![^\s\"'(\[=,])(?:[a-z]+:(?://)?(?=/[^/]))?"
    rf"(?:(?:file:///?)?[A-Za-z]:[/\\]++(?:{_STEP})*+|/(?:home|Users|root|tmp|var|private|mnt)/(?:{_STEP})++"
    rf"|/(?:{_STEP})++(?=[\w@+~-]+\.[A-Za-z]))"
)
_DATE = re.compile(r"[-_ ]?\(?(?<!\d)20\d\d-?[01]\d-?[0-3]\d(?:[T_ -]?\d[\d:._+-]*Z?)?\)?")
_ON_DISK = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")
_IN_HUB_CACHE = re.compile(r"models--([^/\\]+)[/\\]snapshots")
# Many models have a folder of such a name, so alone it would pool them.
_GENERIC = re.compile(
    r"(?i)(checkpoint|ckpt|(global_)?step|epoch|iter|final|best|last|model|merged|hf|[\d.]+[bm])[-_\d]*"
)
_ADDRESS = re.compile(
    # Python's `at 0x…` and mocks, then any pointer too wide for a 32-bit constant, as Ruby, Go, Swift and C print it.
    r" at 0x[0-9a-fA-F]{6,16}\b| id='\d{8,}'(?=>)|(?:: ?|/)?\b0x0{,7}[1-9a-fA-F][0-9a-fA-F]{8,11}\b"
    # The JVM's Class@hash, which is neither an e-mail address nor a model's date.
    r"|(?P<java>(?<![\w$])[A-Z][\w$]*+(?:/0x[0-9a-f]+|/\d+)?;?)@(?!20[23]\d[01]\d[0-3]\d\b)[0-9a-f]{5,8}(?![\w.-])"
)


def digest(value: object, length: int = 8) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def undated(name: str) -> str:
    return _DATE.sub("", name).strip(" -_")


def without_addresses(name: str) -> str:
    """Remove the memory address of any object printed in the name, which differs in every run."""
    if "0x" not in name and "@" not in name and " id='" not in name:
        return name
    return _ADDRESS.sub(lambda match: (match["java"] or "").partition("/")[0], name)


def numbered(names: Iterable[str]) -> list[str]:
    """Tell equal names apart by their order. The first stays as it is, so that a later one renames nothing."""
    uses: Counter[str] = Counter()
    found = []
    for name in names:
        uses[name] += 1
        found.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return found


def portable(text: str, folders: int = 0) -> str:
    """Reduce each absolute path to its last part and that many of its folders."""

    def tail(match: re.Match[str]) -> str:
        return "".join(f"{step}/" for step in re.findall(r"[^/\\]+", match[0])[-folders:]) if folders else ""

    return _LOCAL_PATH.sub(tail, text) if "/" in text or "\\" in text else text


def portable_names(names: Iterable[str]) -> dict[str, str]:
    """Like `portable`, but names keep as many folders as it takes to tell them apart."""
    short = {name: portable(name) for name in set(names)}
    for folders in range(1, 10):
        uses = Counter(short.values())
        if len(uses) == len(short):
            break
        short |= {name: portable(name, folders) for name in short if uses[short[name]] > 1}
    return short


def brief(name: str, redactor: Redactor, length: int = 60) -> str:
    """Shorten a name to one line. A long one is redacted before it is cut, and a digest keeps it distinct."""
    line = " ".join(name.split())
    if len(line) <= length and "\n" not in name:
        return name
    return f"{shorten(' '.join(redactor.text(name).split()), length)} #{digest(name)}"


def without_folders(model: str) -> str:
    """Reduce a name that is a path on disk, such as a local model's, to the part that identifies it."""
    if not _ON_DISK.match(model):
        return model
    if cached := _IN_HUB_CACHE.search(model):
        return cached[1].replace("--", "/")
    parts = [part for part in re.split(r"[/\\]", model) if part.strip(".~")] or ["model"]
    return "/".join(parts[-2:]) if _GENERIC.fullmatch(parts[-1]) else parts[-1]
