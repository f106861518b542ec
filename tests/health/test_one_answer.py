"""Over random histories, every output gives the state that the `health` view gives."""

import json
import random
import re

import pytest

from tests.support import run, trials

SUITES, NIGHTS, SCENARIOS = 12, 14, 12


def history(rng, suite):
    """Calm nights, with at most two mishaps that each last a while."""
    mishaps = [
        "break",
        "collapse",
        "outage",
        "errors",
        "skips",
        "shrink",
        "ungate",
        "score",
        "unfinished",
        "stop",
    ]
    spells = {
        mishap: range(start := rng.randint(3, NIGHTS), start + rng.choice([1, 3, NIGHTS]))
        for mishap in rng.sample(mishaps, rng.randint(0, 2))
    }
    repeats = rng.choice([1, 1, 4])
    for night in range(1, NIGHTS + 1):
        now = {mishap for mishap, nights in spells.items() if night in nights}
        letters = ["f" if n == 0 and rng.random() < 0.5 else "p" for n in range(SCENARIOS)]
        for mishap, letter, count in (
            ("break", "f", 3),
            ("collapse", "f", SCENARIOS),
            ("errors", "e", 2),
            ("skips", "s", 3),
            ("outage", "e", SCENARIOS),
        ):
            letters[:count] = [letter] * count if mishap in now else letters[:count]
        groups = [
            trials(
                f"s{n}",
                letter * repeats,
                score=rng.gauss(0.4 if "score" in now else 0.8, 0.03),
                gated="ungate" not in now,
            )
            for n, letter in enumerate(letters[: 2 if "shrink" in now else None])
        ]
        if "stop" not in now:
            yield run(*groups, night=night, suite=suite, complete="unfinished" not in now)


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_green_unless_it_is_healthy(seed, build, query, evalcard):
    rng = random.Random(seed)
    site = build(*(each for n in range(SUITES) for each in history(rng, f"suite{n}")))
    states = {row["suite"]: row["state"] for row in query("select suite, state from health")}
    healthy = {suite for suite, state in states.items() if state == "healthy"}
    assert healthy
    assert "regressed" in states.values()

    def green(test):
        return set(filter(test, states))

    assert green(lambda suite: "brightgreen" in site.raw(f"suites/{suite}/badge.json")) == healthy
    assert green(lambda suite: "Healthy" in site.words(f"suites/{suite}/index.html")) == healthy
    assert green(lambda suite: "Healthy" in site.raw(f"suites/{suite}/index.md")) == healthy
    assert set(re.findall(r"## (\w+)\s+State: healthy", site.raw("llms.txt"))) == healthy
    assert site.words().count("Healthy") == len(healthy)
    assert json.loads(site.raw("badge.json"))["color"] == "red"
    assert set(re.findall(r"\| 🟢 \*\*(\w+)", evalcard("diff").stdout)) == healthy
    blocked = {each["suite"] for each in evalcard("gate", "--no-regression", "--json").json()["failures"]}
    assert not blocked & healthy
    assert blocked >= green(lambda suite: states[suite] in ("regressed", "incomplete"))
