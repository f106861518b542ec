"""The limits of the tests and of the tracker, each with its reason. docs/statistics.md explains the method.

A night is one run. Noise is the standard deviation of one night's figure while nothing changes.
"""

# How much of the past counts.
BASELINE = 28
"""Nights that a group is compared with: four of each weekday, and recent enough to describe today's system."""
MEMORY = 70
"""Values kept of each scenario. One scenario's record needs more nights than a group's to be trusted."""
SETTLED_AFTER = 7
"""The earlier nights that it takes to estimate a suite's drift."""
SHORTEST_RECORD = 3
"""The fewest values that show what is usual for a scenario."""
STEADY = 0.85
"""A scenario that passes this share of its trials nearly always passes. Its misses say the most."""

# Significance.
BUDGET = 0.01
"""The chance of a false alert that a night's group tests share. Its tests of single scenarios get as much again."""
SPANS = {1: 0.6, 2: 0.1, 3: 0.1, 7: 0.1, 14: 0.1}
"""How many of the latest nights are tested together, and that test's share. A pull request has only one night."""
LONGEST_SPAN = max(SPANS)
SIDE_BUDGET = 0.002
"""The false-alert budget of each of errors, skips, cost and latency, and of all undirected metrics together."""
COLLAPSE = 5e-5
"""Until drift is known, only a fall this unlikely (about four standard deviations) is confirmed."""
DRIFTING = 1.3
"""A group drifts if its sum varies this many times more than its scenarios explain. Less is estimation error."""
WILD = 3
"""A night this many deviations out is an event, and is left out of the estimate of drift."""
NEAR, NEAR_WITH_DRIFT = 3, 20
"""A deep fall is watched within this many times its budget: the first without drift, and the second allowing for it."""
STREAK_BUDGET = 0.3
"""The budget for watching misses in a row, shared by all scenarios. Few can use their share."""
WORTH_WATCHING = 0.05
"""Misses that luck would give on fewer nights than this are watched, though they confirm nothing."""

# Deep enough, in units of noise.
OPENS = 2
"""A confirmed fall is at least this deep. A shallower one is lost in what readers see every night."""
STANDS = 1.5
"""A confirmed fall whose nights average less than this is withdrawn. It is under OPENS so that colours do not flicker."""
SHOWS = 1
"""An unconfirmed fall whose later nights average less than this is withdrawn."""
LASTS = 3
"""An unconfirmed fall that averages this depth for SETTLED_AFTER nights is confirmed."""
MOVED = 2.5
"""A scenario is listed as moved if it fell this far by its own noise. About 1 in 100 does so by chance."""
GLARING = 5
"""A run's own metric that falls this many smallest changes is watched even before its noise is known."""
LEAST_NOISE = 0.25
"""The floor on noise, as a share of one trial or of the smallest change, for a figure that never varied."""

# Ending and dating, in log likelihood.
PROOF = 3.3
"""A recovery needs this log-likelihood ratio, plus the log of the number of bad nights, for multiple testing."""
PLAUSIBLE = 3
"""A first bad night is plausible unless another explains the results 20 times better."""
POSSIBLE = 7
"""The same, at 1,000 times, for a scenario inside a broad fall, which is the likeliest cause of its break."""
EARLIER_BY = 1
"""An earlier date must be better by this, so that noise just before a fall does not date it."""
SPREAD = 2
"""One cause can take this many more nights to show in every scenario."""
STILL_DOWN = 1 / 3
"""Tonight must be this share as deep as a span of nights, so that a fall which is over raises no alarm."""

# Parts of a suite.
SMALLEST_SLICE = 3
"""A label needs this many scenarios to be tested as a group."""
APART = 2.5
"""A label is named if it fell this many times as far as the rest, and by as many standard errors more."""
COLLAPSED = 0.2
"""One scenario's score must fall this share of the range to be suspected. Judges often move by less."""
COLLAPSED_BY = 3.1
"""And by this many deviations, which noise does once in 1,000 scores."""

# Rises.
RISE_RARER = 20
"""A rise must be this much less likely than a fall, since a lucky baseline would cause false alerts."""
RISEN = 6
"""A rise becomes the baseline once its depth times the root of its nights, two or more, reaches this."""

# Coverage, cost and latency.
MANY_LOST = 0.1
"""Dropping more than this share of a suite at once is a loss of coverage."""
WORN = 0.25
"""So is dropping this share a few at a time, within BASELINE nights."""
UNMEASURED = 0.75
"""A score is no longer recorded if this share of its scenarios lack it. Judges often fail on fewer."""
OVERDUE = 1.5
"""A scenario is missed once it is away this many times its usual absence, which allows for weekly full runs."""
PATIENCE = 3
"""Errors, and what partial runs lack, must last this many nights to be confirmed. Such a run is not green anyway."""
SPENDING_RISE = 0.25
"""The smallest rise in cost or latency that matters, as a share of the level."""
LATENCY_PATIENCE = 2
"""A few slow answers on one night are common, so p95 latency must stay up this long."""
ALIKE = 2
"""A run's own figures are not compared with those of a run this many times its size, such as a weekly full run."""
STAYS = 2 / 3
"""An accepted fall lies in the scenarios that moved if they keep this share of it, and otherwise in all."""

# Reruns.
RERUN_COVERS = 0.8
"""Reruns test a group only if they cover this share of it. The failures alone are a biased sample."""
USUAL_RERUNS, MOST_RERUNS = 4, 12
"""Four misses confirm a break after a clean month. A short record needs more."""
