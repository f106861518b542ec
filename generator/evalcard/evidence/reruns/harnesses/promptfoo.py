"""promptfoo. A first call asks no model, and its report says which scenario and candidate each row is.

promptfoo's own filters know a test only by its description, which may be missing, shared, or stand for
every value of a list.
"""

import json
from dataclasses import replace
from datetime import UTC, datetime

from evalcard.evidence.reruns.harnesses.call import Call, inject, take_options
from evalcard.evidence.reruns.results import NoEvidenceError, clean_as_stored, own_name
from evalcard.formats.promptfoo import names as naming
from evalcard.formats.promptfoo.reader import NAME
from evalcard.formats.source import Record
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run
from evalcard.support.formatting import listed

# The output would be overwritten, and a random sample might leave a suspect out.
_LEFT_OUT = ("-o", "--output", "--filter-sample")
_QUIET = ("--no-cache", "--no-write", "--no-share", "--no-table")


def select(call: Call) -> None:
    report = _evaluate(call, {"keys": []}, 1)
    rows = sorted(report["results"]["results"], key=lambda row: (row["testIdx"], row["promptIdx"]))
    keys = list(map(_key, rows))
    for row in rows:
        row["testCase"] = row["testCase"]["evalcard"]["test"]
        row["vars"] = row["testCase"].get("vars")
    scenarios, candidates = _names(rows, report, call)
    candidate = own_name(candidates, call.subject)
    chosen = {
        key: row
        for key, row, scenario, name in zip(keys, rows, scenarios, candidates, strict=True)
        if name == candidate and scenario in call.names
    }
    if not chosen:
        raise NoEvidenceError(f"promptfoo has no test named {listed(call.names)}")
    first = next(iter(chosen.values()))
    fresh = _evaluate(call, {"keys": list(chosen), "column": _column(first)}, call.trials)["results"][
        "results"
    ]
    # Columns with the same labels cannot be run apart, and are told apart by their order.
    alike = sorted({row["promptIdx"] for row in rows if _column(row) == _column(first)})
    own = sorted({row["promptIdx"] for row in fresh})[alike.index(first["promptIdx"])]
    places = {key: {"testIdx": row["testIdx"], "promptIdx": row["promptIdx"]} for key, row in chosen.items()}
    trials = [row | places[_key(row)] for row in fresh if _key(row) in chosen and row["promptIdx"] == own]
    # The others stay, as errors, since a name can depend on its neighbours'.
    others = [
        row
        for key, row in zip(keys, rows, strict=True)
        if key not in chosen or row["promptIdx"] != first["promptIdx"]
    ]
    report["results"]["results"] = [*others, *trials]
    (call.out / "results.json").write_text(json.dumps(report))
    call.subject = replace(call.subject, candidate=candidate)


def _evaluate(call: Call, plan: Record, trials: int) -> Record:
    hooks = inject("promptfoo_hooks.cjs", call.scratch)
    chosen, out = call.scratch / "chosen.json", call.scratch / "report.json"
    ignored = call.config.settings(call.subject.suite).ignore_vars
    chosen.write_text(json.dumps(plan | {"runtimeVars": naming.SET_AT_RUN_TIME.pattern, "ignored": ignored}))
    out.unlink(missing_ok=True)
    command, _ = take_options(call.command, _LEFT_OUT)
    call.run(
        [
            *command,
            *_QUIET,
            "--repeat",
            str(trials),
            "--extension",
            f"file://{hooks}:beforeAll",
            "--output",
            str(out),
        ],
        {"EVALCARD_CHOSEN": str(chosen), "PROMPTFOO_FAILED_TEST_EXIT_CODE": "100"},
    )
    if not out.exists():
        raise NoEvidenceError("it wrote no report")
    report: Record = json.loads(out.read_bytes())
    if not (rows := report["results"]["results"]) or not all("evalcard" in row["testCase"] for row in rows):
        raise NoEvidenceError(
            "its report lacks the tests; update promptfoo, and set no PROMPTFOO_STRIP_ variable"
        )
    return report


def _names(rows: list[Record], report: Record, call: Call) -> tuple[list[str], list[str]]:
    """Name each row's scenario, as it is stored, and its candidate."""
    redactor = Redactor(call.config.redact, personal=False)
    scenarios = naming.scenarios(rows, {}, redactor, call.config.settings(call.subject.suite).ignore_vars)
    trials = [each | {"outcome": "skip"} for each in scenarios]
    run = Run.model_validate({"suite": NAME, "candidate": NAME, "at": datetime.now(UTC), "trials": trials})
    clean_as_stored([run], call.subject, call.config)
    templates = {place: each.get("raw") for place, each in enumerate(report["results"]["prompts"])}
    candidates = naming.candidates(rows, templates, redactor, lambda _warning: None)
    return [row["scenario"] for row in run.rows], [name for name, _ in candidates]


def _key(row: Record) -> str:
    return str(row["testCase"]["evalcard"]["key"])


def _column(row: Record) -> Record:
    return {"provider": row["provider"].get("label") or row["provider"]["id"], "prompt": naming.label_of(row)}
