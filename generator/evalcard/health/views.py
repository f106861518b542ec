"""The public views, for `query`, `export` and a team's own pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime

from evalcard.health import wording
from evalcard.health.findings import Finding
from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.health.sensitivity import sensitivity
from evalcard.health.state import Health
from evalcard.history.records import RunSummary
from evalcard.stats.rates import Count, reliability
from evalcard.warehouse.database import Warehouse
from evalcard.warehouse.staging import Row

_NEWS = ("verdict", "state", "regressed", "improved", "summary", "changed")


def add_views(warehouse: Warehouse, project: ProjectHealth, sql: str = "") -> None:
    """Add the views that `sql` mentions, or all of them if it selects from none, as `show tables` does."""
    is_selective = VIEWS.keys() & re.findall(r"\b(?:from|join)\s+(\w+)", sql.lower())
    words = re.findall(r"\w+", sql.lower())
    for name, rows in VIEWS.items():
        if name in words or not is_selective:
            warehouse.add_view(name, rows and rows(warehouse, project))


def _tracks(project: ProjectHealth) -> Iterator[tuple[Row, Health]]:
    for suite in project.suites:
        for candidate, health in suite.tracks.items():
            yield {"suite": suite.suite.name, "candidate": candidate}, health


def _verdicts(_: Warehouse, project: ProjectHealth) -> Iterator[Row]:
    for suite in project.suites:
        for run in suite.suite.runs:
            news = suite.news(run)._asdict()
            yield {"run_id": run.run_id} | {key: news[key] for key in _NEWS}


def _trends(_: Warehouse, project: ProjectHealth) -> Iterator[Row]:
    for key, health in _tracks(project):
        for scenario, (word, finding) in health.trends.items():
            since = finding.first_bad.run_id if finding and word in ("broken", "degraded") else None
            yield key | {"scenario": scenario, "trend": word, "since": since}


def _health(_: Warehouse, project: ProjectHealth) -> Iterator[Row]:
    for key, health in _tracks(project):
        state, summary, since = health.reading
        latest = health.track.latest
        yield key | {
            "run": latest.run,
            "run_at": _at(latest),
            "state": state,
            "since": _at(since),
            "summary": summary,
        }


def _findings(_: Warehouse, project: ProjectHealth) -> Iterator[Row]:
    for suite in project.suites:
        names = {
            each: parts[0].incident.announced_by.run
            for parts in suite.incidents
            for part in parts
            for each in part.incident.findings
        }
        for candidate, health in suite.tracks.items():
            # A successor's track goes on with its predecessor's findings, which must not be listed twice.
            for each in (each for each in health.findings if _is_own(each, health, suite)):
                yield {
                    "suite": suite.suite.name,
                    "candidate": candidate,
                    "kind": each.kind.name,
                    "subject": each.subject,
                    "confirmed": each.confirmed_by is not None,
                    "first_bad": _at(each.first_bad),
                    "last_good": _at(each.last_good),
                    "ended": None if each.ending == "accepted" else _at(each.back_on or each.closed_by),
                    "accepted": each.ending == "accepted",
                    "withdrawn": each.ending == "withdrawn",
                    "before": round(each.before, 9),
                    "after": round(each.after, 9),
                    "measure": each.measure,
                    "incident": names.get(each),
                    "summary": wording.title([each]),
                }


def _is_own(finding: Finding, health: Health, suite: SuiteHealth) -> bool:
    run = finding.confirmed_by or finding.noticed_by
    owner = suite.of(run)
    return owner is health or (run.candidate == health.track.candidate and owner not in suite.tracks.values())


def _reliability(warehouse: Warehouse, _: ProjectHealth) -> Iterator[Row]:
    counts: dict[int, Counter[Count]] = defaultdict(Counter)
    for run_id, passed, scored, scenarios in warehouse.rows("trial_counts"):
        counts[run_id][passed, scored] = scenarios
    for run_id, of_run in counts.items():
        yield from ({"run_id": run_id, **row._asdict()} for row in reliability(of_run))


def _sensitivity(_: Warehouse, project: ProjectHealth) -> Iterator[Row]:
    for key, health in _tracks(project):
        yield from (key | each._asdict() for each in sensitivity(health))


def _at(run: RunSummary | None) -> datetime | None:
    return run.run_at.replace(tzinfo=None) if run else None


VIEWS: dict[str, Callable[[Warehouse, ProjectHealth], Iterator[Row]] | None] = {
    "health": _health,
    "findings": _findings,
    "runs": _verdicts,
    "scenario_runs": None,
    "trials": None,
    "scenario_trends": _trends,
    "reliability": _reliability,
    "metrics": None,
    "params": None,
    "calibration": None,
    "costs": None,
    "latencies": None,
    "reviews": None,
    "agreement": None,
    "scenario_quality": None,
    "sensitivity": _sensitivity,
}
"""Each view, and what works out its rows if SQL alone does not."""
