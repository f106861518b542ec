"""Read scenario files."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalcard.formats.source import Record
from evalcard.ingest.yaml_files import with_plain_keys, yaml_files, yaml_records
from evalcard.model.redaction import Redactor
from evalcard.model.scenario import Expected, Scenario
from evalcard.support.errors import EvalcardError
from evalcard.support.matching import plain_key
from evalcard.support.validation import explain, unknown_key

_JSON_SCALAR = re.compile(r"(?i:true|false)|-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")


def read_scenarios(
    paths: Iterable[Path], warn: Callable[[str], None] = lambda _message: None
) -> dict[str, Scenario]:
    """Load the scenarios by name, in file order. Every fault is reported at once."""
    paths = list(paths)
    scenarios: dict[str, Scenario] = {}
    homes: dict[str, Path] = {}
    faults = []
    for path in dict.fromkeys(yaml_files(paths)):
        try:
            for record, typed in zip(yaml_records(path), yaml_records(path, typed=True), strict=True):
                scenario = _scenario(record, typed, path, warn)
                if scenario.name in homes:
                    faults.append(
                        f"{homes[scenario.name]} and {path}: two scenarios are named {scenario.name!r}; rename one"
                    )
                scenarios[scenario.name], homes[scenario.name] = scenario, path
        except ValidationError as error:
            faults.append(f"{path}: {explain(error)}")
        except RecursionError:
            faults.append(f"{path}: an alias refers to itself; write the value out")
        except EvalcardError as error:
            faults.append(str(error))
    if faults or not scenarios:
        raise EvalcardError(
            "\n".join(faults) or f"{', '.join(map(str, paths))}: no scenario files (.yaml) found"
        )
    return scenarios


def as_in_results(
    scenarios: Iterable[Scenario], aliases: Mapping[str, str], redactor: Redactor
) -> dict[str, Scenario]:
    """Key scenarios by the names that results have. A file under the current name wins over one under a former name."""
    ordered = sorted(scenarios, key=lambda each: each.name not in aliases)
    return {redactor.name(aliases.get(each.name, each.name)): each for each in ordered}


def _scenario(record: Record, typed: Record, path: Path, warn: Callable[[str], None]) -> Scenario:
    fields = {key: value for key, value in with_plain_keys(record).items() if key in Scenario.model_fields}
    labels = fields.get("expected", {})
    if isinstance(labels, dict):
        # RunLore writes expect_recall beside `expected`. Left there, it would reach the candidate.
        beside = {
            key: value for key, value in with_plain_keys(record).items() if key in Expected.model_fields
        }
        labels = beside | with_plain_keys(labels)
        for key in sorted(labels.keys() - Expected.model_fields.keys()):
            warn(f"{path}: expected: {unknown_key(key, Expected.model_fields)}; it is hidden, but not graded")
        fields["expected"] = {key: value for key, value in labels.items() if key in Expected.model_fields}
    own = Scenario.model_fields.keys() - {"context"} | Expected.model_fields.keys()
    context = {
        str(key): value for key, value in _as_written(record, typed).items() if plain_key(key) not in own
    }
    if isinstance(context.get("context"), dict):
        context |= context.pop("context")
    fields["context"] = _as_json(context)
    if isinstance(tools := fields.get("tools"), dict):
        # A tool with no value recorded no output.
        fields["tools"] = {name: "" if output is None else _as_json(output) for name, output in tools.items()}
    name = fields.get("id", path.stem) if "command" in fields else path.stem
    return Scenario.model_validate({"name": name} | fields)


def _as_written(text: Any, typed: Any) -> Any:
    """Keep YAML scalars as text, except for JSON's numbers and booleans: PyYAML reads 14:05 as 845 and `no` as false."""
    if isinstance(text, dict) and len(text) == len(typed):
        return dict(zip(text, map(_as_written, text.values(), typed.values()), strict=True))
    if isinstance(text, list):
        return list(map(_as_written, text, typed))
    return typed if isinstance(text, str) and _JSON_SCALAR.fullmatch(text) else text


def _as_json(value: object) -> object:
    """Convert YAML values to JSON's types. Dates become text, as keys too."""
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_as_json, value))
    return value if isinstance(value, str | int | float | None) else str(value)
