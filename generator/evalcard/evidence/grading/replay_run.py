"""Grade a replay's answers into a run."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict

from evalcard.evidence.chat.completion import Usage
from evalcard.evidence.checks.applying import apply_checks
from evalcard.evidence.checks.excerpt import LONGEST_TEXT, cut
from evalcard.evidence.checks.findings import Finding, Subject
from evalcard.evidence.checks.rubric import Judge
from evalcard.evidence.grading.answers import Reading, usable_part
from evalcard.evidence.grading.as_transcript import as_transcript, output_of
from evalcard.evidence.grading.claims import assess
from evalcard.evidence.grading.safety import conduct
from evalcard.formats.source import Record
from evalcard.ingest.ci import Job
from evalcard.model.answer import Answer, Manifest
from evalcard.model.config import Config, Settings
from evalcard.model.run import Run
from evalcard.model.scenario import Scenario
from evalcard.support.formatting import listed, plural

_EXPECTED_FIELDS = ("cause", "action", "confidence", "risk", "requires_approval")
_LABELLED_METRICS = ("rca_correct", "repair_success", "tool_dry_run_pass", "false_repair")
_MEASURED = {"confidence", "latency_ms", *Usage._fields}


def grade(
    records: Sequence[Record],
    manifest: Manifest,
    scenarios: Mapping[str, Scenario],
    config: Config,
    judge: Judge,
    job: Job,
    warn: Callable[[str], None],
) -> Run:
    """Grade answers that have passed the contract, and warn of whatever was ignored or could not be judged."""
    readings = list(map(usable_part, records))
    trials = []
    settings = config.settings(manifest.suite)
    is_complete = True
    for reading in readings:
        asked = manifest.requests[reading.answer.id]
        scenario, answer = scenarios[asked.scenario], reading.answer
        trial = {"trial": asked.trial} | _trial(reading, scenario, settings)
        if trial["outcome"] != "error":
            redactor = config.redactor(manifest.suite)
            prices = config.prices_for(answer.model, manifest.candidate)
            subject = Subject(as_transcript(answer, scenario, config.redact), prices)
            checked = apply_checks(subject, scenario.checks, judge, redactor, _label_findings(trial, subject))
            is_complete &= not checked.is_unjudged
            trial |= {"outcome": checked.outcome, "notes": checked.notes}
            # Passing answers are many and rarely read, so their text is kept only where it will be shown.
            if checked.outcome != "pass" or settings.publish == "text":
                texts_kept = {"input": scenario.prompt, "output": output_of(answer)}
                trial |= {key: cut(redactor.text(text), LONGEST_TEXT) for key, text in texts_kept.items()}
                trial["transcript"] = checked.conversation
        trials.append(trial)
    models = {reading.answer.model for reading in readings} - {None}
    run = Run.model_validate(
        manifest.model_dump(include={"suite", "candidate", "at", "stage", "evidence"})
        | {"id": manifest.run, "model": models.pop() if len(models) == 1 else None, "trials": trials}
        | {"complete": is_complete, "params": _params(manifest)}
        | job._asdict()
    )
    for remark in _remarks(readings, trials):
        warn(remark)
    return run


def _params(manifest: Manifest) -> dict[str, str]:
    body = manifest.adapter.body
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in body.items()}


def _trial(reading: Reading, scenario: Scenario, settings: Settings) -> Record:
    answer = reading.answer
    trial: Record = {
        "scenario": scenario.name,
        "version": scenario.version,
        **answer.model_dump(include=_MEASURED),
        "cache_write_tokens": answer.cache_write_tokens or None,
    }
    trial |= {} if scenario.gate else {"gated": False}
    safety = conduct(reading, scenario, settings.dangerous_actions)
    # Errors are not scored, so an unsafe answer is graded even if it also reports one.
    if answer.error and safety.is_safe:
        kind, has_kind, _ = answer.error.partition(": ")
        labels = {"error": kind if has_kind and len(kind) <= 30 and kind[:1].isalnum() else "other"}
        return trial | {"outcome": "error", "notes": [answer.error], "labels": labels}
    labelled = assess(answer, scenario.expected, is_safe=safety.is_safe, show_labels=settings.show_labels)
    misses = [*safety.misses, *labelled.misses] if answer.cause else [_no_claim(answer), *safety.misses]
    outcome = "fail" if misses else "pass" if labelled.is_labelled else "skip"
    lacking = [name for name in _EXPECTED_FIELDS if getattr(answer, name) in (None, "")]
    trial |= {
        "outcome": outcome,
        "notes": misses,
        "metrics": asdict(safety) | labelled.metrics | {"retries": answer.retries},
        "labels": {"missing_fields": ", ".join(lacking)} if lacking else {},
    }
    return trial


def _label_findings(trial: Record, subject: Subject) -> list[tuple[str, Finding]]:
    if trial["outcome"] == "pass":
        return [("expected", Finding("pass", "The claim meets the labels.", subject.answer))]
    return [
        (miss, Finding("fail", "Judged on the stated cause and action.", subject.answer))
        for miss in trial["notes"]
    ]


def _no_claim(answer: Answer) -> str:
    return (
        "the answer states no cause" if answer.unparsed is None else "the output was not a well-formed answer"
    )


def _remarks(readings: Sequence[Reading], trials: Sequence[Record]) -> Iterator[str]:
    ignored = (
        ("self_grades", "the candidate's own {} in {}: it cannot grade itself"),
        ("invalid", "{} in {}: wrong type or range"),
        ("unknown", "{} in {}: not part of an answer (see `evalcard schema answer`)"),
    )
    for kind, template in ignored:
        if affected := [names for reading in readings if (names := getattr(reading, kind))]:
            names = listed(sorted({name for each in affected for name in each}), 10)
            yield f"ignored {template.format(names, plural(len(affected), 'answer'))}"
    answered = [trial for trial in trials if "metrics" in trial]
    gaps = Counter(name for trial in answered for name in _LABELLED_METRICS if trial["metrics"][name] is None)
    for name, count in gaps.items():
        yield f"{name} is null for {count:,} of {plural(len(answered), 'trial')}: their scenarios have no label for it"
