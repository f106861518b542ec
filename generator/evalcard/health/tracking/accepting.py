"""A pull request's note describes its fall, because the main branch runs on unchanged until the merge."""

from math import sqrt

import numpy as np

from evalcard.health.findings import Finding
from evalcard.health.tracking.signal import Tonight
from evalcard.history.records import RunSummary
from evalcard.model.notes import Note
from evalcard.stats.falls.limits import OPENS
from evalcard.stats.falls.window import mean_of, variance_of


def describes(note: Note, finding: Finding, tonight: Tonight, first_bad: int, run: RunSummary) -> bool:
    """Whether a group's fall that was just confirmed is the one that the note was printed for."""
    signal = tonight.signal
    if not note.awaits(finding.start.latest.run_at) or signal.name not in note.levels:
        return False
    if note.scenarios and finding.lies_within(note.scenarios):
        return True
    has_same_change = note.params and note.params.items() <= run.params.items()
    if note.scenarios and not (finding.is_broad or has_same_change):
        return False
    before = tonight.window.baseline(first_bad)
    level, noise = (
        signal.amount(float(np.nanmean(mean_of(before)))),
        sqrt(variance_of(before).sum()) / before.shape[1],
    )
    accepted = note.levels[signal.name]
    return bool(abs(signal.figure - accepted) <= max(abs(level - accepted) / 2, OPENS * noise))
