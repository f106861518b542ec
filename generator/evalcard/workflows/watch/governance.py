"""Where each registered candidate stands, from the watch reports and the promotion gates."""

import shlex
from dataclasses import dataclass
from datetime import datetime, timedelta

from evalcard.support.formatting import plural
from evalcard.workflows.promotion.assessment import Promotion
from evalcard.workflows.promotion.decisions.files import read_decisions
from evalcard.workflows.promotion.decisions.judging import JudgedDecision, judge_decisions
from evalcard.workflows.promotion.progress import Progress
from evalcard.workflows.watch.files import Watchlist
from evalcard.workflows.watch.queues import Queues
from evalcard.workflows.watch.registry import Candidate


@dataclass(frozen=True)
class Governance:
    watchlist: Watchlist
    queues: Queues
    candidates: list[Candidate]
    standings: dict[str, Progress]
    """Of those, and of any other that is an incumbent or has a decision record."""
    suites: list[str]
    """Those whose stages are the gates."""

    @property
    def incumbents(self) -> list[str]:
        named = sorted(name for name, each in self.standings.items() if each.is_incumbent)
        return named or [each.name for each in self.candidates if each.priority == "baseline"]

    @property
    def decision(self) -> JudgedDecision | None:
        """The newest record that promotes a candidate."""
        records = filter(None, (each.promoted for each in self.standings.values()))
        return max(records, key=lambda each: each.decision.date, default=None)

    @property
    def lost(self) -> list[Progress]:
        return [each for each in self.standings.values() if each.has_lost_promotion]

    @property
    def unsafe(self) -> list[Progress]:
        """The incumbents that broke a safety limit. No stage blocks an incumbent, so they are reported here."""
        return [each for each in self.standings.values() if each.is_incumbent and each.harm]

    @property
    def untested(self) -> list[Progress]:
        """Candidates, incumbents included, whose new version was accepted but has no run yet."""
        queued = {each.candidate.name for each in self.queues.changes}
        return [
            each
            for name, each in self.standings.items()
            if each.is_untested and name not in queued and not each.promotion.is_watch_only(name)
        ]

    @property
    def blockers(self) -> list[str]:
        """What waits for a person, as of the newest report. Only a reader with a clock can tell if that is stale."""
        queues = self.queues
        counts = (
            (len(self.unsafe), "incumbent with an unsafe run", "incumbents with an unsafe run"),
            (len(self.lost), "promoted candidate now blocked", "promoted candidates now blocked"),
            (len(self.untested), "new version to test", "new versions to test"),
            (len(queues.faulty_files), "unreadable file", None),
            (len(queues.failures), "failed source", None),
            (len(queues.changes), "change to review", "changes to review"),
            (len(queues.unclassified) + queues.left_out, "name to classify", "names to classify"),
        )
        return [plural(*each) for each in counts if each[0]]

    @property
    def accept_command(self) -> str:
        """The command that accepts the newest report, and with it the earlier ones."""
        newest = next((path.name for path in reversed(self.watchlist.reports)), "")
        return f"evalcard watch --accept {shlex.quote(newest)} --by NAME"

    @property
    def next_run(self) -> datetime | None:
        registry, latest = self.watchlist.registry, self.watchlist.latest
        # `watch` skips an example, so no run of it is ever due.
        if not (registry and latest) or registry.example:
            return None
        return latest.at + timedelta(hours=registry.cadence_hours)

    @property
    def stale_after(self) -> datetime | None:
        registry, due = self.watchlist.registry, self.next_run
        return due + timedelta(hours=registry.grace_hours) if registry and due else None


def governance(promotion: Promotion) -> Governance:
    registry = promotion.watchlist.registry
    records = judge_decisions(promotion, read_decisions(promotion.config))
    candidates, chosen = (registry.candidates, registry.suite) if registry else ([], None)
    stages = {
        name: each for name, each in promotion.config.stages.items() if not chosen or each.covers(chosen)
    }
    suites = [
        each
        for name, each in promotion.suites.items()
        if chosen in (None, name) and promotion.stages_of(each)
    ]

    def standing(candidate: str) -> Progress:
        taken = [each.name for each in suites if candidate in each.by_candidate]
        own = [name for name, stage in stages.items() if not taken or any(map(stage.covers, taken))]
        return Progress(promotion, candidate, chosen, own, records)

    names = [each.name for each in candidates] + [each.decision.candidate for each in records]
    names += [each.baseline for each in stages.values() if each.baseline]
    standings = {name: standing(name) for name in names}
    return Governance(
        promotion.watchlist, promotion.queues, candidates, standings, [each.name for each in suites]
    )
