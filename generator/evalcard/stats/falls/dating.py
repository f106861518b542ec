"""When a fall began, and how uncertain that is."""

from typing import NamedTuple

import numpy as np

from evalcard.stats.exact_tests import Floats
from evalcard.stats.falls.limits import BASELINE, EARLIER_BY, PLAUSIBLE, SETTLED_AFTER
from evalcard.stats.falls.window import Indexes, Window, mean_of


class Onset(NamedTuple):
    """When a fall began, as night numbers: the likeliest, and the range that is plausible."""

    first_bad: int
    earliest: int
    latest: int
    is_slow: bool = False

    def no_earlier_than(self, night: int) -> "Onset":
        return Onset(max(self.first_bad, night), max(self.earliest, night), max(self.latest, night))


def likeliest(nights: Indexes, fits: Floats, doubt: float = PLAUSIBLE) -> Onset:
    """Choose among possible first bad nights, oldest first, by the log likelihood of each."""
    best, plausible = (nights[fits >= fits.max() - margin] for margin in (EARLIER_BY, doubt))
    return Onset(int(best[-1]), int(plausible[0]), int(plausible[-1]))


def onset_of_mean(window: Window, noise: float) -> Onset:
    """Fit a step, and a slide, to the nightly mean of the window's scenarios."""
    nights, gaps, weights = window.by_night(mean_of(window.values))
    place = np.arange(len(nights))
    ages = place - place[1:][-BASELINE:, None]

    def fits(shapes: Floats) -> Floats:
        shapes = shapes - (shapes @ weights)[:, None] / weights.sum()
        gains: Floats = np.maximum(shapes @ (weights * gaps), 0) ** 2 / (2 * (shapes**2 @ weights) * noise**2)
        return gains

    starts, steps = nights[1:][-BASELINE:], fits((ages >= 0).astype(float))
    # A slide of a few nights is a step that took a while to reach the bottom.
    slides = fits(np.maximum(ages + 1.0, 0)) * (ages[:, -1] >= SETTLED_AFTER)
    if slides.max() > steps.max() - EARLIER_BY and np.argmax(steps) < len(steps) - 2 and slides.any():
        return likeliest(starts, slides)._replace(is_slow=True)
    return likeliest(starts, steps)
