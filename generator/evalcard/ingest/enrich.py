"""Complete a stored run from another reading of it."""

from collections import Counter

from evalcard.ingest.clean import TEXT_FIELDS, rows_of, withhold_text
from evalcard.ingest.merge import disputed, fill, fineness, joined_header, with_summary
from evalcard.model.run import Run


def finer_of(held: Run, run: Run) -> Run | None:
    """Of two readings of unlike detail, the finer, with the metrics of both; None if they disagree about one."""
    coarser, finer = sorted((held, run), key=fineness)
    if coarser.is_history_line or finer.is_history_line or not coarser.metrics:
        return finer
    return None if disputed(held, run) else with_summary(finer, coarser)


def enriched(held: Run, run: Run, *, may_grow: bool) -> Run | None:
    """Merge what only `run` has into a copy of `held`, or return None if they disagree.

    New scenarios need `may_grow`.
    """
    if (held.totals, held.complete) != (run.totals, run.complete) or disputed(held, run):
        return None
    old, new = (Counter(row["scenario"] for row in each.rows) for each in (held, run))
    if any(old[name] != new[name] for name in old & new) or (old != new and not (may_grow and old and new)):
        return None
    fuller = held.model_copy(deep=True)
    # A stored run with no text at all may have had it taken back on purpose.
    if old & new and not any(row.get(key) for row in rows_of(held) for key in TEXT_FIELDS):
        withhold_text(run := run.model_copy(deep=True), "notes")
    # A shard's trials may be unnumbered; the sort is stable, so they pair up in order.
    own, offered = (
        sorted(rows_of(each), key=lambda row: (row["scenario"], row.get("trial") or 0))
        for each in (fuller, run)
    )
    pairs = zip(
        (row for row in own if row["scenario"] in new),
        (row for row in offered if row["scenario"] in old),
        strict=True,
    )
    if any(fill(kept, other) for kept, other in pairs):
        return None
    rows_of(fuller).extend(row for row in offered if row["scenario"] not in old)
    if new and not old & new:
        return joined_header([fuller, run])
    # The commit and the link stay: they are those of the job that ran it, not of the one that adds it again.
    fuller.params, fuller.model = run.params | held.params, held.model or run.model
    fuller.metrics = {**run.metrics, **held.metrics, **run.known_metrics}
    if new.keys() >= old.keys():
        fuller.usage = (held.usage or run.usage) if old == new else run.usage
    return fuller
