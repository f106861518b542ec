"""JUnit XML, as pytest, jest, Surefire and many others write it."""

import re
from collections.abc import Iterator
from datetime import datetime
from xml.etree.ElementTree import Element

from evalcard.formats.junit import cases as junit_cases
from evalcard.formats.junit import groups, properties, repeats, safe_xml
from evalcard.formats.names import numbered, portable_names, undated, without_addresses, without_folders
from evalcard.formats.reading import Stated
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run
from evalcard.support.times import parse_time

NAME = UNNAMED_SUITE = "junit"

_ROOTS = ("testsuites", "testsuite")
_SIDE_ROOTS = ("failsafe-summary", "testng-results")
_CLASS_OR_FILE = re.compile(r"[/\\]|\.[A-Z][\w$]*$|\.(?:[cm]?[jt]sx?|py|php|rb|feature)$")
_NOT_COLLECTED = ("collection failure", "Test suite failed to run")


def recognise(source: Source) -> bool:
    if source.suffix == ".eval":
        return False
    if tag := safe_xml.root_tag(source.data):
        return tag in _ROOTS + _SIDE_ROOTS
    # A killed job leaves an empty or damaged report, which must not go unnoticed.
    return source.suffix == ".xml" and source.data.strip(b"\xef\xbb\xbf\0 \t\r\n")[:1] in (b"", b"<")


def read(source: Source) -> Iterator[Run]:
    root = safe_xml.parse(source.data)
    if root.tag in _SIDE_ROOTS:
        return
    properties.drop(root, source.settings.ignore)
    suites = [root, *root.iterfind(".//testsuite")]
    placed = [(place, trial) for suite, place in groups.places(root) for trial in _trials(suite, source)]
    groups.add_groups(placed)
    trials = [trial for _, trial in placed]
    _make_names_stable(trials)
    properties.add_labels(trials, source)
    models = {properties.of(suite).get("model", "") for suite in suites} - {""}
    source.reading.totals = _stated_totals(root)
    lacks_failures = _count(suites, "failures", "errors") and all(
        trial["outcome"] in ("pass", "skip") for trial in trials
    )
    if lacks_failures:
        source.warn(
            "its totals count failures that no test case shows, so the run is partial; write it again"
        )
    is_cut_short = any(map(_hides_tests, trials)) or any(map(_was_cut_short, root.iter("testcase")))
    yield source.run(
        suite=_suite_name(root),
        at=min(_times(suites, source), default=None),
        model=without_folders(models.pop()) if len(models) == 1 else None,
        reader=NAME,
        params=properties.params(suites, source.warn),
        complete=not (lacks_failures or is_cut_short),
        trials=trials,
    )


def _make_names_stable(trials: list[Record]) -> None:
    """Take out of each name what differs from run to run: local folders, a repeat's number and addresses."""
    short = portable_names(trial["scenario"] for trial in trials)
    repeated = repeats.tests_of(short.values())
    tests = [repeated.get(name := short[trial["scenario"]], name) for trial in trials]
    # In the order of the report, but a name that never held an address keeps its spelling.
    distinct = sorted(dict.fromkeys(tests), key=lambda name: without_addresses(name) != name)
    stable = dict(zip(distinct, numbered(map(without_addresses, distinct)), strict=True))
    for trial, test in zip(trials, tests, strict=True):
        trial["scenario"] = stable[test]


def _trials(suite: Element, source: Source) -> Iterator[Record]:
    cases = [case for case in suite.findall("testcase") if not _was_cut_short(case)]
    group = undated(suite.get("name", ""))
    names = groups.with_files(cases, [_scenario(case, group) for case in cases])
    # pytest writes a failed attempt as an empty element, and leaves it out of the count.
    declared = suite.get("tests", "")
    has_reruns = declared.isdecimal() and 0 < int(declared) < len(cases)
    last = dict(zip(names, cases, strict=True))
    for name, case in zip(names, cases, strict=True):
        yield from junit_cases.trials(
            case, name, source.warn, was_rerun=has_reruns and last[name] is not case
        )
    for tag, outcome in (("error", "error"), ("failure", "fail")):
        if own := suite.findall(tag):
            yield {"scenario": group or NAME, "outcome": outcome, "notes": list(map(junit_cases.note, own))}


def _top_suites(root: Element) -> list[Element]:
    return [root] if root.tag == "testsuite" else root.findall("testsuite") or [root]


def _count(suites: list[Element], *attributes: str) -> int:
    return sum(
        int(text) for suite in suites for key in attributes if (text := suite.get(key, "")).isdecimal()
    )


def _stated_totals(root: Element) -> list[Stated]:
    suites = _top_suites(root)
    if not all("tests" in suite.attrib for suite in suites):
        return []
    tests, others = _count(suites, "tests"), _count(suites, "failures", "errors", "skipped", "disabled")
    return [Stated("'tests'", "size", tests), Stated("its count of passes", "passes", tests - others)]


def _scenario(case: Element, group: str) -> str:
    parts = (case.get("classname", group).strip(), case.get("name", "").strip())
    return "::".join(dict.fromkeys(filter(None, parts))) or "unnamed"


def _was_cut_short(case: Element) -> bool:
    """Whether it is the test that an interrupted pytest leaves with no name or verdict, which looks like a pass."""
    return case.attrib.keys() <= {"time"} and all(child.tag == "properties" for child in case)


def _hides_tests(trial: Record) -> bool:
    """Whether it is one error in place of many tests: a module that cannot be loaded, or a crash of pytest itself."""
    return trial["outcome"] == "error" and (
        trial["scenario"] == "pytest::internal" or any(mark in trial["notes"][0] for mark in _NOT_COLLECTED)
    )


def _suite_name(root: Element) -> str:
    """The report's suite name, or the default if that comes from a class or file and would change when a second one ran."""
    names = {undated(suite.get("name", "")) for suite in _top_suites(root)}
    if len(names) > 1 or not (name := names.pop()) or _CLASS_OR_FILE.search(name):
        return NAME
    classes = {case.get("classname", "") for case in root.iter("testcase")}
    is_class = any(
        each == name or each.endswith(f".{name}") or each.startswith(f"{name} ") for each in classes
    )
    return NAME if is_class else name


def _times(suites: list[Element], source: Source) -> Iterator[datetime]:
    """Yield the start time of each suite that has one."""
    for text in sorted({suite.get("timestamp", "") for suite in suites}):
        # jest dates a suite that never started to 1970.
        if text and not text.startswith(("1970", "1969", "0001")):
            try:
                yield parse_time(text)
            except ValueError as error:
                source.warn(f"a timestamp is ignored: {error}")
