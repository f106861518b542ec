"""Names that the first release redacted by mistake. Each stored spelling here is the one that it wrote."""

import json

import pytest

from evalcard.model.redaction import fingerprint
from tests.support import fake_key, run, trials, write_runs

TRUE = "reset_password:case_0001"
STORED = "reset_password:[redacted] #d57aca"


@pytest.fixture
def runs_of(project, evalcard):
    """runs_of(COLUMN, *RUNS) counts the runs under each name."""

    def call(column, *runs):
        write_runs(project / "data/runs", *runs)
        sql = f"select {column}, count(distinct run_at) from trials group by 1"
        result = evalcard("query", sql, "--format", "json")
        assert result.status == 0, result.stderr
        return dict(row.values() for row in json.loads(result.stdout))

    return call


def nights(*names):
    return [run(trials(name, "p"), night=night) for night, name in enumerate(names, start=1)]


def test_a_scenario_keeps_its_history(runs_of):
    assert runs_of("scenario", *nights(STORED, STORED, TRUE)) == {TRUE: 3}


def test_a_candidate_keeps_its_history(runs_of):
    true = "sk-learn-pipeline-GridSearchCV"
    old, new = (
        run(trials("a", "p"), candidate="[redacted] #30b31a"),
        run(trials("a", "p"), night=2, candidate=true),
    )
    assert runs_of("candidate", old, new) == {true: 2}


def test_a_stored_run_and_the_results_it_came_from_are_one_run(runs_of):
    assert runs_of("scenario", run(trials(STORED, "p")), run(trials(TRUE, "p"))) == {TRUE: 1}


def test_a_name_that_was_cut_for_its_length_keeps_its_history(runs_of):
    stored, true = (
        "Explain [redacted] to a new colleague in… #0a1b2c3d",
        "Explain sk-learn-pipeline-GridSearchCV… #0a1b2c3d",
    )
    other = "Another prompt with the same variables #0a1b2c3d"
    assert runs_of("scenario", *nights(stored, true, other)) == {true: 2, other: 1}


def test_a_true_secret_stays_out_and_its_name_stays_the_same(runs_of):
    raw = f"login {fake_key()}"
    stored = f"login [redacted] {fingerprint(raw)}"
    assert runs_of("scenario", *nights(stored, raw)) == {stored: 2}


def test_a_name_that_only_shares_the_hash_is_another_scenario(runs_of):
    stored = f"login [redacted] {fingerprint(TRUE)}"
    assert runs_of("scenario", *nights(stored, TRUE)) == {stored: 1, TRUE: 1}
