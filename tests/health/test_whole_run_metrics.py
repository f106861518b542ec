"""A metric of the whole run is judged like any other."""

import shutil
from textwrap import dedent

import pytest

from tests.health.nights import acknowledged, note
from tests.support import at, figures, run, scenarios, write

HIGHER = 'metrics.f1.better = "higher"\n'
STEADY = [0.9, 0.91, 0.89, 0.9, 0.905, 0.895, 0.9, 0.91, 0.89, 0.9]


def series(values, start=1, **fields):
    """None leaves the F1 out."""
    return [
        figures(night, metrics={"size": 50, "f1": value}, **fields)
        for night, value in enumerate(values, start)
    ]


@pytest.fixture
def states(query):
    """Of the runs after the steady ones."""

    def call(*runs, config=HIGHER, after=10):
        return " ".join(
            each["state"] for each in query("select state from runs", *runs, config=config)[after:]
        )

    return call


@pytest.mark.parametrize(
    ("later", "config", "expected"),
    [
        ([0.885, 0.9], HIGHER, "healthy healthy"),
        ([0.7, 0.7, 0.9], HIGHER, "regressed regressed healthy"),
        ([0.99], HIGHER, "healthy"),
        ([0.99], 'metrics.f1.better = "lower"', "regressed"),
        ([0.7], HIGHER + "metrics.f1.smallest_change = 0.3", "healthy"),
        ([0.7, 0.7, 0.9], "", "watch watch healthy"),
        ([0.99], "", "watch"),
        (
            [0.7, 0.7, 0.7, 0.7, 0.3],
            HIGHER + note(accept=at(12)),
            "regressed healthy healthy healthy regressed",
        ),
        ([0.7], HIGHER + acknowledged("*"), "watch"),
        ([None, 0.9, 0.9], HIGHER, "regressed healthy healthy"),
        ([None, None], HIGHER + note(accept=at(11)), "healthy healthy"),
        ([None], "", "healthy"),
        ([0.7, *[None] * 40, 0.7], HIGHER, " ".join(["regressed"] * 42)),
        ([0.7, *[None] * 20], "", " ".join(["watch"] * 21)),
    ],
)
def test_states(states, evalcard, later, config, expected):
    assert states(*series([*STEADY, *later]), config=config) == expected
    assert evalcard("gate").stderr == ""


@pytest.mark.parametrize("earlier", [[0.9], [0.9, 0.88], [0.9, 0.85, 0.95]])
@pytest.mark.parametrize("config", [HIGHER, ""])
def test_a_collapse_in_the_first_runs_is_not_green(states, evalcard, earlier, config):
    assert states(*series([*earlier, 0.4]), config=config, after=len(earlier)) == "watch"
    assert evalcard("gate").status == (2 if config else 0)
    assert states(*series([0.4] * 3, start=len(earlier) + 2), config=config).count("healthy") == 0


def test_a_first_run_passes_the_gate_but_cannot_rule_out_a_regression(evalcard, given):
    given(*series([0.9]), config=HIGHER)
    assert [evalcard("gate", *flags).status for flags in ((), ("--no-regression",))] == [0, 2]
    given(*series([0.88], start=2))
    assert evalcard("gate", "--no-regression").status == 0


def test_every_output_tells_the_fall_and_its_cause(build, evalcard):
    runs = [*series(STEADY, params={"prompt": "v1"}), *series([0.7], start=11, params={"prompt": "v2"})]
    site = build(*runs, config=HIGHER)
    pages = site.words(), site.words("suites/demo/incidents/*/*.html"), site.raw("feed.xml")
    for text in (*pages, evalcard("diff").stdout):
        assert "f1 fell from 0.9 to 0.7" in text
        assert "v1 → v2" in text
    assert '"message": "f1 0.7, regressed", "color": "red"' in site.raw("badge.json")
    assert "regression: f1 fell from 0.9 to 0.7." in evalcard("gate").stdout


@pytest.mark.parametrize("f1", [0.7, None])
def test_a_pull_requests_note_accepts_its_fall(evalcard, given, states, f1):
    given(*series(STEADY), config=HIGHER)
    # It overwrites main's last file, time and all.
    write("new/run.json", series([f1], start=10 if f1 else 11))
    blocked = evalcard("gate", "new", "--against", "data/runs")
    assert blocked.status == 2
    config = HIGHER + dedent(blocked.stdout.partition("evalcard.toml:")[2]).replace(at(10), at(9))
    given(config=config)
    assert evalcard("gate", "new", "--against", "data/runs").status == 0
    assert states(*series([0.9, f1, f1], start=11), config=config) == "healthy healthy healthy"


def test_the_trials_mean_does_not_stand_in_for_the_runs_own_figure(query):
    def night(number, own):
        return run(scenarios("p p p p", metrics={"f1": 0.9}), night=number, metrics={"f1": own})

    runs = (night(number, own) for number, own in enumerate([*STEADY, 0.5, None, None], 1))
    assert query("select summary from findings where ended is null", *runs, config=HIGHER) == [
        {"summary": "f1 fell from 0.9 to 0.5"},
        {"summary": "f1 is no longer recorded"},
    ]


def test_a_summary_without_its_usual_trials_is_never_green(states):
    whole = [run(scenarios("p p p p"), night=n, metrics={"f1": f1}) for n, f1 in enumerate(STEADY, 1)]
    found = states(*whole, *series(STEADY, start=11))
    assert found == " ".join(["incomplete"] * 2 + ["regressed"] * 8)


def test_a_successor_is_held_against_its_predecessor(states):
    found = states(*series(STEADY), *series([0.7] * 3, start=11, candidate="b"))
    assert found == "watch regressed regressed"


def test_archived_figures_stay_the_baseline_and_archived_means_are_not_missed(
    build, evalcard, query, project
):
    def nights(numbers):
        return [run(scenarios("p f p", metrics={"f1": 0.5}), night=n, suite="trials") for n in numbers]

    site = build(*series([*STEADY, 0.7]), *nights(range(1, 12)), config="fail_under = 0\n" + HIGHER)
    shutil.rmtree(project / "data")
    write("data/runs/archive.jsonl", site.raw("history.jsonl"))
    health, config = "select state, summary from health", "fail_under = 0\n" + HIGHER
    assert query(health, *series([0.7], start=12), *nights([12]), config=config) == [
        {"state": "regressed", "summary": "f1 fell from 0.9 to 0.7"},
        {"state": "healthy", "summary": "Nothing is known to be wrong"},
    ]
    assert query(health, *series([0.9, 0.9], start=13))[0]["state"] == "healthy"
