"""The trials that one JUnit testcase element stands for."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from pydantic import TypeAdapter, ValidationError

from evalcard.formats.junit import properties
from evalcard.formats.known_names import is_measure
from evalcard.formats.measures import milliseconds, parse_finite
from evalcard.formats.source import Record
from evalcard.formats.table.cells import as_outcome
from evalcard.model.run import Measurements, Run, Trial
from evalcard.support.errors import quoted

_VERDICTS = {"failure": "fail", "error": "error", "skipped": "skip"}
_BEFORE = {"flakyFailure": "fail", "flakyError": "error"}
_AFTER = {"rerunFailure": "fail", "rerunError": "error"}
# GoogleTest and CTest may give the verdict only as a `status` or `result`. These say no more than that the test ran.
_RAN = ("run", "completed", "executed", "finished")
_FIELDS = Measurements.__optional_keys__ - {"notes", "metrics", "labels"}
_NO_METRICS = Trial.__annotations__.keys() | Run.model_fields.keys()
_MEASUREMENTS = TypeAdapter(Measurements)
_BOOLEANS = {"true": 1.0, "false": 0.0}
_STACK_FRAME = re.compile(r"(?m)^[ \t]*at \S.*[\d)]$\n?")
_PYTEST_CAUSE = re.compile(r"(?m)^E +(.*)")


def trials(case: Element, scenario: str, warn: Callable[[str], None], *, was_rerun: bool) -> list[Record]:
    outcome, notes = _verdict(case)
    if was_rerun and outcome == "pass":
        outcome, notes = "fail", ["failed and was run again; the report gives no reason"]
    trial: Record = {"scenario": scenario, "outcome": outcome}
    if outcome != "skip":
        trial["latency_ms"] = _milliseconds(case.get("time", ""))
    if outcome != "pass":
        trial |= {"notes": notes, "output": case.findtext("system-out", "").strip() or None}
    if not len(case):
        return [trial]
    trial |= _measurements(properties.of(case), warn)

    def attempts(kinds: dict[str, str]) -> list[Record]:
        found = (child for child in case if child.tag in kinds)
        return [
            {"scenario": scenario, "outcome": kinds[child.tag], "notes": [note(child)]} for child in found
        ]

    return [*attempts(_BEFORE), trial, *attempts(_AFTER)]


def _verdict(case: Element) -> tuple[str, list[str]]:
    for tag, outcome in _VERDICTS.items():
        if children := list(case.iter(tag)):
            return outcome, list(dict.fromkeys(map(note, children)))
    for status in (case.get(key, "").lower() for key in ("status", "result")):
        # A word that evalcard does not know is no pass. A number may be an exit status or a flag.
        if status[:1].isalpha() and status not in _RAN and (said := as_outcome(status)) != "pass":
            return said or "skip", [f"its status is {status}"]
    return "pass", []


def note(element: Element) -> str:
    """Describe a failure by its message if it has one, since the text beside that lists source code and arguments."""
    message, kind = element.get("message", "").strip(), element.get("type", "").strip()
    text = element.findtext("stackTrace") or element.text or ""
    if message == "collection failure":
        message = ": ".join([message, *_PYTEST_CAUSE.findall(text)])
    message = message or _STACK_FRAME.sub("", text).strip()
    # An outage is known by its exception, which some runners give only as the type.
    parts = (message,) if kind == "pytest.skip" or kind.rpartition(".")[2] in message else (kind, message)
    return ": ".join(filter(None, parts)) or f"{element.tag} with no reason given"


def _measurements(values: dict[str, str], warn: Callable[[str], None]) -> Record:
    """Sort a case's properties into fields and metrics. The rest go under `texts`, for `properties.add_labels`."""
    found: Record = {}
    for name, text in values.items():
        if not name or text.lower() in ("", "none", "null", "nan"):
            continue
        if (field := name.lower()) in _FIELDS:
            try:
                found[field] = dict(_MEASUREMENTS.validate_python({"scenario": name, field: text}))[field]
            except ValidationError:
                warn(
                    f"the property {name} is ignored where it is {quoted(text)}, which is not a valid {field}"
                )
        elif (number := _BOOLEANS.get(text.lower(), _number(text))) is None or (
            field in _NO_METRICS
            or properties.is_label(name)
            or not (name.startswith("metrics.") or is_measure(name, [number]))
        ):
            found.setdefault("texts", {})[name] = text
        else:
            found.setdefault("metrics", {})[name.removeprefix("metrics.")] = number
    return found


def _milliseconds(text: str) -> float | None:
    if "," in text:
        # Old Surefire groups thousands and some locales write a decimal comma, so 1,234 could be either.
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            return None
        text = text.replace(",", "" if "." in text else ".")
    return milliseconds(_number(text))


def _number(text: str) -> float | None:
    """Parse a number, unless it is so large that it must be a commit such as 12e4567."""
    number = parse_finite(text)
    return number if number is not None and abs(number) < 1e15 else None
