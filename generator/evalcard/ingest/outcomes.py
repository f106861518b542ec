"""Decide the outcome of every trial. Readers only report what the harness reported.

As each file is read, `take_verdicts` applies:

1. the harness's verdict. A score is held to `pass_at`, else to the harness's own threshold;
2. providers' usual errors and `error_patterns`, which turn what did not pass into an error.

A score that is still undecided is *bare*. Once the parts of a run are joined, `decide` applies:

3. to bare scores, `pass_at` if it was set after they were stored, else the suite's scale, which `Scales` keeps;
4. `pass_when`, which overrules all of these but an error;
5. `skips`.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from itertools import repeat
from operator import contains
from typing import Any, Literal, NamedTuple

from evalcard.formats import run_file
from evalcard.formats.faults import is_outage
from evalcard.formats.query import runs as sql
from evalcard.formats.scoring import WHOLE_MARKS, Reported
from evalcard.formats.source import Record
from evalcard.formats.table import reader as table
from evalcard.formats.texts import is_quotation
from evalcard.ingest.clean import rows_of
from evalcard.model.config import Config, Settings
from evalcard.model.redaction import Redactor
from evalcard.model.requirements import Requirement
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.formatting import day, listed
from evalcard.support.matching import plain_key

Scale = Literal["passes", "grades", "unknown"]
Origin = Literal["verdicts", "table", "harness", "passes", "grades", "stated passes", "stated grades"]
"""Where the outcomes of a file's scored trials come from.

All but `verdicts` are bare scores: of a `table` or a `harness`, stored by evalcard as `passes` or `grades`, or
`stated` by a run file that does not say how its scores were read.
"""

# Averaged scores carry floating-point dust, and tau-bench defines a pass within this of 1.
_TOLERANCE = 1e-6
# A first run is passes up to the lower share of other scores, and a later one fits up to the higher. The gap
# keeps a suite with partial credit from being refused on a bad night.
_FRACTIONS_AT_FIRST, _FRACTIONS_LATER = 0.2, 0.5
_ANSWERED = ("pass", "fail", "measured")
# These say nothing of whether an answer was right.
_LIMITS = ("confidence", "latency_ms", "cost_usd", "input_tokens", "output_tokens")
_FIELDS = ("score", *_LIMITS)
_OWN_VERDICT = {"pass": 1, "fail": 0}
_HOW_TO_STATE = "Set `pass_at` in the configuration to choose the passing score."
_PARTIAL_CREDIT = (
    f"Some scores are not just 0 or 1, and only a score of 1 or more counts as a pass. {_HOW_TO_STATE}"
)
_GRADED = f"The scores are graded and no pass rule is set, so there is no pass rate. {_HOW_TO_STATE}"


def take_verdicts(
    run: Run, format_name: str | None, settings: Settings, pass_at: float | None
) -> tuple[Origin, ...]:
    """Apply what needs only this file, and leave bare scores `measured`. `pass_at` is the file's own."""
    trials = rows_of(run) if run.trials else []
    for trial in trials:
        if reported := trial.pop("reported", None):
            _take(trial, reported, pass_at)
    origins = _reset_bare_scores(run, format_name)
    # A run file states its outcomes, and those that are stored must not change with evalcard's list of errors.
    finds_outages = settings.detect_outages and format_name != run_file.NAME
    if finds_outages or settings.error_patterns:
        _mark_errors(run, settings.error_patterns, finds_outages=finds_outages)
    return origins


def _take(trial: Record, reported: Reported, pass_at: float | None) -> None:
    score, bar = trial.get("score"), reported.threshold if pass_at is None else pass_at
    if reported.passed is not None and pass_at is None:
        trial["outcome"] = "pass" if reported.passed else "fail"
    elif score is None:
        trial["outcome"] = "skip"
    elif bar is not None:
        trial["outcome"] = _held_to(score, bar)
    if reported.if_missed and (trial["outcome"] == "pass" or _may_pass(trial)):
        trial["notes"] = [note for note in trial["notes"] if note not in reported.if_missed] or None
    if reported.is_fault:
        _mark_as_error(trial)


def _reset_bare_scores(run: Run, format_name: str | None) -> tuple[Origin, ...]:
    """Take back passes and failures that only say whether a score reached 1, for the suite's scale to read."""
    read_as, run.scores_read_as = run.scores_read_as, None
    has_scores = any(map(contains, run.rows, repeat("score")))
    answered = _having(run, *_ANSWERED) if has_scores else []
    if all(trial.get("score") is None for trial in answered):
        return ()
    verdicts = _having(run, "pass", "fail")
    origin: Origin = "table" if format_name in (table.NAME, sql.NAME) or read_as == "unknown" else "harness"
    if read_as == "passes" or read_as == "grades":
        origin = read_as
    elif read_as != "unknown" and format_name == run_file.NAME:
        if verdicts and (read_as or not _look_like_passes(answered)):
            return ("verdicts",)
        origin = "stated passes" if verdicts else "stated grades"
    elif not _bare(run):
        return ("verdicts",)
    if not all(map(_repeats_its_score, verdicts)):
        return ("verdicts", origin)
    for trial in verdicts:
        trial["outcome"] = "measured"
    return (origin,)


def _mark_errors(run: Run, patterns: list[str], *, finds_outages: bool) -> None:
    """Turn failures into errors where their notes match `error_patterns` or a provider's usual errors."""

    def matches(note: str) -> bool:
        # A judge that discusses a timeout has not met one.
        return not is_quotation(note) and any(re.search(pattern, note) for pattern in patterns)

    for trial in _having(run, "fail", "measured"):
        if any(map(matches, trial.get("notes") or ())) or (finds_outages and _met_only_outages(trial)):
            _mark_as_error(trial)
    for tally in run.tallies or ():
        # A tally does not say which trial a note is about, so only a unanimous one can be moved.
        is_matched = (notes := tally.get("notes")) and all(map(matches, notes))
        if not tally["passed"] and (is_matched or (finds_outages and _met_only_outages(tally))):
            tally["errored"], tally["scored"] = tally.get("errored", 0) + tally["scored"], 0


def _met_only_outages(row: Mapping[str, Any]) -> bool:
    """Whether every note is an outage, so that no check really failed. A note that repeats the answer is no outage."""
    notes = [note for note in row.get("notes") or () if not is_quotation(note)]
    return bool(notes) and all(map(is_outage, notes)) and (row.get("output") or "").strip() not in notes


def _mark_as_error(trial: Record) -> None:
    """Make an error of a trial unless it passed. For a bare 1, `decide` will know whether it did."""
    if _may_pass(trial):
        trial["is_fault"] = True
    elif trial["outcome"] != "pass":
        trial["outcome"] = "error"


class _Fixed(NamedTuple):
    scale: Scale
    since: datetime
    scenarios: int


class Scales:
    """How each suite's bare scores are read: as in the first of its runs to be asked about.

    Ask oldest first, and no run changes the reading of one before it. Each scorer has its own scale.
    """

    def __init__(self, config: Config, *, defers: bool = False) -> None:
        """With `defers`, scores that would be refused are stored as `unknown`, and refused when they are next read."""
        self._config, self._defers = config, defers
        self._fixed: dict[tuple[str, str | None], _Fixed] = {}
        self._with_verdicts: set[tuple[str, str | None]] = set()
        self._stated: dict[tuple[str, str, str, datetime, Scale], Scale] = {}

    def of(self, run: Run, origins: Sequence[Origin]) -> Scale | None:
        """The scale of the run's bare scores, or None if it has none.

        Raises FormatError if they do not fit the suite's.
        """
        key, settings = (run.suite, run.params.get("scorer")), self._config.settings(run.suite)
        if "verdicts" in origins:
            self._with_verdicts.add(key)
        if not has_bare_scores(origins) or not (bare := _bare(run)):
            return None
        own, fixed = _own_scale(bare, origins), self._fixed.get(key)
        is_stated = any(origin.startswith("stated") for origin in origins)
        is_void = not run.evidence or any(note.voids(run) for note in self._config.notes)
        leads = not (is_void or run.confirms or "verdicts" in origins)
        scale, doubt = own, None
        # Once a suite gives verdicts of its own, a stated one that matches its score is no guess.
        if is_stated and own == "passes" and key in self._with_verdicts:
            leads = False
        elif settings.graded or (fixed and fixed.scale == "grades"):
            scale = "grades"
        elif fixed:
            doubt = _why_not_passes(run, bare, fixed)
            scale = "grades" if doubt else "passes"
        elif leads and "table" in origins and all(map(_may_pass, bare)):
            doubt = (
                f"{_quoted(bare[0])}, as did every other in the first run of {run.suite}, "
                "which could be all passes or the lowest grade"
            )
        if doubt and not (is_stated or is_void or _has_own_bar(settings)):
            if self._defers:
                return "unknown"
            raise FormatError(f"{doubt}. {_remedy(run.suite)}")
        # A stated run cannot be refused, so where it holds grades after passes, the suite goes on from it.
        if leads and (not fixed or (is_stated and scale != fixed.scale)):
            self._fixed[key] = _Fixed(scale, run.at, _count_scenarios(bare))
        if is_stated:
            # A pull request's copy of such a run is asked about last, but is read as the original was.
            return self._stated.setdefault((run.suite, run.candidate, run.key, run.at, own), scale)
        return scale


def has_bare_scores(origins: Sequence[Origin]) -> bool:
    return any(origin != "verdicts" for origin in origins)


def _own_scale(bare: list[Record], origins: Sequence[Origin]) -> Scale:
    """The scale that a run's own scores suggest, for when no earlier run has set one."""
    if "stated grades" in origins or tuple(origins) == ("grades",):
        return "grades"
    if "stated passes" in origins or tuple(origins) == ("passes",) or "verdicts" in origins:
        return "passes"
    return "grades" if _graded_trial(bare, _FRACTIONS_AT_FIRST) else "passes"


def _why_not_passes(run: Run, bare: list[Record], fixed: _Fixed) -> str | None:
    """Why these scores cannot be read as passes."""
    # A rerun of a few failures may well hold nothing but partial credit.
    is_small = 2 * _count_scenarios(bare) <= fixed.scenarios
    if not (odd := _graded_trial(bare, 1 if is_small else _FRACTIONS_LATER)):
        return None
    others = " and most scores are fractions" if 0 <= odd["score"] <= 1 else ""
    return (
        f"{_quoted(odd)}{others}, but {run.suite} has been scored as passes and failures, 1 and 0, "
        f"since {day(fixed.since)}"
    )


def _graded_trial(trials: list[Record], allowed: float) -> Record | None:
    """A trial that shows the scores to be grades: one outside 0 to 1, or one of too large a share of fractions."""
    odd = [
        each for each in trials if (s := each["score"]) not in WHOLE_MARKS and round(s, 5) not in WHOLE_MARKS
    ]
    outside = next((each for each in odd if not 0 <= each["score"] <= 1), None)
    return outside or (odd[0] if odd and len(odd) / len(trials) > allowed else None)


def _look_like_passes(answered: list[Record]) -> bool:
    """Whether these outcomes are just what their scores would be read as."""
    return all(map(_repeats_its_score, answered)) and not _graded_trial(answered, _FRACTIONS_AT_FIRST)


def _has_own_bar(settings: Settings) -> bool:
    """Whether the configuration says what passes. A rule of limits alone, or on `passed`, leaves it to the scale."""
    names = {plain_key(Requirement.parse(text).name) for text in settings.pass_when}
    return settings.pass_at is not None or (bool(names - set(_LIMITS)) and "passed" not in names)


def _quoted(trial: Record) -> str:
    return f"scenario {trial['scenario']!r} scored {trial['score']:g}"


def _remedy(suite: str) -> str:
    name = suite if re.fullmatch(r"[\w-]+", suite, re.ASCII) else json.dumps(suite, ensure_ascii=False)
    return (
        "Correct the file, or say in evalcard.toml how to read all of the suite's scores:\n\n"
        f"[suites.{name}]\n"
        "pass_at = 1      # the lowest score that passes\n"
        "# graded = true  # in its place, if they are grades with no pass rate\n"
    )


def has_rules(settings: Settings) -> bool:
    """Whether `decide` could change a run that has no bare scores."""
    return bool(settings.pass_when) or settings.pass_at is not None or settings.skips == "fail"


def decide(
    run: Run, scale: Scale | None, origins: Sequence[Origin], config: Config, *, as_written: bool = False
) -> list[str]:
    """Give every trial its final outcome, and return what the user must be told.

    `as_written` is for a run that will be stored. It leaves out the rules that apply at each reading, and
    records how the scores were read.
    """
    settings, bare = config.settings(run.suite), _bare(run) if scale else []
    bar = None if as_written else settings.pass_at
    # A stated pass may be the harness's own verdict, so it yields only to a bar that shows another scale.
    if scale == "passes" and (bar is None or ("stated passes" in origins and bar <= 1)):
        for trial in bare:
            trial["outcome"] = _held_to(trial["score"], 1)
    notices = [] if bar is None else _apply_bar(run, bar, settings)
    for trial in rows_of(run):
        if trial.pop("is_fault", False) and trial["outcome"] != "pass" and scale != "unknown":
            trial["outcome"] = "error"
    is_explained = settings.pass_when or settings.pass_at is not None or settings.graded
    if bare and {"table", "harness"} & {*origins} and not is_explained:
        has_fractions = any(round(trial["score"], 5) not in (0, 1) for trial in bare)
        if scale == "grades" or (scale == "passes" and has_fractions):
            notices.append(_GRADED if scale == "grades" else _PARTIAL_CREDIT)
    if as_written:
        _record_scale(run, scale, origins)
    elif not (run.totals and run.totals.recorded):
        notices += (
            _apply_rule(run, settings.pass_when, config.redactor(run.suite)) if settings.pass_when else []
        )
        # Where nothing can pass, misses alone would read as 0%.
        if settings.skips == "fail" and not _having(run, "measured"):
            _count_skips_as_misses(run)
    return notices


def drop_notes_of_passes(run: Run, scale: Scale | None, origins: Sequence[Origin], config: Config) -> None:
    """Drop the notes of trials that pass today's rules, from a run that is stored without those rules applied."""
    if run.trials and any(map(contains, run.trials, repeat("notes"))):
        judged = run.model_copy(update={"trials": [trial.copy() for trial in run.trials], "totals": None})
        decide(judged, scale, origins, config)
        for trial, decided in zip(rows_of(run), rows_of(judged), strict=True):
            if decided["outcome"] == "pass":
                trial.pop("notes", None)


def _record_scale(run: Run, scale: Scale | None, origins: Sequence[Origin]) -> None:
    """Record in the run how its scores were read, so that the stored copy is read the same way."""
    if scale == "unknown" or "verdicts" not in origins:
        is_stated = any(origin.startswith("stated") for origin in origins)
        run.scores_read_as = scale if origins and not is_stated else None
    elif _look_like_passes(_having(run, *_ANSWERED)):
        run.scores_read_as = "verdicts"


def _apply_bar(run: Run, bar: float, settings: Settings) -> list[str]:
    for trial in _having(run, "measured"):
        name = settings.scorer if settings.scorer and _value(trial, settings.scorer) is not None else "score"
        if (score := _value(trial, name)) is not None:
            trial["outcome"] = _held_to(score, bar)
            if trial["outcome"] == "fail" and not settings.pass_when:
                _settle(trial, "fail", [f"missed {name} >= {bar:g}"])
    if _having(run, "measured") and not settings.pass_when:
        return ["`pass_at` cannot decide trials that have no `score`; name a metric in `pass_when`."]
    return []


def _apply_rule(run: Run, texts: list[str], redactor: Redactor) -> list[str]:
    """Apply `pass_when` to every trial, and return any notices.

    The rule is redacted first, to match the redacted run.
    """
    if run.trials is None:
        return ["`pass_when` applies to single trials, so it has no effect on runs that hold only counts."]
    parsed = {redactor.text(text.strip()): Requirement.parse(text) for text in texts}
    rule = {text: _about(run, each._replace(name=redactor.name(each.name))) for text, each in parsed.items()}
    notices = list(_gaps(run, [requirement.name for requirement in rule.values()]))
    for trial in rows_of(run):
        _apply(rule, trial)
    return notices


def _about(run: Run, requirement: Requirement) -> Requirement:
    """Point a requirement at the field or metric that holds its value. The deciding scorer's is filed as `score`."""
    name, rows = requirement.name, rows_of(run)
    if any(_value(row, name) is not None for row in rows):
        return requirement
    if name == run.params.get("scorer"):
        return requirement._replace(name="score")
    held = {plain_key(key): key for row in rows for key in row.get("metrics") or ()}
    own = plain_key(name) if plain_key(name) in (*_FIELDS, "passed") else name
    return requirement._replace(name=held.get(plain_key(name), own))


def _value(trial: Record, name: str) -> float | None:
    value: float | None = (trial.get("metrics") or {}).get(name)
    if value is None and name == "passed":
        return _OWN_VERDICT.get(trial.get("outcome", ""))
    return trial.get(name) if value is None and name in _FIELDS else value


def _settle(trial: Record, outcome: str, notes: list[str]) -> None:
    trial["outcome"] = outcome
    trial["notes"] = [*notes, *(trial.get("notes") or ())] or None


def _apply(rule: dict[str, Requirement], trial: Record) -> None:
    values = {text: _value(trial, requirement.name) for text, requirement in rule.items()}
    lacking = [rule[text].name for text, value in values.items() if value is None]
    if trial["outcome"] == "error" or (trial["outcome"] == "skip" and lacking):
        return
    missed = [text for text, value in values.items() if value is not None and not rule[text].holds(value)]
    if missed:
        _settle(trial, "fail", [f"missed {text}" for text in missed])
    elif not lacking:
        if trial["outcome"] == "measured" or any(each.name not in _LIMITS for each in rule.values()):
            trial["outcome"] = "pass"
    # A judge that gave no score is a fault around the candidate, but it does not excuse a known failure.
    elif trial["outcome"] != "fail":
        _settle(trial, "error", [f"no {name} to decide by" for name in dict.fromkeys(lacking)])


def _gaps(run: Run, names: list[str]) -> Iterator[str]:
    trials = _having(run, *_ANSWERED)
    for name in names:
        if trials and all(_value(trial, name) is None for trial in trials):
            known = {key for trial in trials for key in ("score", "passed", *(trial.get("metrics") or ()))}
            held = [key for key in sorted(known) if any(_value(trial, key) is not None for trial in trials)]
            yield (
                f"`pass_when` needs {name!r}, but a run has it on no trial, so none of its trials can pass. "
                f"That run has {listed(held, 10) or 'no scores'}."
            )


def _count_skips_as_misses(run: Run) -> None:
    for trial in _having(run, "skip"):
        trial["outcome"], trial["notes"] = "fail", trial.get("notes") or ["no result"]
    for tally in run.tallies or ():
        tally["scored"] += tally.pop("skipped", 0)
    if (totals := run.totals) and totals.skipped:
        scored = totals.scored + totals.skipped
        totals.trial_pass_rate = totals.trial_pass_rate and totals.trial_pass_rate * totals.scored / scored
        totals.scored, totals.skipped = scored, 0


def _having(run: Run, *outcomes: str) -> list[Record]:
    return [trial for trial in rows_of(run) if trial.get("outcome") in outcomes]


def _bare(run: Run) -> list[Record]:
    return [trial for trial in _having(run, "measured") if trial.get("score") is not None]


def _count_scenarios(trials: list[Record]) -> int:
    return len({trial["scenario"] for trial in trials})


def _held_to(score: float, bar: float) -> str:
    return "pass" if score >= bar - _TOLERANCE else "fail"


def _may_pass(trial: Record) -> bool:
    """Whether it is a bare 1, which is a pass or a grade according to the suite's scale."""
    return trial["outcome"] == "measured" and abs((trial.get("score") or 0) - 1) <= _TOLERANCE


def _repeats_its_score(trial: Record) -> bool:
    return trial.get("score") is not None and trial["outcome"] == _held_to(trial["score"], 1)
