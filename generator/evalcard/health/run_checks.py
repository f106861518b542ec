"""Why one run's status is not `pass`. The warehouse decides the status; this only explains it."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from evalcard.health.check import Check
from evalcard.history.records import RunSummary
from evalcard.model.config import Settings
from evalcard.support.formatting import day, percent_against, plural, threshold
from evalcard.support.times import format_time

# Room for a time that was written in a zone ahead of UTC, with no zone given.
_CLOCK_SLACK = timedelta(days=1)


def status_failures(run: RunSummary, settings: Settings) -> list[Check]:
    """Why the run's status is not `pass`; empty if it is."""
    if run.status == "pass":
        return []
    if run.status == "error":
        cause = "errored" if run.errored and not run.skipped else "errored or was skipped"
        cause = cause if run.errored else "was skipped"
        message = f"Every scenario {cause}." if run.errored or run.skipped else "The run holds no results."
        return [Check("scored", 0, ">= 1", message)]
    failures = [*_gaps(run, settings), *_misses(run, settings)]
    if run.status_is_recorded or not failures:
        state = "failing" if run.status == "fail" else "incomplete"
        return [Check("status", run.status, "pass", f"The history records this run as {state}.")]
    return failures


def _gaps(run: RunSummary, settings: Settings) -> Iterator[Check]:
    if "complete" in run.gaps:
        yield Check("complete", False, "true", "The run did not finish.")
    if "shards" in run.gaps:
        missing = plural(run.missing_shards, "shard is", "shards are")
        yield Check("missing_shards", run.missing_shards, "<= 0", f"{missing} missing.")
    if "max_error_rate" in run.gaps and "all_must_pass" not in run.gaps:
        limit, noun = settings.max_error_rate, "scenario" if run.grain == "totals" else "trial"
        errored = f"{run.attempts_errored:,} of {plural(run.attempts, noun)} errored"
        message = f"{errored}, more than the {threshold(limit)} allowed."
        yield Check("max_error_rate", run.attempts_errored / run.attempts, f"<= {limit:g}", message)
    if "all_must_pass" in run.gaps:
        counts = {
            f"{plural(run.skipped, 'was', 'were')} not run": run.skipped,
            f"{run.errored:,} errored": run.errored,
        }
        message = f"Every scenario must pass, but {' and '.join(text for text, n in counts.items() if n)}."
        yield Check("all_must_pass", run.skipped + run.errored, "<= 0", message)
    elif "skipped" in run.gaps:
        total = run.scored + run.measured + run.errored + run.skipped
        yield Check(
            "skipped", run.skipped / total, "<= 0.5", f"{run.skipped:,} of {total:,} scenarios were skipped."
        )
    if "min_coverage" in run.gaps and run.usual_scored:
        count = run.scored + run.measured
        scored = plural(count, "scenario was", "scenarios were")
        message = f"Only {scored} scored, where {run.usual_scored:,.0f} is usual."
        yield Check("min_coverage", count / run.usual_scored, f">= {settings.min_coverage:g}", message)
    if "gated_scored" in run.gaps:
        yield Check("gated_scored", 0, ">= 1", "No scenario that counts towards the gate was scored.")


def _misses(run: RunSummary, settings: Settings) -> Iterator[Check]:
    if run.is_under_threshold:
        rate, limit = run.gated_passed / run.gated_scored, run.bar(settings.fail_under)
        passed = f"{run.gated_passed:,} of {plural(run.gated_scored, 'scenario')} passed"
        message = f"{passed} ({percent_against(rate, limit)}); the gate needs {threshold(limit)}."
        if run.is_outage:
            message = "No trial was answered, and errors count as misses."
        elif left_out := run.scored - run.gated_scored:
            message += f" It leaves out {left_out:,} outside the gate."
        yield Check("pass_rate", rate, f">= {limit:g}", message)
    for pattern in run.unmet_must_pass:
        yield Check("must_pass", pattern, "pass", f"“{pattern}” must pass, but it is absent or did not pass.")


def staleness(run_at: datetime, settings: Settings, now: datetime) -> Iterator[Check]:
    hours = (now - run_at) / timedelta(hours=1)
    if (limit := settings.max_age_hours) and hours > limit:
        message = f"The run is stale: {hours:,.1f} hours old, where {limit:g} are allowed."
        yield Check("max_age_hours", round(hours, 2), f"<= {limit:g}", message)


def in_the_future(runs: Iterable[RunSummary], now: datetime) -> Iterator[Check]:
    """Fail the first of these runs that is dated ahead of the clock."""
    if run := next((each for each in runs if each.run_at > now + _CLOCK_SLACK), None):
        message = (
            f"A run is dated {day(run.run_at)}, which is in the future and would hide every later run. "
            "Correct its time, or void it with a note."
        )
        yield Check("future", format_time(run.run_at), "a time in the past", message)
