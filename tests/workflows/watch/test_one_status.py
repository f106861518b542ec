"""Both pages, the gate, `watch` and governance.json tell one story, for every status."""

import json
from typing import NamedTuple, get_args

import pytest

from evalcard.workflows.promotion.progress import Status
from tests.support import at, run, scenarios, write

STAGES = """
[stages.smoke]
require = "pass_rate >= 50%"
[stages.shadow]
after = "smoke"
baseline = "a"
require = "hitl_preserved >= 100%"
"""


def made(stage, night, outcomes="p p", is_safe=True, candidate="b"):
    trials = scenarios(outcomes, metrics={"hitl_preserved": is_safe})
    return run(trials, candidate=candidate, night=night, stage=stage)


BOTH = [made("smoke", 2), made("shadow", 3)]


class Story(NamedTuple):
    status: str
    label: str
    passes: list[str]
    is_waiting: bool
    runs: list[dict]
    events: str = ""


STORIES = [
    Story("no-stage-passed", "No stage passed", [], False, [made("retired-stage", 2)]),
    Story("eligible", "Eligible at smoke", ["smoke"], False, BOTH[:1]),
    Story("eligible", "Eligible at shadow", ["smoke", "shadow"], False, BOTH),
    Story("blocked", "Blocked at smoke", [], False, [made("smoke", 2, "f f")]),
    Story("blocked", "Blocked at shadow", ["smoke"], False, [made("smoke", 2, is_safe=False)]),
    Story("promoted", "Promoted at shadow", ["smoke", "shadow"], False, BOTH, "decided"),
    Story("blocked", "Blocked at shadow", ["smoke"], True, [*BOTH, made(None, 4, is_safe=False)], "decided"),
    Story("blocked", "Blocked at shadow", ["smoke"], True, [*BOTH, made("shadow", 4, "p f")], "decided"),
    Story("in-review", "In review", [], True, BOTH, "changed"),
    Story("in-review", "In review", [], True, BOTH, "decided changed accepted"),
    Story("eligible", "Eligible at smoke", ["smoke"], True, [*BOTH, made("smoke", 9)], "changed"),
    Story(
        "eligible",
        "Eligible at smoke",
        ["smoke"],
        False,
        [*BOTH, made("smoke", 9)],
        "decided changed accepted",
    ),
    Story("eligible-for-prescreen", "Eligible for prescreen", [], False, BOTH, "watch-only"),
    Story("watching", "Watching", [], True, BOTH, "watch-only unread"),
    Story("in-review", "In review", [], True, BOTH, "watch-only changed"),
    Story("incumbent", "Incumbent", ["smoke"], False, BOTH, "decided baseline"),
    Story(
        "incumbent", "Incumbent", ["smoke"], True, [*BOTH, made(None, 4, is_safe=False)], "decided baseline"
    ),
    Story("incumbent", "Incumbent", ["smoke"], True, [*BOTH, made("shadow", 4, is_safe=False)], "baseline"),
]


def test_every_status_has_a_story():
    assert {each.status for each in STORIES} == set(get_args(Status))


@pytest.mark.parametrize("story", STORIES, ids=lambda each: f"{each.label} {each.events}")
def test_every_output_agrees(story, watch, registry, server, build, evalcard, project):
    events = story.events.split()
    registry(priority="watch-only" if "watch-only" in events else "replay")
    watch()
    server.reply("/b", {"v": "2.0" if "changed" in events else "1.0"}, 404 if "unread" in events else 200)
    watch()
    if "accepted" in events:
        watch.accept()
    if "decided" in events:
        topics = dict.fromkeys(
            ("approver", "cost", "latency", "security", "rollback", "integration"), "the team"
        )
        write(
            project / "data/decisions/b.yaml",
            {"candidate": "b", "stage": "shadow", "run": at(3), "date": at(3), **topics},
        )
    config = STAGES.replace('"a"', '"b"') if "baseline" in events else STAGES
    site = build(made(None, 1, "p f", candidate="a"), *story.runs, config=config)

    found = json.loads(site.raw("governance.json"))
    [standing] = found["candidates"]
    gates = {
        each: evalcard("gate", "--stage", each, "--candidate", "b", "--json").json()
        for each in ("smoke", "shadow")
    }
    assert [stage for stage, answer in gates.items() if answer["approved"]] == story.passes
    assert standing["status"] == story.status
    assert bool(found["production"]["decision"]) == (story.status == "promoted")
    if story.status != "incumbent":
        assert standing["current_gate"] == next(reversed(story.passes), None)
        if standing["next_gate"] in gates:
            assert standing["next_step"].startswith(gates[standing["next_gate"]]["failures"][0]["next_step"])

    def shown(page):
        [row] = (
            line
            for line in site.raw(page).partition("each candidate stands")[2].split("##")[0].splitlines()
            if line.startswith("| b")
        )
        return [cell.strip() for cell in row.split("|")[2:4]]

    assert shown("governance.md") == shown("suites/demo*/promotion.md")
    assert story.label in shown("governance.md")[0]
    is_healthy = "Nothing is waiting" in site.words("governance.html")
    assert (found["health"] == "ok", is_healthy, watch().status == 0) == (not story.is_waiting,) * 3
