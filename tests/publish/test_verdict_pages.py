"""What the site and the feed say as nights go by."""

import json
import re
import shutil

from defusedxml import ElementTree

from tests.health.nights import BROKEN, DOWN, GOOD, acknowledged, nights, note
from tests.publish.suites import absent
from tests.support import at, run, trials

ATOM = {"": "http://www.w3.org/2005/Atom"}


def entries(site):
    """Oldest first: the kind, the time and the id."""
    feed = ElementTree.fromstring(site.raw("feed.xml"))
    found = feed.findall("entry", ATOM)
    assert feed.findtext("author/name", namespaces=ATOM)
    assert all(
        each.findtext(tag, namespaces=ATOM) for each in (feed, *found) for tag in ("id", "title", "updated")
    )
    assert all(each.find("link", ATOM).get("href") for each in found)
    return sorted(
        (
            each.findtext("updated", namespaces=ATOM),
            each.find("category", ATOM).get("term"),
            each.findtext("id", namespaces=ATOM),
        )
        for each in found
    )


def test_a_break_is_announced_then_stands_through_an_outage_then_recovers(build):
    good = nights(GOOD, GOOD, GOOD, each={"version": "1"}, commit="a" * 40, model="m1")
    after = {"each": {"version": "2", "notes": ["private"]}, "commit": "b" * 40, "model": "m2"}
    config = 'repository = "https://git.test/r"\nurl = "https://site.test/x"\npublish = "numbers"\n'
    site = build(*good, *nights(BROKEN, start=4, **after), config=config)
    changed = "Changed with it: model m1 → m2; a new version of s1; commit aaaaaaaa → bbbbbbbb."
    assert not absent(site.words(), "1 scenario broke ✕ Regressed Since 4 Mar 2026.", f"Broke: s1. {changed}")
    history, news = site.raw("history.jsonl"), entries(site)

    site = build(*nights(BROKEN, DOWN, start=5, **after), config=config + acknowledged(expires="2026-03-06"))
    owned = f"1 scenario broke: s1. Since 4 Mar 2026. {changed} Acknowledged by Ada until 6 Mar 2026: Known."
    assert not absent(
        site.words(), "On 5 Mar 2026: 2 of 3 scenarios passed (67%); the gate needs 70% ✕ Failing", owned
    )

    site = build(*nights(GOOD, start=7, **after), config=config)
    assert not absent(site.words(), "✓ Healthy", "Recovered from the regression of 4 Mar 2026")
    assert site.raw("history.jsonl").startswith(history)
    verdicts = [json.loads(line)["verdict"] for line in site.raw("history.jsonl").splitlines()]
    assert [night for night, verdict in enumerate(verdicts, start=1) if verdict == "regression"] == [4]
    assert [entry[:2] for entry in entries(site)] == [
        (at(4), "regression"),
        (at(6), "outage"),
        (at(7), "recovery"),
        (at(7), "recovery"),
    ]
    assert entries(site)[:1] == news
    assert len({entry[2] for entry in entries(site)}) == 4
    assert 'href="https://site.test/x/suites/demo/incidents/' in site.raw("feed.xml")
    assert "private" not in site.raw("feed.xml")


def test_history_read_back_keeps_every_line_and_still_marks_the_break(build, project):
    site = build(*nights(GOOD, GOOD, GOOD, BROKEN), config="reference = 2026-03-01")
    history = site.raw("history.jsonl")
    shutil.rmtree(project / "data/runs")
    (project / "data/runs").mkdir()
    shutil.copy(site.folder / "history.jsonl", project / "data/runs")
    assert build().raw("history.jsonl") == history
    assert re.search(r"<td>4 Mar 2026<td>\d+%<td>Regression: 1 scenario broke", site.raw("index.html"))


def test_a_slow_decline_with_single_trials(build):
    def night(misses):
        hard = {"labels": {"level": "hard"}, "score": 0, "notes": ["tool is down"]}
        easy = {"labels": {"level": "easy"}, "score": 1}
        groups = (
            trials(f"s{n}", "f", **hard) if n < misses else trials(f"s{n}", "p", **easy) for n in range(10)
        )
        return run(*groups, night=misses + 1)

    config = "reference = 2026-03-01\n" + note(date="2026-03-03", text="New retriever.")
    site = build(*map(night, range(7)), config=config)
    assert "Healthy" not in site.words()
    assert not absent(
        site.words("suites/demo/history.html"),
        "10 shared: 0 better, 6 worse",
        "score averages 0.4, from 1 on 1 Mar 2026",
        "By level: “hard” is lowest, at 0%",
        "3 Mar 2026 New retriever.",
    )


def test_the_overview_shows_a_fall_of_the_whole_suite_until_it_comes_back(build):
    up, down = "p " * 30, "f " * 20 + "p " * 10
    standing = "✕ Regressed Since 8 Mar 2026."
    assert standing in build(*nights(*[up] * 7, down, down)).words()
    assert standing in build(*nights("e " * 30, start=10)).words()
    assert "✓ Healthy" in build(*nights(up, up, start=11)).words()
