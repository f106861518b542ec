"""What `evalcard compare` prints."""

from collections.abc import Iterator

from evalcard.health.wording import what_changed
from evalcard.history.changes import Changes, changed_settings
from evalcard.history.compare import Comparison, Measured
from evalcard.history.records import RunSummary
from evalcard.history.selection import selector
from evalcard.publish.components import wording
from evalcard.support import formatting as show

_MOST_LISTED = 30
_MOST_MOVED = 5
_NOT_JUDGED = "not judged: set `better` under [metrics]"


def as_data(comparison: Comparison) -> dict[str, object]:
    test, winner = comparison.test, comparison.winner
    return {
        "suite": comparison.run.suite,
        "baseline": {"candidate": comparison.baseline.candidate, "run": comparison.baseline.run},
        "candidate": {"candidate": comparison.run.candidate, "run": comparison.run.run},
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
    }


def as_text(comparison: Comparison, *asked: str) -> str:
    """Whatever was asked for as more than a candidate is named in full, since a date may hold several runs."""
    run, baseline = comparison.run, comparison.baseline
    name = (lambda each: each.candidate) if asked == (baseline.candidate, run.candidate) else selector
    lines = [f"{wording.outcome(comparison)}: {name(run)} against {name(baseline)} on {run.suite}"]
    if test := comparison.test:
        shared = show.plural(len(comparison.pairs), "shared scenario")
        lines.append(f"  {wording.difference(comparison)} over {shared}")
        lines.append(
            f"  {show.plural(test.wins, 'win')}, {show.plural(test.losses, 'loss', 'losses')}, p = {test.p:.3g}"
        )
    if comparison.redefined:
        lines.append(f"  {show.plural(comparison.redefined, 'scenario')} left out: the versions differ")
    lines += (f"  the run of {name(each)} is {fault}" for each in (baseline, run) if (fault := _fault(each)))
    differing = comparison.differing
    lines += (
        f"  {a.trials_passed}/{a.trials_scored} -> {b.trials_passed}/{b.trials_scored}  {' '.join(b.scenario.split())}"
        for a, b in differing[:_MOST_LISTED]
    )
    if len(differing) > _MOST_LISTED:
        lines.append(f"  and {len(differing) - _MOST_LISTED:,} more; --json lists all")
    lines += (line for each in comparison.measures for line in _measure(each))
    for metric, before, after, lead in comparison.gaps:
        word = _NOT_JUDGED if lead is None else f"{wording.LEADS[lead].lower()}, not tested for luck"
        lines.append(
            f"{show.one_line(metric)}: {show.number(before)} -> {show.number(after)} for the whole run; {word}"
        )
    if changed := [each for each in changed_settings(baseline, run) if each.name != "candidate"]:
        lines.append(what_changed(Changes(changed, [], None), "Made differently"))
    return "\n".join(lines)


def _fault(run: RunSummary) -> str | None:
    if not run.evidence:
        return "void" if run.void_reason else "a probe"
    return "an outage" if run.is_outage else "partial" if run.status == "partial" else None


def _measure(found: Measured) -> Iterator[str]:
    shift, moved = found.shift, list(found.shift.moves)
    word = {1: "better", -1: "worse", 0: "no clear difference"}[found.gain]
    verdict = f"{word}, p = {found.p:.3g}" if shift.direction else _NOT_JUDGED
    means = f"{show.number(shift.before)} -> {show.number(shift.after)}"
    yield f"{show.one_line(shift.name)}: {means} over {show.plural(len(shift.values), 'scenario')}; {verdict}"
    for name in moved[:_MOST_MOVED]:
        yield "  {} -> {}  {}".format(*map(show.number, shift.values[name]), show.one_line(name))
    if len(moved) > _MOST_MOVED:
        yield f"  and {len(moved) - _MOST_MOVED:,} more; --json lists all"
