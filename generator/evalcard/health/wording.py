"""Findings in plain words, the same on a page, in the feed, in a gate and in a pull request."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from evalcard.health.findings import Finding, Start, broken_scenarios
from evalcard.health.incidents import Incident
from evalcard.health.kinds import REPORT_ORDER
from evalcard.history.changes import Change, Changes, changed_settings, changes, scenario_changes
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.support import formatting as show

_LONGEST_NAME = 80
_LEAD_IN = 15
_MOST_CHANGES = 5
_ONE_OR_MANY = re.compile(r"\[(\w+)\|(\w+)]")


def sentence_groups(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group findings into sentences, the most important first, so that no scenario's fall is reported twice."""
    groups: dict[tuple[str, str | None, bool], list[Finding]] = {}
    for each in sorted(findings, key=lambda each: (REPORT_ORDER.index(each.kind), each.first_bad.run_id)):
        groups.setdefault((each.kind.name, None if each.scenario else each.subject, each.is_own), []).append(
            each
        )
    broke = {name for name, each in broken_scenarios(findings).items() if each.confirmed_by}

    def is_named(group: list[Finding]) -> bool:
        return bool(broke) and all(
            each.is_of_a_mean and not each.label and each.lies_within(broke) for each in group
        )

    def rank(group: list[Finding]) -> tuple[bool, bool]:
        """Put confirmed findings first, and a broad fall before the single scenarios in it."""
        return not any(each.confirmed_by for each in group), bool(broke) and not group[0].is_of_a_mean

    return sorted((group for group in groups.values() if not is_named(group)), key=rank)


def sentences(findings: Sequence[Finding]) -> list[str]:
    """Describe the findings, in sentences without full stops."""
    return list(map(sentence, sentence_groups(findings)))


def sentence(group: Sequence[Finding]) -> str:
    """Describe one of `sentence_groups`. A fall that deepened runs from its first level to its last."""
    group = [each for each in group if each.confirmed_by] or group
    group = [each for each in group if each.measure == group[0].measure] if group[0].label else group
    first, last, write = group[0], group[-1], amount(group[0])
    template = (not first.confirmed_by and first.kind.unconfirmed) or last.kind.sentence
    count = len({name for each in group for name in each.scenarios})
    subject = _name(
        first.measure or ("A pass or a fail" if first.kind.topic == "coverage" else "The pass rate")
    )
    if first.label:
        value = _name(first.label.partition("=")[2])
        subject = f"{subject} in {value}" if first.measure else value
    before, after = _distinguishable(first.before, last.after, write)
    is_up = last.after > first.before
    return _ONE_OR_MANY.sub(lambda words: words[1 + (count != 1)], template).format(
        subject=subject,
        count=show.plural(count, "scenario"),
        before=before,
        after=after,
        fell="rose" if is_up else "fell",
        slid="crept up" if is_up else "slid",
        luck=f"about {last.expected_misses:.0f}" if last.expected_misses > 0.5 else "hardly any",
        losses=" or ".join(sorted({way for each in group for way in each.losses})),
    )


def _distinguishable(before: float, after: float, write: Callable[[float], str]) -> tuple[str, str]:
    return (
        (f"{before:.6g}", f"{after:.6g}") if write(before) == write(after) else (write(before), write(after))
    )


def title(findings: Sequence[Finding]) -> str:
    first, *others = sentences(findings)
    return first + (f", and {show.plural(len(others), 'more finding')}" if others else "")


def amount(finding: Finding) -> Callable[[float], str]:
    """The function that formats its `before` and `after`."""
    return finding.kind.write or (show.number if finding.measure else show.percent)


def certainty(finding: Finding) -> str:
    if not finding.is_directed:
        return (
            f'Set better = "higher" or "lower" under [metrics.{finding.measure}] to say which way is worse.'
        )
    if finding.confirmed_by is None:
        return "Not confirmed: it may be chance."
    if finding.level is None:
        return "Archived totals cannot show whether it is over: restore those runs' files, or accept it with a note."
    if finding.reruns:
        return f"Confirmed by {show.plural(finding.reruns, 'rerun')}."
    if finding.p_value is None:
        return f"Confirmed on {day(finding.confirmed_by)}."
    odds = (
        "under once in a million"
        if finding.p_value < 1e-6
        else f"about once in {float(f'{1 / finding.p_value:.1g}'):,.0f}"
    )
    return f"Chance alone would do this {odds} runs."


def story(suite: Suite, incident: Incident) -> str:
    """What fell, since when, and what changed with it, as it was announced."""
    findings = incident.first_findings
    parts = [f"{each}." for each in sentences(findings)[1:]]
    if broke := broken_scenarios(findings):
        parts.append(f"Broke: {show.listed(list(map(_name, broke)), 20)}.")
    return " ".join(
        [*parts, f"Since {day(incident.first_bad)}.", what_changed(changes_with(suite, incident))]
    )


def changes_with(suite: Suite, incident: Incident) -> Changes:
    names = [name for each in incident.first_findings for name in each.scenarios]
    return changes_at(suite, incident.start, list(dict.fromkeys(names)))


def changes_at(suite: Suite, start: Start, scenarios: Sequence[str]) -> Changes:
    """Every change that could be the cause: all of those on a run that may be the first bad one."""
    if (good := start.surely_good) is None:
        return Changes([], [], None)
    return replace(changes(suite, good, start.latest, scenarios), settings=settings_at(start))


def settings_at(start: Start) -> list[Change]:
    if (good := start.surely_good) is None:
        return []
    # One that was undone by the latest of those runs may still have begun it.
    at_first = changed_settings(start.last_good or good, start.first_bad)
    names = {each.name for each in at_first}
    return [*at_first, *(each for each in changed_settings(good, start.latest) if each.name not in names)]


def settings_changed(settings: Sequence[Change]) -> list[str]:
    more = len(settings) - _MOST_CHANGES
    return [
        *map(change, settings[:_MOST_CHANGES]),
        *([show.plural(more, "more setting")] if more > 0 else []),
    ]


def scenarios_changed(suite: Suite, before: RunSummary, after: RunSummary) -> list[str]:
    counts = scenario_changes(suite, before, after)._asdict()
    return [f"{show.plural(count, 'scenario')} {way}" for way, count in counts.items() if count]


def what_changed(found: Changes, opening: str = "Changed with it") -> str:
    parts = settings_changed(found.settings)
    if found.redefined:
        parts.append(f"a new version of {show.listed(list(map(_name, found.redefined)), 3)}")
    if found.added:
        parts.append(show.plural(len(found.added), "new scenario"))
    if found.commits:
        parts.append("commit {} → {}".format(*(_name(commit)[:8] for commit in found.commits)))
    if any(each.affects_grading for each in found.settings):
        opening = "The grading changed"
    return f"{opening}: {'; '.join(parts)}." if parts else "Nothing recorded changed."


def result(run: RunSummary) -> str:
    if run.rate is not None:
        return f"{run.passed:,} of {show.plural(run.scored, 'scenario')} passed."
    if run.measured:
        return f"{show.plural(run.measured, 'scenario')} scored."
    count = len(run.own_metrics) + len(run.recorded_means)
    return f"{show.plural(count, 'metric')} recorded." if count else "Nothing was scored."


def day(run: RunSummary) -> str:
    return show.day(run.run_at)


def change(found: Change) -> str:
    before, after = changed_values(found)
    return f"{_name(found.name)} {before} → {after}"


def changed_values(found: Change) -> tuple[str, str]:
    """Format a setting's old and new values. Long ones start just before the place where they differ."""
    before, after = ("not set" if each is None else show.one_line(each) for each in found[1:])
    if max(len(before), len(after)) > _LONGEST_NAME:
        start = len(list(takewhile(bool, map(str.__eq__, before, after)))) - _LEAD_IN
        if start > 0:
            before, after = f"…{before[start:]}", f"…{after[start:]}"
    return _name(before), _name(after)


def _name(text: str) -> str:
    return show.shorten(show.one_line(text), _LONGEST_NAME)
