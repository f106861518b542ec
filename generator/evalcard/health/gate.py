"""The CI gate: a policy over each track's health."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from evalcard.health import wording
from evalcard.health.accept_notes import note_for_run, note_for_trimmed, notes_for
from evalcard.health.check import Check
from evalcard.health.findings import Finding, broken_scenarios
from evalcard.health.project import ProjectHealth, SuiteHealth, why_no_run
from evalcard.health.pull_request import Proposal
from evalcard.health.run_checks import in_the_future, staleness, status_failures
from evalcard.health.state import Health, Reading
from evalcard.history.records import RunSummary
from evalcard.history.rhythm import SAME_NIGHT
from evalcard.stats.falls.limits import SETTLED_AFTER
from evalcard.support.formatting import listed, plural


@dataclass(frozen=True, kw_only=True)
class Policy:
    now: datetime
    threshold: bool = True
    regressions: bool = False


@dataclass(frozen=True)
class Judgement:
    suite: str | None
    candidate: str | None
    run: RunSummary | None
    failures: list[Check]
    reading: Reading | None = None
    remarks: Sequence[str] = ()
    """What a reader should know that does not block."""
    note: str | None = None
    """The [[notes]] entry that would accept what blocks."""


def judge(
    project: ProjectHealth, policy: Policy, *, suite: str | None = None, candidate: str | None = None
) -> list[Judgement]:
    """Judge each track that must pass. One with no run to judge fails."""
    chosen = [each for each in project.suites if each.suite.name == suite] if suite else project.suites
    chosen = [each for each in chosen if suite or candidate or not _is_retired_by_note(each)]
    if not chosen:
        names = [each.suite.name for each in project.suites]
        known = f"; the suites are {listed(names, 20)}" if names else ""
        return [
            no_evidence(
                suite, candidate, f"No run{f' of suite {suite!r}' if suite else ''} was found{known}."
            )
        ]
    if candidate:
        chosen = [each for each in chosen if candidate in each.suite.by_candidate] or chosen
    return [judgement for each in chosen for judgement in _judge_suite(each, policy, candidate)]


def judge_proposals(
    proposals: Iterable[Proposal], policy: Policy, *, suite: str | None = None, candidate: str | None = None
) -> list[Judgement]:
    judgements = [
        judge_proposal(each, policy)
        for each in proposals
        if suite in (None, each.health.suite.name) and candidate in (None, each.candidate)
    ]
    return judgements or [no_evidence(suite, candidate, "There is no new run to compare with the baseline.")]


def judge_proposal(proposal: Proposal, policy: Policy) -> Judgement:
    remarks = [proposal.baseline_reason] if proposal.baseline_reason else []
    return _judge_track(proposal.health, policy, proposal.candidate, proposal.at, remarks)


def no_evidence(suite: str | None, candidate: str | None, message: str) -> Judgement:
    return Judgement(suite, candidate, None, [Check("evidence", None, "a run", message)])


def _is_retired_by_note(found: SuiteHealth) -> bool:
    suite = found.suite
    return suite.is_retired_by_note(None) or (
        bool(suite.tracks) and all(map(suite.is_retired_by_note, suite.tracks))
    )


def _judge_suite(found: SuiteHealth, policy: Policy, candidate: str | None) -> Iterator[Judgement]:
    suite = found.suite
    names = [candidate] if candidate else sorted(each.track.candidate for each in found.deciding)
    if not names or names[0] not in found.tracks:
        yield no_evidence(suite.name, candidate, why_no_run(suite, candidate))
    elif not candidate and (awaited := _awaited_successor(found, policy.now)):
        message = f"{awaited} has taken over as the headline candidate, but has not run since."
        yield no_evidence(suite.name, awaited, message)
    else:
        for name in names:
            health = found.tracks[name]
            remarks = [] if candidate else list(_unjudged(found, health))
            yield _judge_track(health, policy, name, None, remarks)


def _awaited_successor(found: SuiteHealth, now: datetime) -> str | None:
    """The configured candidate that has taken over but not yet run. Its predecessor's runs cannot pass it."""
    last = max((run.run_at for run in found.suite.runs if run.is_configured), default=now)
    begun = [
        period.name
        for period in found.suite.settings.candidate
        if period.start and last < period.start <= now
    ]
    return begun[-1] if begun else None


def _unjudged(found: SuiteHealth, health: Health) -> Iterator[str]:
    """Yield a remark for each other candidate with newer runs, in case the configured name is a misspelling."""
    for name, track in found.suite.tracks.items():
        newer = [run for run in track.runs if run.run_at - health.track.latest.run_at > SAME_NIGHT / 2]
        if newer and found.suite.settings.candidate:
            yield (
                f"{name} has {plural(len(newer), 'newer run')}, which the gate does not judge because "
                f"`candidate` names {health.track.candidate}. "
                f"The scorecard shows {name} as {found.tracks[name].state.capitalize()}."
            )


def _judge_track(
    health: Health, policy: Policy, name: str, proposed_at: datetime | None, remarks: list[str]
) -> Judgement:
    suite, run = health.suite, health.track.latest
    failures = status_failures(run, suite.settings)
    if (larger := health.deciding_run) is not run and not proposed_at:
        opening = f"In the last larger run, of {wording.day(larger)}: "
        failures += (
            replace(each, message=opening + each.message) for each in status_failures(larger, suite.settings)
        )
    failures = [each for each in failures if policy.threshold or each.name != "pass_rate"]
    failures += [health.untested.failure] if health.untested else []
    failures += staleness(proposed_at or run.run_at, suite.settings, policy.now)
    dated = (each for each in suite.by_candidate[health.track.candidate] if each.evidence or each.is_misdated)
    failures += () if proposed_at else in_the_future(dated, policy.now)
    if policy.regressions and run.status != "error":
        failures += _lack_of_evidence(health)
    # Scores with no pass rule have no threshold, so a fall is all that a gate can check.
    is_held = policy.regressions or not run.scored
    if is_held and run.status != "error":
        failures += _regressions(health)
    note = notes_for(health, proposed_at) if is_held and health.blocking else None
    if failures and larger is not run and not proposed_at:
        note = note_for_run(run)
    note = note or (None if proposed_at else note_for_trimmed(run))
    return Judgement(suite.name, name, run, failures, health.reading, remarks, note)


def _regressions(health: Health) -> Iterator[Check]:
    run = health.track.latest
    for group in wording.sentence_groups(health.newly_blocking):
        names = f": {listed(sorted(broken_scenarios(group)), 20)}" if group[0].scenario else _lost(group)
        observed, required = (len(group), "<= 0") if group[0].scenario else (_subject(group[0]), "none")
        yield Check("regression", observed, required, f"{wording.sentence(group)}{names}.")
    older = [each for each in health.blocking if each not in health.newly_blocking]
    for group in wording.sentence_groups(older):
        for part in ([each] for each in group) if group[0].scenario else [group]:
            yield Check("standing_break", _subject(part[0]), "fixed or acknowledged", _still(part, health))
    earlier = len(health.track.comparable) - 1
    for each in health.watched if earlier < SETTLED_AFTER else ():
        is_main = each.is_directed if each.is_own else not each.measure
        if each.is_of_a_mean and is_main and each.noticed_by is run and not each.confirmed_by:
            message = f"{wording.title([each])}, and {plural(earlier, 'earlier run')} cannot show whether that is chance."
            yield Check("baseline", earlier, f">= {SETTLED_AFTER} earlier runs", message)


def _subject(finding: Finding) -> str:
    return finding.subject or finding.kind.name


def _lost(group: Sequence[Finding]) -> str:
    names = [name for each in group if each.kind.topic == "coverage" for name in each.scenarios]
    return f": {listed(names, 5)}" if names else ""


def _still(group: Sequence[Finding], health: Health) -> str:
    first = group[0]
    since = wording.day(first.first_bad) + (" on the main branch" if health.is_proposed else "")
    if (name := first.scenario) is None:
        return f"Since {since}: {wording.sentence(group)}{_lost(group)}."
    word = f"worse in {first.measure}" if first.measure else health.trends[name].word
    is_left_out = name not in health.suite.results[health.track.latest.run_id]
    absence = " This run leaves it out; if it was renamed, add it to `aliases`." if is_left_out else ""
    return f"{name} has been {word} since {since}, and no current note acknowledges it.{absence}"


def _lack_of_evidence(health: Health) -> Iterator[Check]:
    run = health.track.latest
    if run.is_outage:
        yield Check("scored", 0, ">= 1", "No trial passed or failed, so a regression cannot be ruled out.")
    # A recorded verdict is not enough: it does not say whether an older break is still open.
    elif run.grain == "totals":
        message = "The run has only totals, which cannot show a regression; record each scenario's trials or tallies."
        yield Check("evidence", "totals", "trials or tallies", message)
    elif health.news[run.run_id].verdict == "unknown" and run.is_extra:
        message = (
            "This is a small run soon after the last, such as a retry, so it cannot rule out a regression."
        )
        yield Check("baseline", None, "a full run", message)
    elif health.news[run.run_id].verdict == "unknown":
        same = "has the same metrics" if run.grain == "metrics" else "scored the same scenarios"
        message = f"No earlier run {same}, so a regression cannot be ruled out."
        if any(each.grain == "totals" for each in health.track.runs):
            message += " Totals, such as those in history.jsonl, name no scenarios."
        yield Check("baseline", None, "an earlier run", message)
