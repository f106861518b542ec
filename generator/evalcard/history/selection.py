"""Which runs a person means by `A`, `B@RUN` and `B@PERIOD`."""

from collections.abc import Sequence

from evalcard.history.compare import newest_scored
from evalcard.history.periods import days_of
from evalcard.history.pools import Pool, pooled
from evalcard.history.suite import Suite
from evalcard.model.notes import refers_to
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed


def selector(pool: Pool) -> str:
    return f"{pool.candidate}@{pool.key}"


def select(suite: Suite, wanted: str) -> Pool | None:
    """Find the runs that `wanted` names.

    A name alone is the candidate's latest scored run, and a date is that day's. An id comes before a period.
    """
    if wanted in suite.by_candidate:
        latest = newest_scored(suite).get(wanted)
        return Pool(suite, [latest]) if latest else None
    for candidate in _candidates_in(suite, wanted):
        reference, own = wanted[len(candidate) + 1 :], suite.by_candidate[candidate]
        if named := [run for run in own if refers_to(reference, run.run, run.run_at)]:
            best = max(
                named, key=lambda run: (run.run == reference, run.evidence, not run.is_outage, run.run_id)
            )
            return Pool(suite, [best])
        if days := days_of(reference):
            runs = [run for run in own if days[0] <= run.run_at.date() <= days[1]]
            return pooled(suite, runs, reference) if any(run.evidence for run in runs) else None
    return None


def select_both(suites: Sequence[Suite], first: str, second: str, only: str | None) -> tuple[Pool, Pool]:
    """Select both sides of a comparison, in the one suite that has both."""
    searched = [suite for suite in suites if only in (None, suite.name)]
    if only and not searched:
        raise EvalcardError(
            f"there is no suite {only!r}; the suites are {listed([each.name for each in suites], 20)}"
        )
    found = [(a, b) for suite in searched if (a := select(suite, first)) and (b := select(suite, second))]
    if len(found) > 1:
        raise EvalcardError(
            f"both ran {listed([each.suite.name for each, _ in found], 20)}; choose one with --suite"
        )
    if not found:
        raise EvalcardError(_why_not(searched, first, second))
    return found[0]


def _candidates_in(suite: Suite, wanted: str) -> list[str]:
    """The candidates that `wanted` may start with, longest first, since a name may hold `@` too."""
    return sorted(
        (name for name in suite.by_candidate if wanted.startswith(f"{name}@")), key=len, reverse=True
    )


def _why_not(suites: Sequence[Suite], first: str, second: str) -> str:
    for wanted in (first, second):
        own = [suite.by_candidate[name] for suite in suites for name in _candidates_in(suite, wanted)[:1]]
        if own and not any(wanted in suite.by_candidate or select(suite, wanted) for suite in suites):
            newest = sorted((run for runs in own for run in runs), key=lambda run: run.run_at, reverse=True)
            keys = list(dict.fromkeys(run.run for run in newest))
            forms = "an id, a time, a date or a period such as 2026-11"
            return f"there is no run {wanted!r}; after @ goes {forms}, and the runs are {listed(keys)}"
    known = listed(sorted({name for suite in suites for name in newest_scored(suite)}), 20) or "none"
    return f"no suite has scored runs of both {first!r} and {second!r}; the candidates are {known}"
