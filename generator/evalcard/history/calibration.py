"""Stated confidence against what happened."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from evalcard.history.records import RunSummary
from evalcard.history.track import Track
from evalcard.stats import calibration as statistics
from evalcard.stats.calibration import Claim
from evalcard.stats.rates import Interval, effective_size, wilson
from evalcard.warehouse.database import Warehouse

WINDOW = 7

_CUT_OFFS = (0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Group(NamedTuple):
    """The pass rate of some trials. The interval allows for correlation between trials of one scenario."""

    confidence: float
    trials: int
    rate: float
    interval: Interval


@dataclass(frozen=True)
class Calibration:
    runs: list[RunSummary]
    scores: statistics.Calibration
    scenarios: int
    passed: float
    """The pass rate, with every scenario weighing the same, as in `scores`."""
    bands: list[Group]
    """Trials whose confidence rounds to the same tenth."""
    accepted: list[Group]
    """Trials at or above each cut-off; the first holds them all."""
    is_approximate: bool
    """Some confidences are medians from tallies."""


def calibration(warehouse: Warehouse, track: Track, stating: Container[int]) -> Calibration | None:
    """Measure calibration over the candidate's last runs that state a confidence, whose ids are in `stating`."""
    runs = [run for run in track.runs if run.candidate == track.candidate and run.run_id in stating][-WINDOW:]
    rows = warehouse.rows("confidence_claims", runs=[run.run_id for run in runs]) if runs else []
    claims = list(map(Claim._make, rows))
    if not claims:
        return None
    bands: dict[int, list[Claim]] = defaultdict(list)
    for claim in claims:
        bands[int(claim.confidence * 10 + 0.5)].append(claim)
    above = {cut_off: [claim for claim in claims if claim.confidence >= cut_off] for cut_off in _CUT_OFFS}
    counts = statistics.counts_by_scenario(claims).values()
    return Calibration(
        runs=runs,
        scores=statistics.calibrate(claims),
        scenarios=len(counts),
        passed=fmean(passed / scored for passed, scored in counts),
        bands=[_group(_mean_confidence(band), band) for _, band in sorted(bands.items())],
        accepted=[_group(cut_off, kept) for cut_off, kept in above.items() if kept],
        is_approximate=any(run.grain == "tallies" for run in runs),
    )


def _group(confidence: float, claims: Sequence[Claim]) -> Group:
    counts = list(statistics.counts_by_scenario(claims).values())
    passed, trials = map(sum, zip(*counts, strict=True))
    return Group(confidence, trials, passed / trials, wilson(passed / trials, effective_size(counts)))


def _mean_confidence(claims: Sequence[Claim]) -> float:
    return sum(claim.confidence * claim.scored for claim in claims) / sum(claim.scored for claim in claims)
