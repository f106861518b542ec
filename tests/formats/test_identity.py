"""Inspect's numbered samples and its solvers, from night to night."""

import pytest

from evalcard.evidence.reruns.results import NoEvidenceError, Subject, read_batch
from evalcard.ingest.outcomes import Scales
from evalcard.model.config import Config
from tests.formats.test_inspect import MODEL, archive, header, sample
from tests.support import at, write

LONG = "Read this first. " * 400


def log(
    night, questions, *, solver="plain", prompt="p", ids=None, shuffled=False, size=None, folder="data/runs"
):
    """A question that ends in `!` is answered wrongly."""
    ids = ids or range(1, len(questions) + 1)
    samples = [
        sample(number, "I" if question.endswith("!") else "C", input=question.rstrip("!"))
        for number, question in zip(ids, questions, strict=True)
    ]
    dataset = {"samples": size or len(questions), "sample_ids": list(ids), "shuffled": shuffled}
    content = header(created=at(night), task_id=f"T{solver}", dataset=dataset)
    plan = {"steps": [{"solver": solver, "params": {"template": prompt}}]}
    return write(f"{folder}/{night}.json", content | {"plan": plan, "samples": samples})


@pytest.fixture
def names(read):
    """Of each run, the scenario of each question."""

    def call():
        runs = sorted(read(config='publish = "text"'), key=lambda run: run.at)
        return [{trial["input"]: trial["scenario"] for trial in run.trials} for run in runs]

    return call


@pytest.mark.parametrize("shuffled", [True, False], ids=["by Inspect", "by the task"])
def test_shuffled_questions_keep_their_names(names, shuffled):
    log(1, "abc")
    log(2, "cab", shuffled=shuffled)
    log(3, "abc")
    assert names() == [{"a": "1", "b": "2", "c": "3"}] * 3


def test_an_inserted_question_moves_no_other_and_is_not_published(names):
    log(1, "ab")
    log(2, ["a", "private", "b"])
    log(3, ["a", "private", "b", "c"])
    _, second, third = names()
    assert (second["a"], second["b"], third["c"]) == ("1", "2", "4")
    assert second["private"] == third["private"]
    assert second["private"].startswith("sample #")


def test_a_reworded_question_keeps_its_place_but_one_drawn_at_random_does_not(names):
    log(1, "ab")
    log(2, "ax")
    log(3, "yz", shuffled=True, size=9)
    _, reworded, drawn = names()
    assert reworded["x"] == "2"
    assert {"1", "2"}.isdisjoint(drawn.values())


@pytest.mark.parametrize("ids", [["x", "y"], [101, 102]])
def test_real_ids_decide(names, ids):
    log(1, "ab", ids=ids)
    log(2, "ba", ids=ids, shuffled=True)
    assert names()[1] == {"b": str(ids[0]), "a": str(ids[1])}


def test_real_ids_that_count_from_one_last_through_a_shuffle_and_an_edit(names):
    log(1, "abc")
    log(2, "cxb", ids=[3, 1, 2], shuffled=True)
    assert names()[1] == {"c": "3", "x": "1", "b": "2"}


def test_questions_that_differ_only_beyond_their_summaries_are_told_apart(names):
    log(1, [LONG + "a", LONG + "b"])
    samples = [sample(1, input=LONG + "b"), sample(2, input=LONG + "a")]
    summaries = [each | {"input": LONG[:5120] + "...\n(content truncated)"} for each in samples]
    dataset = {"samples": 2, "shuffled": True}
    write("data/runs/2.eval", archive(*samples, summaries=summaries, created=at(2), dataset=dataset))
    first, second = names()
    assert first == second


def test_one_of_several_equal_inputs_keeps_its_number_when_it_runs_alone(names):
    log(1, "aaa")
    log(2, "a", ids=[2], size=3)
    log(3, "a", ids=[3], size=3)
    assert names()[1:] == [{"a": "2"}, {"a": "3"}]


def test_a_shuffled_pull_request_with_the_same_answers_passes(evalcard):
    questions = [f"q{number}{'!' * (number < 20)}" for number in range(40)]
    for night in range(1, 9):
        assert evalcard("add", log(night, questions, folder="logs"), "--no-text").status == 0
    for proposed, status in ((questions[::-1], 0), ([f"q{number}!" for number in range(40)][::-1], 2)):
        path = log(9, proposed, shuffled=True, folder="pr")
        assert evalcard("gate", path, "--against", "data/runs", "--no-regression").status == status


def candidates(runs):
    return [run.candidate.removeprefix(MODEL) for run in sorted(runs, key=lambda run: run.at)]


def test_a_second_solver_is_another_candidate_whichever_runs_first(evalcard, read, site):
    log(1, "ab")
    evalcard("build")
    before = site.raw("history.jsonl")
    log(2, "ab", solver="notes")
    log(2.001, "ab", prompt="edited")
    evalcard("build")
    assert candidates(read()) == ["", " (notes)", ""]
    assert site.raw("history.jsonl").startswith(before)


def test_a_solver_that_replaces_another_is_held_against_it(query):
    questions = [f"q{number}" for number in range(30)]
    for night in range(1, 13):
        is_new = night > 9
        log(night, [each + "!" * is_new for each in questions], solver="notes" if is_new else "plain")
    assert query("select state from health where candidate like '%notes%'") == [{"state": "regressed"}]


def test_a_configured_candidate_keeps_its_name_when_its_solver_is_replaced(read):
    log(1, "ab")
    log(2, "ab", solver="notes")
    log(2.001, "ab", solver="tools")
    assert candidates(read(config=f'[suites.t]\ncandidate = "{MODEL}"')) == ["", "", " (tools)"]


def test_a_pull_request_is_held_against_its_own_solver(evalcard):
    questions = [f"q{number}" for number in range(30)]
    wrong = [each + "!" for each in questions]
    for night in range(1, 9):
        log(night, questions)
        log(night + 0.001, wrong, solver="notes")
    path = log(9, wrong, solver="notes", folder="pr")
    assert evalcard("gate", path, "--against", "data/runs", "--no-regression").status == 0


def test_archived_lines_keep_each_solver_s_name(evalcard, read, site):
    old = [log(1, "ab"), log(1.001, "ab", solver="notes")]
    log(2, "ab", solver="notes")
    log(2.001, "ab")
    evalcard("build")
    write("data/runs/archive.jsonl", site.raw("history.jsonl"))
    for path in old:
        path.unlink()
    log(3, "ab", solver="notes")
    log(3.001, "ab")
    assert candidates(read()) == ["", " (notes)", " (notes)", "", " (notes)", ""]


def test_a_rerun_is_evidence_about_its_own_solver_only(project):
    log(9, "a", solver="notes", folder="out")

    def rerun(candidate, other):
        subject = Subject(suite="t", candidate=candidate, other_candidates=[other])
        return read_batch(project / "out", subject, ["1"], Config.load(), lambda: Scales(Config.load()), None)

    assert rerun(f"{MODEL} (notes)", MODEL).answered("1") == 1
    with pytest.raises(NoEvidenceError, match=r"not .* \(tools\), the candidate"):
        rerun(f"{MODEL} (tools)", MODEL)
