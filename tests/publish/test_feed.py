"""Which changes of the gate reach feed.xml. Incidents and outages are in test_verdict_pages.py."""

import re

from evalcard.publish.site import feed
from tests.support import run, scenarios

OVER, UNDER, DOWN = (scenarios(words) for words in ("p " * 15 + "f " * 5, "p " * 14 + "f " * 6, "e " * 20))
CONFIG = "[defaults]\nfail_under = 0.75"


def titles(build, *groups):
    site = build(*(run(group, night=night) for night, group in enumerate(groups, start=1)), config=CONFIG)
    return re.findall("<title>demo, a: (.*?)</title>", site.raw("feed.xml"))


def test_a_rate_that_hovers_at_its_threshold_is_no_news(build):
    assert titles(build, *[OVER, UNDER, UNDER, OVER] * 4) == []


def test_a_change_of_the_gate_is_news_once_it_has_held(build):
    nights = [OVER, UNDER, *[OVER, *[UNDER] * 3], OVER, UNDER, *[OVER] * 3]
    assert titles(build, *nights) == ["The gate passes again", "The gate is blocked"]


def test_a_full_feed_drops_changes_of_the_gate_first(build, monkeypatch):
    monkeypatch.setattr(feed, "_MOST_ENTRIES", 3)
    assert titles(build, UNDER, DOWN, UNDER, *[OVER] * 3, *[UNDER] * 3) == [
        "The gate is blocked",
        "The outage is over",
        "Outage: nothing passed or failed",
    ]
