"""What a harness records about a run or a sample, reduced to params and labels, which are always published."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from evalcard.formats.known_names import is_grouping, is_setting
from evalcard.formats.names import digest, portable
from evalcard.formats.source import Record, Source

_LONGEST = 60
_MOST_GROUPS = 60
_PRIVATE = re.compile(
    r"(?i)(?:key|token|pass(?:w(?:or)?d|phrase)?|pwd)$|secret|credential|auth|bearer|header|cookie|url|^env$"
)
_PROSE = re.compile(r"(?i)prompt|template|message|instruction|rubric|system")
_NAMES_A_TEXT = re.compile(r"(?i)(?:version|name|id)$")


def params(*groups: object, **named: object) -> dict[str, str]:
    """Merge mappings into a run's params, later values winning.

    A prompt or long value becomes a digest, which still shows a change.
    """
    return {
        name: _param(name, value)
        for group in (*groups, named)
        if isinstance(group, Mapping)
        for name, value in group.items()
        if value not in (None, "", [], {}) and name and not is_private(name)
    }


def free_form(metadata: Mapping[str, object] | None) -> dict[str, object]:
    """Prepare a run's own metadata for `params`. Text under a name that is no known setting becomes a digest."""
    return {
        name: f"#{digest(value)}"
        if value and isinstance(value, str | list) and not is_setting(name)
        else value
        for name, value in (metadata or {}).items()
    }


def is_private(name: str) -> bool:
    """Whether the name, or any part of a dotted one, suggests a credential or an address."""
    return any(map(_PRIVATE.search, name.split(".")))


def is_judge(role: str) -> bool:
    """Whether a model's role in a harness is to grade."""
    return bool(re.search("grade|judge|score", role))


def _param(name: str, value: object) -> str:
    text = portable(value if isinstance(value, str) else json.dumps(value, sort_keys=True))
    is_prose = _PROSE.search(name) and not _NAMES_A_TEXT.search(name) and " " in text.strip()
    # An object may hold a credential under any of its keys, and an address may be an internal one.
    return text if _is_short(text) and not (is_prose or "{" in text or "://" in text) else f"#{digest(text)}"


def add_labels(trials: Sequence[Record], metadata: Iterable[object], source: Source) -> None:
    """Give trials labels from their metadata: the keys that `labels` lists, and known names that form a few groups."""
    values: dict[str, dict[object, set[str]]] = defaultdict(lambda: defaultdict(set))
    for trial, each in zip(trials, metadata, strict=True):
        for name, value in each.items() if isinstance(each, dict) else ():
            if value not in (None, ""):
                values[name][trial["scenario"]].add(_label(value))
    for name, by_scenario in values.items():
        groups = set().union(*by_scenario.values())
        is_few = len(groups) < min(len(by_scenario), _MOST_GROUPS + 1)
        is_wanted = name in source.settings.labels or (is_grouping(name) and is_few)
        if is_wanted and "" not in groups and all(len(own) == 1 for own in by_scenario.values()):
            for trial in trials:
                for label in by_scenario.get(trial["scenario"], ()):
                    trial["labels"] = {name: label} | (trial.get("labels") or {})
        elif name not in (*source.reading.unread, *source.settings.ignore):
            source.reading.unread.append(name)


def _label(value: object) -> str:
    """The value as a label, or an empty string if it cannot be one."""
    if isinstance(value, int):
        return json.dumps(value)
    return portable(value) if isinstance(value, str) and _is_short(value) else ""


def _is_short(text: str) -> bool:
    return len(text) <= _LONGEST and "\n" not in text
