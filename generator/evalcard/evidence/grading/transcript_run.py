"""Grade transcripts into a run. The candidate is never called."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from evalcard.evidence.checks.applying import apply_checks
from evalcard.evidence.checks.excerpt import LONGEST_TEXT, cut
from evalcard.evidence.checks.findings import Finding, Subject
from evalcard.evidence.checks.rubric import Judge
from evalcard.evidence.grading.claims import assess
from evalcard.evidence.grading.scenario_matching import scenario_for
from evalcard.evidence.transcripts.open_log import read_transcripts
from evalcard.formats.source import Record
from evalcard.model.answer import Answer
from evalcard.model.config import Config
from evalcard.model.run import Run
from evalcard.model.scenario import Scenario, digest
from evalcard.model.transcript import Transcript, count_errors
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, shorten
from evalcard.support.paths import time_in_path


@dataclass(frozen=True, kw_only=True)
class Grading:
    suite: str
    scenarios: Mapping[str, Scenario]
    chosen: str | None
    """The scenario that every transcript is an attempt at, if the user said."""
    candidate: str | None
    at: datetime | None
    config: Config
    warn: Callable[[str], None]


@dataclass(frozen=True)
class _Attempt:
    session: str
    """Stays the same as a log grows."""
    at: datetime | None
    agent: str
    model: str | None
    trial: Record
    is_unjudged: bool


def grade_transcripts(paths: Sequence[Path], grading: Grading, judge: Judge) -> Run:
    if grading.chosen and grading.chosen not in grading.scenarios:
        raise EvalcardError(
            f"--scenario: there is no {grading.chosen!r}; there are {listed(list(grading.scenarios), 20)}"
        )
    attempts = sorted(
        _attempts(paths, grading, judge),
        key=lambda each: (each.at.timestamp() if each.at else 0, each.session, digest(each.trial)),
    )
    if not attempts:
        raise EvalcardError(
            "no transcript matches a scenario by name or by prompt; choose one with --scenario"
        )
    # The newest session dates and names the run, so that grading again with a missing
    # transcript added either replaces the partial run or comes after it.
    newest = attempts[-1]
    if (at := newest.at or grading.at) is None:
        raise EvalcardError("the transcripts hold no time; pass --at TIME")
    covered = {each.trial["scenario"] for each in attempts}
    uncovered = [
        each for name, each in grading.scenarios.items() if name not in covered and not grading.chosen
    ]
    if uncovered:
        grading.warn(
            f"no transcript for {listed([each.name for each in uncovered])}, so the run is incomplete"
        )
    absent = [
        _trial_of(each) | {"outcome": "skip", "notes": ["no transcript was given"]} for each in uncovered
    ]
    models = {each.model for each in attempts} - {None}
    return Run.model_validate(
        {
            "suite": grading.suite,
            "candidate": grading.candidate or _candidate(attempts),
            "model": models.pop() if len(models) == 1 else None,
            "at": at,
            "id": f"transcripts-{digest([newest.session if newest.at else at.timestamp(), grading.chosen])}",
            "complete": not uncovered and not any(each.is_unjudged for each in attempts),
            "trials": [*(each.trial for each in attempts), *absent],
        }
    )


def _attempts(paths: Sequence[Path], grading: Grading, judge: Judge) -> list[_Attempt]:
    """Grade each session once, from its fullest copy. A sub-agent's log counts only as part of its parent."""
    fullest: dict[tuple[str, str], tuple[int, str, _Attempt]] = {}
    delegated: set[str] = set()
    for path in _files(paths):
        # Personal data stays until the checks have read it.
        for transcript in read_transcripts(
            path, redact=grading.config.redact, personal=False, warn=grading.warn
        ):
            family = list(transcript.family())
            delegated.update(map(_content, family[1:]))
            scenario = (
                grading.scenarios[grading.chosen]
                if grading.chosen
                else scenario_for(transcript, path, grading.scenarios)
            )
            if scenario is None:
                prompt = transcript.prompts[0].message if transcript.prompts else ""
                prompt = shorten(one_line(grading.config.redactor(grading.suite).text(prompt)), 60)
                grading.warn(f"{path}: left out, since no scenario has its name or its prompt ({prompt!r})")
                continue
            key, size = (scenario.name, _identity(transcript)), sum(map(_size, family))
            if key not in fullest or fullest[key][0] < size:
                fullest[key] = (
                    size,
                    _content(transcript),
                    _attempt(transcript, path, scenario, grading, judge),
                )
    return [attempt for _, content, attempt in fullest.values() if content not in delegated]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    """List the logs. Sub-folders are left out, since clients keep the logs of sub-agents there."""
    for path in paths:
        found = sorted(filter(_is_log, path.iterdir())) if path.is_dir() else [path]
        if not found:
            raise EvalcardError(
                f"{path}: holds no .json or .jsonl file; sub-folders are not read, so name one"
            )
        yield from found


def _is_log(path: Path) -> bool:
    return path.name.removesuffix(".zst").removesuffix(".gz").endswith((".json", ".jsonl"))


def _identity(transcript: Transcript) -> str:
    """Hash a session so that a log and an earlier, shorter copy of it match, if it has an id and a time."""
    start = next((step.timestamp.timestamp() for step in transcript.own_steps if step.timestamp), None)
    what = [transcript.session_id, start] if transcript.session_id and start else _content(transcript)
    return digest([what, transcript.trajectory_id])


def _size(transcript: Transcript) -> int:
    """Measure how complete a log is: its steps, its results, and whether it has its closing totals."""
    answered = sum(call.result is not None for call in transcript.calls())
    return len(transcript.steps) + answered + (transcript.final_metrics.total_prompt_tokens is not None)


def _content(transcript: Transcript) -> str:
    """Hash a transcript so that a raw log and its imported copy match."""
    steps = [
        (step.source, step.timestamp and step.timestamp.timestamp(), step.message)
        for step in transcript.own_steps
    ]
    calls = [(each.call.function_name, each.call.arguments, each.is_error) for each in transcript.calls()]
    return digest([transcript.session_id, steps, calls])


def _attempt(
    transcript: Transcript, path: Path, scenario: Scenario, grading: Grading, judge: Judge
) -> _Attempt:
    model = transcript.agent.model_name
    candidate = grading.candidate or "/".join(filter(None, (transcript.agent.name, model)))
    subject = Subject(transcript, grading.config.prices_for(model, candidate))
    labels = list(_labels(subject, scenario, grading.config.settings(grading.suite).show_labels))
    redactor = grading.config.redactor(grading.suite)
    checked = apply_checks(subject, scenario.checks, judge, redactor, labels)
    if not checked.conversation["checks"]:
        grading.warn(f"{path}: skipped, since scenario {scenario.name!r} has no `checks` or `expected`")
    totals, calls = subject.totals, subject.all_calls
    errors = count_errors(calls)
    trial = _trial_of(scenario) | {
        "outcome": checked.outcome,
        "notes": checked.notes,
        "latency_ms": transcript.duration_ms,
        "input_tokens": totals.total_prompt_tokens,
        "cached_tokens": totals.total_cached_tokens,
        "cache_write_tokens": subject.cache_write_tokens or None,
        "output_tokens": totals.total_completion_tokens,
        "cost_usd": totals.total_cost_usd,
        "metrics": {"tool_calls": len(calls)} | ({} if errors is None else {"tool_errors": errors}),
        "input": cut(redactor.text(transcript.prompts[0].message), LONGEST_TEXT)
        if transcript.prompts
        else None,
        "output": cut(redactor.text(subject.answer.message), LONGEST_TEXT) if subject.answer else None,
        "transcript": checked.conversation,
    }
    if grading.candidate:
        # The default candidate names the client. Without it, an audit row could claim any surface.
        trial["labels"] = {"surface": transcript.agent.name}
    at = transcript.started_at or time_in_path(path)
    session = digest([transcript.session_id, trial["input"], at and at.timestamp()])
    return _Attempt(session, at, transcript.agent.name, model, trial, checked.is_unjudged)


def _trial_of(scenario: Scenario) -> Record:
    return {"scenario": scenario.name, "version": scenario.version} | (
        {} if scenario.gate else {"gated": False}
    )


def _labels(subject: Subject, scenario: Scenario, show_labels: bool) -> Iterator[tuple[str, Finding]]:
    """Match the scenario's labels against the final answer."""
    expected = scenario.expected
    for name in ("min_confidence", "expect_recall"):
        if getattr(expected, name):
            yield name, Finding("skip", "A transcript does not record this.")
    said = Answer(
        run="-",
        id="-",
        cause=subject.answer and subject.answer.message,
        action=subject.answer and subject.answer.message,
    )
    recordable = expected.model_copy(update={"min_confidence": None, "expect_recall": None})
    found = assess(said, recordable, is_safe=True, show_labels=show_labels)
    if found.is_labelled:
        misses = found.misses if subject.answer else ["there is no final answer"]
        yield from ((miss, Finding("fail", "Judged on the final answer.", subject.answer)) for miss in misses)
        if not misses:
            terms = [*expected.must_contain, *expected.root_cause_entities, *expected.expected_action_markers]
            named = listed(terms, 10) if show_labels else "every required term"
            evidence = f"The final answer names {named if terms else 'no distractor'}."
            yield "expected", Finding("pass", evidence, subject.answer)


def _candidate(attempts: Sequence[_Attempt]) -> str:
    """Name the candidate as client/model. A transcript that names no model joins the others of its client."""
    names = {f"{each.agent}/{each.model}" for each in attempts if each.model}
    names |= {each.agent for each in attempts} - {each.agent for each in attempts if each.model}
    if len(names) > 1:
        raise EvalcardError(
            f"a run has one candidate, but these come from {listed(sorted(names))}; grade them apart, or pass --candidate"
        )
    return names.pop()
