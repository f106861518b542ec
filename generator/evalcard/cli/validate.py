"""evalcard validate"""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Paths, inputs_from
from evalcard.support.errors import EvalcardError

if TYPE_CHECKING:
    from evalcard.ingest.collect import Inputs
    from evalcard.workflows.audit.matrix import JudgedRow
    from evalcard.workflows.promotion.decisions.judging import JudgedDecision


def validate(
    paths: Paths = None,
    evidence: Annotated[
        bool,
        typer.Option("--evidence", help="Also exit with 2 if a newest run lacks what a reviewer needs."),
    ] = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Check the configuration, results, scenarios and records.

    Exits with 2 if an audit row is refused.

    Example: evalcard validate data/runs
    """
    from evalcard.history.suite import load_suites
    from evalcard.ingest.collect import Collection, collect, no_results
    from evalcard.ingest.spool import temporary_spool
    from evalcard.support.formatting import plural
    from evalcard.warehouse.database import open_warehouse
    from evalcard.warehouse.reviews import add_reviews
    from evalcard.workflows.audit.files import read_audit
    from evalcard.workflows.audit.matrix import audit
    from evalcard.workflows.promotion.assessment import Promotion
    from evalcard.workflows.promotion.decisions.files import read_decisions
    from evalcard.workflows.promotion.decisions.judging import judge_decisions
    from evalcard.workflows.watch.files import read_watchlist

    inputs = inputs_from(paths, config, at)
    decisions = read_decisions(inputs.config)
    audit_files = read_audit(inputs.config)
    watchlist = read_watchlist(inputs.config)
    # These records can be written before there is any run.
    has_records = not (inputs.paths or evidence) and any((*audit_files, watchlist.registry, watchlist.faults))
    with temporary_spool() as spool:
        is_early = has_records and not any(place.exists() for place in inputs.locations)
        collection = Collection() if is_early else collect(inputs, spool)
        collection.require_readable()
        suites = {run.header.suite for run in collection.runs}
        faults = [*_scenario_faults(inputs, suites), *(message for _, message in decisions.faults)]
        faults += [message for _, message in watchlist.faults]
        faults += [message for _, message in audit_files.unreadable]
        has_reviews, refused = any(inputs.config.settings(suite).reviews for suite in suites), []
        if has_reviews or decisions.complete or audit_files.rows:
            with open_warehouse(collection.runs, inputs.config, spool.folder) as warehouse:
                faults += map(str, add_reviews(warehouse, inputs, keep_going=True) if has_reviews else ())
                loaded = load_suites(warehouse)
                promotion = Promotion(loaded, warehouse, inputs.config)
                faults += _decision_faults(inputs, judge_decisions(promotion, decisions))
                matrix = audit(audit_files, loaded, collection, inputs.config, datetime.now(UTC))
                refused = _refused_rows(inputs, matrix)
    for row in refused:
        console.say(row)
    if faults:
        raise EvalcardError("\n".join(faults))
    if not (collection.runs or has_records):
        raise no_results(inputs)
    for suite in suites:
        inputs.config.intro(suite)
    if refused:
        console.say(f"Refused: {len(refused):,} of {plural(len(audit_files.rows), 'audit row')}.")
        raise typer.Exit(console.SAID_NO)
    runs, files = plural(len(collection.runs), "run"), plural(len(collection.formats), "file")
    console.say(f"Valid: {runs} of {plural(len(suites), 'suite')} in {files}.")
    if decisions.complete:
        console.say(
            f"{plural(len(decisions.complete), 'decision record is', 'decision records are')} complete."
        )
    if audit_files.rows:
        console.say(f"{plural(len(audit_files.rows), 'audit row')} read, none refused.")
    if watchlist.registry:
        console.say(f"The watch registry lists {plural(len(watchlist.registry.candidates), 'candidate')}.")
    if collection.redacted:
        console.say(f"{plural(collection.redacted, 'secret-shaped value')} would be redacted.")
    if evidence:
        from evalcard.workflows.acceptance.review_gaps import review_gaps

        lacking = review_gaps(inputs)
        for run, gaps in lacking.items():
            console.say(f"{'LACKING' if gaps else 'READY':7}  {run}", *(f"  {each}" for each in gaps))
        if any(lacking.values()):
            raise typer.Exit(console.SAID_NO)


def _scenario_faults(inputs: "Inputs", suites: set[str]) -> list[str]:
    from evalcard.ingest.scenarios import read_scenarios
    from evalcard.workflows.acceptance.matrix import check_matrix

    config, faults = inputs.config, []
    homes = {tuple(config.settings(suite).scenarios) for suite in {*suites, *config.suites}}
    for places in sorted(filter(None, homes)):
        try:
            found = list(read_scenarios(map(config.resolve, places), inputs.warn).values())
            if any(each.command and not each.prompt for each in found):
                check_matrix(found, ", ".join(places))
        except EvalcardError as error:
            faults.append(str(error))
    return faults


def _decision_faults(inputs: "Inputs", records: "list[JudgedDecision]") -> list[str]:
    faults = []
    for each in records:
        # Named paths may well lack the run, and a true record outlives the policy that it met.
        may_be_true = each.assessment or (inputs.paths and each.decision.stage in inputs.config.stages)
        if each.objection and may_be_true:
            inputs.warn(f"{each.file.path} promotes nothing: {each.objection}")
        elif each.objection:
            faults.append(f"{each.file.path}: {each.objection}")
    return faults


def _refused_rows(inputs: "Inputs", matrix: "list[JudgedRow]") -> list[str]:
    refused = []
    for each in matrix:
        if each.written and each.refusals:
            place = f"{each.written.file.path}, row {each.written.number}"
            place += f" ({each.combination})" if each.combination else ""
            if each.lacks_only_runs and inputs.paths:
                inputs.warn(f"{place} was not checked: it cites a run outside the paths given")
            else:
                refused.append("\n  ".join([f"REFUSED  {place}", *each.refusals]))
    return refused
