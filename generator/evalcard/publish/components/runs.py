"""How a run is described, wherever it appears."""

from collections.abc import Sequence
from itertools import chain

from evalcard.health import wording as finding_words
from evalcard.health.run_checks import status_failures
from evalcard.health.state import Health
from evalcard.history.measures import of_run
from evalcard.history.records import RunSummary
from evalcard.history.spending import known_cost
from evalcard.publish.components import cells, wording
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Figure,
    Link,
    Section,
    Table,
    Text,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.publish.components.findings import change_cell
from evalcard.publish.components.measures import leading, stated
from evalcard.publish.components.states import run_pill
from evalcard.publish.site.addresses import web_address
from evalcard.support import formatting as show

_MOST_FIGURES = 4
_ESTIMATES = {"estimated": "estimated", "list price": "estimated at list price"}


def headline(run: RunSummary, verb: str = "pass") -> str:
    if not (run.scored or run.is_outage):
        return finding_words.result(run).removesuffix(".")
    if run.rate is None:
        return "No result: the run hit an outage" if run.attempts_errored else "No result: nothing was scored"
    verb = "passes" if verb == "pass" and run.scored == 1 else verb
    count = f"{run.passed:,} of {show.plural(run.scored, 'scenario')} {verb}"
    return f"Partial run: {count}" if run.status == "partial" else count


def main_score(context: SuiteContext, run: RunSummary, health: Health | None = None) -> str | None:
    """State the leading measure of a run that has no pass rule."""
    if not (measures := leading(context.suite, run, health)):
        return None
    return "Partial run: " * (run.status == "partial") + stated(
        measures[0], of_run(context.suite, run)[measures[0]]
    )


def gate_summary(context: SuiteContext, run: RunSummary) -> Text:
    """Say whether the run met the gate. It is plain text, because only a state has a colour."""
    if run.void_reason:
        return [f" This run is left out of every baseline: {run.void_reason}"]
    if not run.evidence:
        return [" This run is a probe: it only tests the harness, and is left out of every baseline."]
    if not context.suite.gate_applies(run):
        return [" No gate applies to these scenarios."] if run.scored else []
    if run.status == "pass":
        bar = show.threshold(run.bar(context.settings.fail_under))
        counted = f", which counts {run.gated_scored:,} of them"
        met = "It passed the gate" if run.status_is_recorded else f"It meets the {bar} gate"
        return [f" {met}{counted * (0 < run.gated_scored < run.scored)}."]
    reasons = (
        _must_pass_reason(context, run, str(failure.observed))
        if failure.name == "must_pass"
        else [f" {failure.message}"]
        for failure in status_failures(run, context.settings)
    )
    return list(chain.from_iterable(reasons))


def _must_pass_reason(context: SuiteContext, run: RunSummary, pattern: str) -> Text:
    if misses := context.suite.must_pass_misses(run, pattern):
        return [" ", *context.names(misses), " must pass and did not."]
    return [f" “{pattern}” must pass, but the run holds no such scenario."]


def cost_text(run: RunSummary) -> str:
    return qualified_cost(run, known_cost(run))


def qualified_cost(run: RunSummary, usd: float | None) -> str:
    """Format a figure derived from the run's cost, with that cost's ≥ or ≈."""
    prefix = "≥ " if run.cost_is_partial else "≈ " if run.cost_basis in _ESTIMATES else ""
    return show.UNKNOWN if usd is None else prefix + show.money(usd)


def cost_note(run: RunSummary, *, with_tokens: bool = True) -> str:
    notes = [_ESTIMATES[run.cost_basis]] if run.cost_basis in _ESTIMATES else []
    if run.cost_is_partial:
        covered = (
            f"{run.trials_costed:,} of {run.trials:,}" if run.trials_costed and run.trials else "only some"
        )
        notes.append(f"covers {covered} trials")
    if run.cost_usd is None and run.input_tokens is not None:
        notes.append("no price set")
    if with_tokens and (run.input_tokens is not None or run.output_tokens is not None):
        notes.append(f"tokens {show.tokens(run.input_tokens)} in, {show.tokens(run.output_tokens)} out")
    return " · ".join(notes) or ("not recorded" if run.cost_usd is None else "as reported")


def latency_note(context: SuiteContext, run: RunSummary) -> str:
    if run.p95_ms is None:
        return "not recorded"
    if run.is_outage:
        return "of trials that errored"
    if budget := context.settings.latency_budget_ms:
        return f"{'over' if run.p95_ms > budget else 'within'} the {show.duration(budget)} budget"
    return f"median {show.duration(run.p50_ms)}"


def figures(context: SuiteContext, run: RunSummary, health: Health | None = None) -> list[Figure]:
    """The run's headline figures, up to four. With `health`, each links to that track's page about it."""

    def link(name: str) -> str | None:
        return context.track_file(health, name) if health else None

    found, partial = [], " · of a partial run" * (run.status == "partial")
    if run.rate is not None:
        left_out = (("errored", run.errored), ("skipped", run.skipped))
        notes = [f"{run.passed:,} of {show.plural(run.scored, 'scenario')}"]
        notes += [] if health else [f"95% interval {wording.interval(run.interval)}"]
        notes += (f"{count:,} {word}" for word, count in left_out if count)
        found.append(
            Figure("Pass rate", show.percent(run.pass_rate), " · ".join(notes), link("history.html"))
        )
    spending = []
    if cost_text(run) != show.UNKNOWN:
        note = cost_note(run, with_tokens=not health) + partial
        spending.append(Figure("Run cost", cost_text(run), note, link("cost.html")))
    if run.p95_ms is not None and not run.is_outage:
        note = "95% are faster than this"
        note += f" · {latency_note(context, run)}" * bool(context.settings.latency_budget_ms or not health)
        note += partial
        spending.append(Figure("Slowest answers", show.duration(run.p95_ms), note, link("cost.html")))
    means, before = (of_run(context.suite, each) for each in (run, context.suite.previous(run)))
    for each in leading(context.suite, run, health)[: max(1, _MOST_FIGURES - len(found) - len(spending))]:
        mean, scenarios, _ = means[each]
        notes = [f"mean of {show.plural(scenarios, 'scenario')}"] * bool(scenarios)
        notes += ["of the whole run"] * (each.is_own and bool(run.size))
        if each in before and not (health and scenarios):
            notes.append(f"{show.number(before[each].mean)} the run before")
        note = (" · ".join(notes) or "as recorded") + partial
        found.append(Figure(show.shorten(each.name, 40), show.number(mean), note, link("history.html")))
    results = context.suite.results[run.run_id].values()
    if any(result.confidence is not None for result in results):
        wrong = f"{sum(result.is_confidently_wrong for result in results):,}"
        spending.append(
            Figure("Confidently wrong", wrong, "missed while 70% sure or more", link("calibration.html"))
        )
    return [*found, *spending][:_MOST_FIGURES]


def trials_each(context: SuiteContext, run: RunSummary) -> str:
    results = context.suite.results[run.run_id].values()
    counts = {result.trials_scored for result in results if result.trials_scored}
    if not counts:
        return "totals only" if run.grain == "totals" else ""
    most = show.plural(max(counts), "trial")
    return f"{most if len(counts) == 1 else f'up to {most}'} per scenario"


def run_cell(context: SuiteContext, run: RunSummary, note: str | None = None) -> Cell:
    return Cell(*context.run_links[run.run_id], note=note, sort=run.run_id)


def runs_table(context: SuiteContext, runs: Sequence[RunSummary]) -> Table:
    """Tabulate runs, newest first."""
    answered = next((run for run in reversed(runs) if not run.is_outage), None)
    # A run with no scenarios has room for more.
    measures = leading(context.suite, answered, None)[: 1 if answered.size else 3] if answered else []
    is_mixed = len({run.candidate for run in runs}) > 1
    words = Column("Candidate"), Column("State", "status"), Column("Change", "status")
    means_titles = (show.shorten(each.name, 30) for each in measures)
    columns: Columns = ["Run (UTC)", *words, "Passed", "Rate", *means_titles, "Cost", "Slowest 5%"]

    def row(run: RunSummary) -> list[Cell]:
        means = of_run(context.suite, run)
        return [
            run_cell(context, run),
            Cell(run.candidate * is_mixed),
            Cell(pill=run_pill(context.health, run)),
            change_cell(context, run),
            Cell(f"{run.passed:,}/{run.scored:,}" if run.rate is not None else show.UNKNOWN, sort=run.rate),
            Cell(show.percent(run.rate)),
            *(cells.number(means[each].mean if each in means else None) for each in measures),
            Cell(cost_text(run)),
            cells.duration(None if run.is_outage else run.p95_ms),
        ]

    return tabulate(columns, map(row, reversed(runs)), stacks=True)


def provenance(context: SuiteContext, run: RunSummary) -> Section:
    facts: list[tuple[str, Text]] = [
        ("Time", [f"{show.day_and_time(run.run_at)} UTC"]),
        ("Candidate", [run.candidate]),
    ]
    if run.model and run.model != run.candidate:
        facts.append(("Model", [run.model]))
    facts.append(("Commit", [context.commit(run.commit) if run.commit else "not recorded"]))
    job = web_address(run.url)
    facts.append(
        ("CI job", [Link(show.shorten(job.partition("://")[2], 70), job) if job else "not recorded"])
    )
    command = context.reproduce(run)
    return Section(title="Where this result came from", anchor="provenance", facts=facts, command=command)
