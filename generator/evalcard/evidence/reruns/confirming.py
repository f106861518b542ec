"""Make a plan's trials, and store them as a run that confirms the one they check."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from evalcard.evidence.reruns.harness import Harness
from evalcard.evidence.reruns.plan import Plan
from evalcard.evidence.reruns.results import NoEvidenceError, OnlyErrors
from evalcard.formats.source import Record
from evalcard.ingest.ci import Job
from evalcard.ingest.clean import rows_of
from evalcard.ingest.list_prices import lacks_only_a_price, list_prices
from evalcard.ingest.save import save_run
from evalcard.model.run import Run, Usage
from evalcard.support.formatting import listed, one_line, plural

_ID = "rerun"
_COUNTS = ("passed", "scored", "errored", "skipped")


@dataclass(frozen=True)
class Rerun:
    plan: Plan
    run: Run | None
    """Holds the scenarios that were answered at least once."""
    fault: str | None
    asked: int
    """The number of trials asked for, including repeats after an error."""


def stored_reruns(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*/*.{_ID}-*.json"))


def rerun_into(
    folder: Path, plans: Sequence[Plan], harness: Harness, job: Job, budget: int, tell: Callable[[str], None]
) -> Iterator[Rerun]:
    """Carry out each plan, and store its run before the next begins, so that an interruption loses little."""
    spare = budget - sum(plan.total for plan in plans)
    for plan in (plan for plan in plans if plan.trials):
        folder.mkdir(parents=True, exist_ok=True)
        done = rerun(plan, harness, job, spare, tell)
        spare = max(0, spare + plan.total - done.asked)
        if done.run:
            tell(f"added {save_run(done.run, folder, harness.config.redactor(done.run.suite))}")
        yield done


def rerun(plan: Plan, harness: Harness, job: Job, spare: int, tell: Callable[[str], None]) -> Rerun:
    """Call the command until the plan's trials are made. Errors are retried, within `spare` more trials."""
    left, runs, answered, made = Counter(plan.trials), list[Run](), set[str](), 0
    fault = shortfall = None
    while left:
        names, trials = list(left), min(left.values())
        if made + len(names) * trials > plan.total + spare:
            shortfall = "errors used up --max-trials"
            break
        tell(f"Running {plural(len(names), 'scenario')}, {plural(trials, 'trial')} each...")
        try:
            batch = harness.ask(plan.subject, names, trials)
            if len({run.grain for run in (*runs, *batch.runs)}) > 1:
                raise NoEvidenceError("it wrote both trials and tallies; keep to one format")
        except NoEvidenceError as error:
            shortfall, made = str(error), made + len(names) * trials
            fault = None if isinstance(error, OnlyErrors) else shortfall
            break
        runs += batch.runs
        made += sum(row.get("scored", 1) + row.get("errored", 0) for row in batch.rows)
        answered.update(filter(batch.answered, names))
        for name in names:
            left[name] -= batch.answered(name) or left[name]
        left = +left
    if missing := [name for name in plan.trials if name not in answered]:
        fault = shortfall or f"the command gave no result, or only errors, for {listed(missing)}"
    elif shortfall and not fault:
        tell(f"Fewer trials than planned: {one_line(shortfall)}")
    return Rerun(plan, _as_one(runs, answered, plan, job) if answered else None, fault, made)


def _as_one(runs: Sequence[Run], names: set[str], plan: Plan, job: Job) -> Run:
    first, now = runs[0], datetime.now(UTC)
    rows = [row for run in runs for row in rows_of(run) if row["scenario"] in names]
    rows = [{key: value for key, value in row.items() if key != "trial"} for row in rows]
    run = Run.model_validate(
        {
            "suite": plan.subject.suite,
            "candidate": plan.subject.candidate,
            "at": now.replace(microsecond=0),
            "id": f"{_ID}-{now:%Y%m%d%H%M%S%f}",
            "confirms": plan.run.run,
            "model": plan.subject.model or first.model,
            "commit": first.commit or job.commit,
            "url": job.url,
            # Each scorer has its own scale, and a rule may name it.
            "params": {key: value for key, value in first.params.items() if key == "scorer"},
            "scores_read_as": first.scores_read_as,
            "prices": first.prices,
            "usage": _usage(runs),
            first.grain: rows if first.grain == "trials" else _summed(rows),
        }
    )
    if lacks_only_a_price(run):
        run.prices = list_prices(run)
    return run


def _summed(tallies: list[Record]) -> list[Record]:
    merged: dict[str, Record] = {}
    for tally in tallies:
        if (held := merged.setdefault(tally["scenario"], tally)) is not tally:
            held |= {key: held.get(key, 0) + tally[key] for key in _COUNTS if key in tally}
    return list(merged.values())


def _usage(runs: Sequence[Run]) -> dict[str, float] | None:
    """Sum the runs' usage, for the fields that all of them have."""
    parts = [(run.usage or Usage()).model_dump(exclude_none=True) for run in runs]
    return {key: sum(part[key] for part in parts) for key in parts[0] if all(key in p for p in parts)} or None
