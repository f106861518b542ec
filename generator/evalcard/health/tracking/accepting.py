"""Match a pull request's note to the fall that it describes, which main shows only after the merge."""

from math import sqrt

import numpy as np

from evalcard.health.findings import Finding
from evalcard.health.tracking.signal import Tonight
from evalcard.history.records import RunSummary
from evalcard.model.notes import Note
from evalcard.stats.falls.limits import WILD
from evalcard.stats.falls.window import mean_of, variance_of


def describes(note: Note, finding: Finding, tonight: Tonight, first_bad: int, run: RunSummary) -> bool:
    """Whether a group's fall that was just confirmed is the one that the note was printed for."""
    signal = tonight.signal
    if signal.name not in note.levels:
        return False
    before, accepted = tonight.window.baseline(first_bad), note.levels[signal.name]
    levels = mean_of(before)
    size = abs(
        (finding.before if np.isnan(levels).all() else signal.amount(float(np.nanmean(levels)))) - accepted
    )
    # Both the pull request's run and this one are noisy.
    leeway = max(size / 2, WILD * sqrt(2 * variance_of(before).sum()) / before.shape[1])
    if abs(signal.figure - accepted) > leeway:
        return False
    has_same_change = bool(note.params) and note.params.items() <= run.params.items()
    return has_same_change or finding.is_broad or not note.scenarios or finding.lies_within(note.scenarios)
