"""Judge a pull request's runs against the main branch's history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from evalcard.health.baseline import choose_baseline
from evalcard.health.project import SuiteHealth, assess
from evalcard.health.state import Health
from evalcard.ingest.collect import Inputs, RunKey, collect, run_key
from evalcard.ingest.discover import Found
from evalcard.ingest.merge import disputed, fineness
from evalcard.ingest.outcomes import Scales
from evalcard.ingest.spool import Spool, SpooledRun, temporary_spool
from evalcard.model.config import Config
from evalcard.model.notes import refers_to
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import day
from evalcard.warehouse.database import open_warehouse
from evalcard.warehouse.staging import in_order


@dataclass(frozen=True)
class Proposal:
    """A new run, loaded as if it were the next one of its baseline candidate."""

    suite: SuiteHealth
    health: Health
    candidate: str
    """The name that the run gave itself, which an edit may have changed."""
    at: datetime
    baseline_reason: str | None
    """Says which candidate it is compared with, where that is not its own."""
    suites_not_run: Sequence[str] = ()
    """Suites of the main branch of which the pull request has no new run."""


@dataclass(frozen=True, kw_only=True)
class _Side(Inputs):
    """The inputs of the pull request or of the main branch, less any folder of the other's that lies inside them."""

    inner: Sequence[Path]

    @classmethod
    def of(cls, own: Inputs, other: Inputs) -> Self:
        places = [path.resolve() for path in own.locations]
        others = (path.resolve() for path in other.locations)
        return cls(
            **vars(own), inner=[path for path in others if any(place in path.parents for place in places)]
        )

    def files(self) -> list[Found]:
        return [
            found
            for found in super().files()
            if not any(map(found.path.resolve().is_relative_to, self.inner))
        ]


def proposals(
    inputs: Inputs, against: Inputs, now: datetime | None = None, baseline: str | None = None
) -> Iterator[Proposal]:
    """The newest run of each suite and candidate that `against` lacks. Use each before taking the next."""
    with temporary_spool() as spool:
        history, scales = [], Scales(inputs.config)
        # A branch's first pull request comes before any result, and so before the folder.
        if any(path.exists() for path in against.locations):
            history = _read(_Side.of(against, inputs), spool, scales)
        else:
            against.warn(f"{', '.join(map(str, against.locations))}: no such file or folder, so no baseline")
        offered = _read(replace(_Side.of(inputs, against), earlier=history), spool, scales)
        known = {run_key(run.header): run for run in history}
        fresh = in_order([run for run in offered if not _is_among(run, known)])
        newest = {(run.header.suite, run.header.candidate): run for run in fresh if not run.header.confirms}
        # Void runs are already out, and a void date must not catch a run that is only moved to it.
        notes = [note for note in inputs.config.notes if not note.void]
        config = inputs.config.model_copy(update={"notes": notes})
        retired = {note.suite for note in notes if note.retire and not note.candidate}
        not_run = sorted({run.header.suite for run in history} - {suite for suite, _ in newest} - retired)
        for suite in sorted({suite for suite, _ in newest}):
            runs = [newest[key] for key in sorted(newest) if key[0] == suite]
            past = [each for each in history if each.header.suite == suite]
            for run, chosen in zip(runs, _baselines(runs, past, baseline, config, spool), strict=True):
                reruns = [each for each in fresh if _checks(each.header, run.header)]
                for each in _proposal([run, *reruns], chosen, past, config, spool, now):
                    yield replace(each, suites_not_run=not_run)


def _read(inputs: Inputs, spool: Spool, scales: Scales) -> list[SpooledRun]:
    """Read the runs, without probes and void ones."""
    collection = collect(inputs, spool, scales=scales)
    collection.require_readable()
    return [
        run
        for run in collection.runs
        if run.header.evidence and not any(note.voids(run.header) for note in inputs.config.notes)
    ]


def _is_among(run: SpooledRun, known: dict[RunKey, SpooledRun]) -> bool:
    """Whether the main branch has this run. Results are compared too, as an overwritten file can keep its id."""
    twin = known.get(run_key(run.header))
    if twin is None or twin.header.at != run.header.at:
        return False
    if disputed(twin.header, run.header) and not (twin.header.is_history_line or run.header.is_history_line):
        return False
    if fineness(twin.header) != fineness(run.header):
        return True
    return twin.header.totals == run.header.totals and _outcomes(twin) == _outcomes(run)


def _outcomes(run: SpooledRun) -> list[str]:
    return sorted(repr((row["scenario"], row.get("outcome"), row.get("passed"))) for row in run.whole().rows)


def _checks(rerun: Run, run: Run) -> bool:
    is_own = (rerun.suite, rerun.candidate) == (run.suite, run.candidate)
    return is_own and rerun.confirms is not None and refers_to(rerun.confirms, run.key, run.at)


def _proposal(
    offered: Sequence[SpooledRun],
    baseline: tuple[str, str | None],
    history: Sequence[SpooledRun],
    config: Config,
    spool: Spool,
    now: datetime | None,
) -> Iterator[Proposal]:
    """Assess a run as the next in its baseline's history. `offered` is the run, then its reruns."""
    own, (name, reason) = offered[0].header, baseline
    times = (each.header.at + timedelta(seconds=1) for each in history if not each.header.confirms)
    # It follows the history even if it ran first, since main moves on while a pull request is open.
    at = max([own.at, *times])
    # Configured prices go by model before candidate, so this keeps a renamed candidate's own.
    is_priced = name != own.candidate and own.candidate in config.prices
    moved = {"candidate": name, "model": own.model or (own.candidate if is_priced else None)}
    updates: list[dict[str, object]] = [{"at": at, "id": own.key}]
    updates += [{"confirms": own.key}] * len(offered[1:])
    runs = [
        replace(each, header=each.header.model_copy(update=moved | update))
        for each, update in zip(offered, updates, strict=True)
    ]
    with open_warehouse([*history, *runs], config, spool.folder) as warehouse:
        [suite] = assess(warehouse, now, is_proposal=True).suites
        if name not in suite.tracks or suite.tracks[name].track.latest.run_at != at:
            raise EvalcardError(
                f"{own.suite}: a run is dated {day(at)}, years after every other; correct its time"
            )
        yield Proposal(suite, suite.tracks[name], own.candidate, own.at, reason)


def _baselines(
    offered: Sequence[SpooledRun],
    history: Sequence[SpooledRun],
    wanted: str | None,
    config: Config,
    spool: Spool,
) -> list[tuple[str, str | None]]:
    names = {run.header.candidate for run in (*offered, *history)}
    if all(run.header.confirms for run in history) or (len(names) == 1 and wanted is None):
        return [(run.header.candidate, None) for run in offered]
    with open_warehouse(history, config, spool.folder) as warehouse:
        [main] = assess(warehouse).suites
        ran = {run.header.candidate for run in offered}
        return [choose_baseline(main, run.header, wanted, ran) for run in offered]
