"""Which of a report's properties become params and labels. Both are published, so only known names do."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from xml.etree.ElementTree import Element

from evalcard.formats import metadata
from evalcard.formats.known_names import is_setting
from evalcard.formats.source import Record, Source
from evalcard.support.formatting import listed

_LABEL, _PARAM = "labels.", "params."


def of(element: Element) -> dict[str, str]:
    """An element's properties by name. Where a name repeats, the last value wins."""
    return {
        each.get("name", "").strip(): each.get("value", each.text or "").strip()
        for group in element.findall("properties")
        for each in group
    }


def drop(root: Element, ignored: Container[str]) -> None:
    for group in root.iter("properties"):
        group[:] = [each for each in group if each.get("name", "").strip() not in ignored]


def is_label(name: str) -> bool:
    """Whether the property is named `labels.NAME`, which asks for it to be published as a label."""
    return name.startswith(_LABEL) and name != _LABEL


def params(suites: Sequence[Element], warn: Callable[[str], None]) -> dict[str, str]:
    values: dict[str, set[str]] = defaultdict(set)
    for suite in suites:
        for name, value in of(suite).items():
            values[name].add(value)
    kept = {name for name in values if name.startswith(_PARAM) or (is_setting(name) and "." not in name)} - {
        "model"
    }
    found = metadata.params(
        {name.removeprefix(_PARAM): ", ".join(sorted(values[name])) for name in sorted(kept)}
    )
    left_out = {name for name in values if name.removeprefix(_PARAM) not in found and any(values[name])}
    _warn_of_left_out(left_out - {"model"}, "suite", _PARAM, warn)
    return found


def add_labels(trials: Sequence[Record], source: Source) -> None:
    """Turn each trial's `texts`, the properties that are no measurement, into labels, and warn of those left out."""
    texts: list[dict[str, str]] = [trial.pop("texts", {}) for trial in trials]
    metadata.add_labels(
        trials, ({name: each[name] for name in each if not is_label(name)} for each in texts), source
    )
    for trial, each in zip(trials, texts, strict=True):
        if chosen := {name.removeprefix(_LABEL): text for name, text in each.items() if is_label(name)}:
            trial["labels"] = trial.get("labels", {}) | chosen
    _warn_of_left_out(set(source.reading.unread), "case", _LABEL, source.warn)


def _warn_of_left_out(left_out: set[str], holder: str, prefix: str, warn: Callable[[str], None]) -> None:
    if left_out:
        # Surefire lists dozens of the machine's own, all with dots, which would crowd out the team's.
        names = sorted(left_out, key=lambda name: ("." in name, name))
        warn(
            f"{holder} properties that are left out: {listed(list(map(repr, names)), 8)}; "
            f"record one as `{prefix}NAME` to publish it, or list it in `ignore` under [[sources]]"
        )
