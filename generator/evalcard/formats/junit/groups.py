"""Give distinct names to tests that share a name across files, groups or projects, or they would count as repeats."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from evalcard.formats.names import undated
from evalcard.formats.source import Record


class Place(NamedTuple):
    group: str
    host: str
    started: str


def places(suite: Element, above: tuple[str, ...] = ()) -> Iterator[tuple[Element, Place]]:
    """Every suite, at any depth."""
    path = (*above, undated(suite.get("name", ""))) if suite.tag == "testsuite" else above
    yield suite, Place(" / ".join(filter(None, path)), suite.get("hostname", ""), suite.get("timestamp", ""))
    for child in suite:
        if child.tag in ("testsuite", "testsuites"):
            yield from places(child, path)


def with_files(cases: Sequence[Element], names: Sequence[str]) -> list[str]:
    """Put its file before each name that occurs in several files."""
    pairs = [(case.get("file", ""), name) for case, name in zip(cases, names, strict=True)]
    files = Counter(name for file, name in set(pairs) if file)
    return [f"{file}::{name}" if file and files[name] > 1 else name for file, name in pairs]


def add_groups(trials: Sequence[tuple[Place, Record]]) -> None:
    """Add its group, or its Playwright project, to each scenario's name that occurs in several."""
    found: dict[str, set[Place]] = defaultdict(set)
    for place, trial in trials:
        found[trial["scenario"]].add(place)
    for place, trial in trials:
        if len(own := found[trial["scenario"]]) == 1:
            continue
        groups, hosts, starts = map(set, zip(*own, strict=True))
        if len(groups) > 1 and place.group:
            trial["scenario"] = f"{place.group}::{trial['scenario']}"
        # Playwright gives its project as the host, and one time to all. Real machines start at different times.
        if len(hosts) > 1 and len(starts) == 1 and place.host:
            trial["scenario"] += f" ({place.host})"
