"""What `evalcard compare` prints."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from evalcard.health.wording import what_changed
from evalcard.history.changes import Changes, changed_settings
from evalcard.history.compare import Comparison, Measured
from evalcard.history.pools import COST, LATENCY, Pool
from evalcard.history.records import RunSummary
from evalcard.history.selection import selector
from evalcard.publish.components import wording
from evalcard.support import formatting as show

_MOST_LISTED = 30
_MOST_MOVED = 5
_COSTS = {1: "cheaper", -1: "more expensive"}
_LATENCIES = {1: "faster", -1: "slower"}
_NOT_JUDGED = "not judged: set `better` under [metrics]"


def as_data(comparison: Comparison) -> dict[str, object]:
    test, winner, spending = comparison.test, comparison.winner, comparison.spending
    return {
        "suite": comparison.after.suite.name,
        "baseline": _side(comparison.before),
        "candidate": _side(comparison.after),
        "shared": len(comparison.pairs),
        "wins": test.wins if test else 0,
        "losses": test.losses if test else 0,
        "difference": test.difference if test else None,
        "interval": list(test.interval) if test else None,
        "p": test.p if test else None,
        "winner": winner.candidate if winner else None,
        "too_few_to_tell": comparison.is_too_few,
        "differing": [after.scenario for _, after in comparison.differing],
        "metrics": [
            {
                "name": each.shift.name,
                "before": each.shift.before,
                "after": each.shift.after,
                "shared": len(each.shift.values),
                "p": each.p,
                "moved": list(each.shift.moves),
            }
            for each in comparison.measures
        ]
        + [
            {"name": name, "before": before, "after": after, "shared": None, "p": None, "moved": []}
            for name, before, after, _ in comparison.gaps
        ],
        "better": winner and ("candidate" if winner is comparison.after else "baseline"),
        "cost_usd": _spent(spending.get(COST)),
        "latency_ms": _spent(spending.get(LATENCY)),
        "left_out": comparison.left_out._asdict(),
        "changed": [each._asdict() for each in comparison.settings],
    }


def _side(pool: Pool) -> dict[str, object]:
    runs = {"runs": len(pool.runs), "runs_left_out": len(pool.left_out)}
    return {"candidate": pool.candidate, "run": pool.key, **runs}


def _spent(found: Measured | None) -> dict[str, float] | None:
    return found and {"before": found.shift.before, "after": found.shift.after, "p": found.p}


def as_text(comparison: Comparison, *asked: str) -> str:
    """Write the comparison.

    A side asked for as more than a candidate is named in full, as a date may hold several runs.
    """
    before, after = comparison.before, comparison.after
    name = (lambda each: each.candidate) if asked == (before.candidate, after.candidate) else selector
    lines = [f"{wording.outcome(comparison)}: {name(after)} against {name(before)} on {after.suite.name}"]
    if test := comparison.test:
        shared = show.plural(len(comparison.pairs), "shared scenario")
        lines.append(f"  {wording.difference(comparison)} over {shared}")
        lines.append(
            f"  {show.plural(test.wins, 'win')}, {show.plural(test.losses, 'loss', 'losses')}, p = {test.p:.3g}"
        )
    if before.period or after.period:
        rates = ", with {} of trials passed against {}".format(*map(show.percent, comparison.rates[::-1]))
        lines.append(
            f"  {show.plural(len(after.runs), 'run')} against {len(before.runs):,}{rates * bool(test)}"
        )
    only_before, only_after, redefined = comparison.left_out
    reasons = {
        "the versions differ": redefined,
        f"only {name(before)} has a result": only_before * bool(after.scenarios.size),
        f"only {name(after)} has a result": only_after * bool(before.scenarios.size),
    }
    lines += (f"  {show.plural(n, 'scenario')} left out: {why}" for why, n in reasons.items() if n)
    lines += (f"  {fault}" for each in dict.fromkeys((before, after)) for fault in _faults(each, name(each)))
    differing = comparison.differing
    lines += (
        f"  {a.trials_passed}/{a.trials_scored} -> {b.trials_passed}/{b.trials_scored}  {' '.join(b.scenario.split())}"
        for a, b in differing[:_MOST_LISTED]
    )
    if len(differing) > _MOST_LISTED:
        lines.append(f"  and {len(differing) - _MOST_LISTED:,} more; --json lists all")
    lines += (line for each in comparison.measures for line in _measure(each))
    for metric, old, new, lead in comparison.gaps:
        word = _NOT_JUDGED if lead is None else f"{wording.LEADS[lead].lower()}, not tested for significance"
        lines.append(
            f"{show.one_line(metric)}: {show.number(old)} -> {show.number(new)} for the whole run; {word}"
        )
    for quantity, found in comparison.spending.items():
        write, words = (show.money, _COSTS) if quantity is COST else (show.duration, _LATENCIES)
        amounts = f"{write(found.shift.before)} -> {write(found.shift.after)}"
        lines.append(
            f"{quantity.name}: {amounts}; {words.get(found.gain) or wording.of_measure(found).lower()}, p = {found.p:.3g}"
        )
    if changed := comparison.settings:
        lines.append(what_changed(Changes(changed, [], None), "Settings that differ"))
    return "\n".join(lines)


def _faults(pool: Pool, name: str) -> Iterator[str]:
    for fault, count in Counter(_fault(run) or "totals only" for run in pool.left_out).items():
        yield f"{show.plural(count, 'run')} of {name} left out: {fault}"
    if len(pool.runs) == 1 and (own := _fault(pool.latest)):
        yield f"the run of {name} is {own}"
    if changes := {each.name for pair in pairwise(pool.runs) for each in changed_settings(*pair)}:
        yield f"changed within {name}: {show.listed(sorted(map(show.one_line, changes)))}"


def _fault(run: RunSummary) -> str | None:
    if not run.evidence:
        return "void" if run.void_reason else "a probe"
    return "an outage" if run.is_outage else "partial" if run.status == "partial" else None


def _measure(found: Measured) -> Iterator[str]:
    shift, moved = found.shift, list(found.shift.moves)
    word = wording.of_measure(found).lower()
    verdict = f"{word}, p = {found.p:.3g}" if shift.direction else _NOT_JUDGED
    means = f"{show.number(shift.before)} -> {show.number(shift.after)}"
    yield f"{show.one_line(shift.name)}: {means} over {show.plural(len(shift.values), 'scenario')}; {verdict}"
    for name in moved[:_MOST_MOVED]:
        yield "  {} -> {}  {}".format(*map(show.number, shift.values[name]), show.one_line(name))
    if len(moved) > _MOST_MOVED:
        yield f"  and {len(moved) - _MOST_MOVED:,} more; --json lists all"
