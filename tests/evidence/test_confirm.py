"""`evalcard confirm`, from the command line to what health, the gate and the site then say."""

import json
import random
import re
import shlex
import signal
import sys

import pytest

from evalcard.evidence.reruns.harness import Harness
from evalcard.evidence.reruns.results import NoEvidenceError, Subject
from evalcard.model.config import Config
from tests.evidence.reruns import Scripted
from tests.support import fake_key, run, scenarios, trials, write, write_runs

QUIET = "p " * 12
TWO_MISS = "f f " + "p " * 10


def nights(last=TWO_MISS, count=14, **fields):
    past = [run(scenarios(QUIET, cost_usd=0.25), night=night, **fields) for night in range(1, count + 1)]
    return [*past, run(scenarios(last, cost_usd=0.25), night=count + 1, **fields)]


def scored(night, changed=None, *, size=30, shift=0.0):
    rng = random.Random(night)
    values = {f"s{n}": round(0.8 + shift + rng.gauss(0, 0.05), 3) for n in range(1, size + 1)} | (
        changed or {}
    )
    rows = [{"scenario": name, "outcome": "measured", "score": value} for name, value in values.items()]
    return run(rows, night=night)


@pytest.fixture
def harness(project):
    return Scripted(project)


@pytest.fixture
def confirm(evalcard, harness):
    def call(*arguments, **script):
        harness.will(**script)
        return evalcard("confirm", *arguments, "--command", harness.command)

    return call


@pytest.fixture
def standing(query):
    sql = "select kind, subject, confirmed from findings where ended is null order by all"
    return lambda *runs, **options: [tuple(row.values()) for row in query(sql, *runs, **options)]


def reruns(project):
    return [json.loads(path.read_text()) for path in sorted(project.rglob("*.rerun-*.json"))]


def test_reruns_name_a_break_and_clear_a_slip(given, confirm, harness, standing, evalcard, project):
    given(*nights())
    assert evalcard("gate", "--no-regression").status == 0
    result = confirm(outcomes={"s1": "f"}, status=1)
    assert result.status == 0
    assert "8 trials (about $2.00) of s1 and s2" in result.stdout
    assert "Scenario s1: Confirmed by 4 reruns.\n  Passed their reruns: s2\n" in result.stdout
    assert harness.calls == [[["s1", "s2"], 4]]
    assert standing() == [("scenario", "s1", True)]
    assert evalcard("gate", "--no-regression").status == 2
    [stored] = reruns(project)
    assert (stored["suite"], stored["candidate"], stored["confirms"]) == ("demo", "a", "2026-03-15T02:00:00Z")
    assert "an answer" not in json.dumps(stored)


def test_cleared_suspects_leave_every_figure_as_it_was(given, confirm, query, build):
    given(*nights())
    views = ["select run, passed, scored, pass_rate from runs", "from trials", "from scenario_runs"]
    figures = ", ".join(f"(select list(v::text order by v::text) from ({sql}) as v)" for sql in views)
    sql = f"select state, [{figures}] as figures from health"
    [before] = query(sql)
    assert (before["state"], confirm().status) == ("watch", 0)
    assert query(sql) == [before | {"state": "healthy"}]
    assert len(build().raw("history.jsonl").splitlines()) == len(nights())


def test_a_cleared_miss_does_not_date_a_later_break(given, confirm, query):
    given(*nights())
    confirm()
    given(run(scenarios("f " + "p " * 11), night=16))
    confirm(default="f")
    [found] = query("select first_bad from findings where confirmed")
    assert found["first_bad"].startswith("2026-03-16")


def test_half_passing_reruns_leave_the_doubt(given, confirm, standing):
    given(*nights())
    confirm(outcomes={"s1": "pf"})
    assert standing() == [("scenario", "s1", False)]


@pytest.mark.parametrize(("into", "first", "second"), [((), "f", "p"), (("--into", "elsewhere"), "p", "f")])
def test_asking_again_runs_nothing(given, confirm, harness, project, into, first, second):
    given(*nights())
    confirm(*into, default=first)
    assert "nothing to rerun" in confirm(*into, default=second).stdout
    assert len(harness.calls) == len(reruns(project)) == 1


def test_only_the_first_stored_rerun_counts(standing):
    checks = [
        run(trials("s1", letter * 4), night=night, confirms="2026-03-15")
        for letter, night in (("p", 15.2), ("f", 15.1))
    ]
    assert ("scenario", "s1", True) in standing(*nights(), *checks)


def test_reruns_survive_add(given, confirm, evalcard, standing):
    given(*nights())
    confirm("--into", "elsewhere", outcomes={"s1": "f"})
    assert evalcard("add", "elsewhere").status == 0
    assert standing() == [("scenario", "s1", True)]


def test_nothing_runs_without_suspects_after_an_outage_or_in_a_dry_run(given, confirm, harness):
    given(*nights())
    assert "8 trials" in confirm("--dry-run").stdout
    given(run(scenarios("e " * 12), night=16))
    assert confirm().stdout == "demo / a: nothing to rerun.\n"
    given(run(scenarios(QUIET), night=17))
    assert confirm().stdout == "demo / a: nothing to rerun.\n"
    assert harness.calls == []


def test_a_short_record_gets_enough_reruns_to_name_a_break(given, confirm, harness, standing):
    given(*nights("f " + "p " * 11, count=3))
    confirm(default="f")
    assert harness.calls == [[["s1"], 7]]
    assert standing() == [("scenario", "s1", True)]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            {"fault": "crash"},
            "status 1, and it wrote nothing into $EVALCARD_OUT. Its output ends: no such model",
        ),
        ({"fault": "silent"}, "wrote nothing"),
        ({"fault": "garbage"}, "results.json, which cannot be read"),
        ({"fault": "prose"}, "results.txt, but no results"),
        (
            {"runs": ["s1", "s2", "s3"], "default": "f"},
            "1 scenario that $EVALCARD_SCENARIOS does not list: s3",
        ),
        ({"runs": []}, "ran none"),
        ({"default": "e"}, "every trial was an error"),
        ({"default": "s"}, "was skipped"),
        ({"default": "f", "status": 3}, "status 3"),
        ({"default": "f", "runs": ["s1"], "status": 1}, "before it ran s2"),
        ({"status": 1}, "though no trial failed"),
        ({"default": "f", "header": {"complete": False}}, "did not finish"),
        ({"header": {"trials": None, "totals": {"passed": 2, "scored": 2}}}, "only totals"),
        ({"header": {"model": "small"}}, "the model small, not large"),
    ],
)
def test_a_command_that_goes_wrong_is_no_evidence(harness, script, message):
    harness.will(**script)
    config = Config.model_validate({"defaults": {"errors": "fail"}})
    command = Harness(shlex.split(harness.command), 60, config)
    with pytest.raises(NoEvidenceError, match=re.escape(message)):
        command.ask(Subject(suite="demo", candidate="a", model="large"), ["s1", "s2"], 4)


@pytest.mark.parametrize(
    ("script", "message"), [({"fault": "crash"}, "status 1"), ({"default": "e"}, "an error")]
)
def test_no_evidence_is_an_error_and_stores_nothing(given, confirm, project, script, message):
    given(*nights(), config='[defaults]\nerrors = "fail"')
    result = confirm(**script)
    assert (result.status, message in result.stderr, reruns(project)) == (1, True, [])


def test_a_hang_and_a_missing_program_are_named(given, confirm, evalcard):
    given(*nights())
    assert "did not end within 0.5 s" in confirm("--timeout", 0.5, fault="hang").stderr
    assert "no program named 'nonesuch'" in evalcard("confirm", "--command", "nonesuch").stderr
    assert evalcard("confirm", "--command", "'open").status == 1


def test_a_secret_in_its_output_is_redacted(given, evalcard):
    given(*nights())
    command = shlex.join([sys.executable, "-c", f"raise SystemExit('bad key {fake_key()}')"])
    result = evalcard("confirm", "--command", command)
    assert "bad key" in result.stderr
    assert fake_key() not in result.stderr


@pytest.mark.parametrize(("publish", "notes"), [("text", 4), ("notes", 4), ("numbers", 0)])
def test_reruns_are_cleaned_as_add_cleans(given, confirm, project, publish, notes):
    given(*nights())
    write("evalcard.toml", f'[defaults]\npublish = "{publish}"')
    missed = {"outcome": "fail", "input": "db password: Zq8vLm3xTr9w", "notes": ["Zq8vLm3xTr9w was refused"]}
    rows = [{"scenario": "s1"} | missed, {"scenario": "s2", "outcome": "pass"}] * 4
    assert confirm(header={"trials": rows}).status == 0
    stored = json.dumps(reruns(project))
    assert ("Zq8vLm3xTr9w" in stored, stored.count("was refused")) == (False, notes)


def test_what_a_command_left_out_is_run_next_time(given, confirm, harness, standing):
    given(*nights())
    result = confirm(default="f", runs=["s1"])
    assert (result.status, "only errors, for s2" in result.stderr) == (1, True)
    assert confirm(default="f").status == 0
    assert harness.calls[1:] == [[["s2"], 4]]
    assert standing() == [("scenario", "s1", True), ("scenario", "s2", True)]


@pytest.mark.parametrize(("script", "asked"), [({"trials": 1}, [4, 3, 2, 1]), ({"default": "fe"}, [4, 2, 1])])
def test_missing_trials_are_asked_for_again(given, confirm, harness, script, asked):
    given(*nights())
    assert "s2: Confirmed by 4 reruns" in confirm(**{"default": "f"} | script).stdout
    assert [count for _, count in harness.calls] == asked


def test_the_budget_holds(given, confirm, harness):
    given(*nights())
    assert "1 suspect would take 4 trials beyond" in confirm("--max-trials", 7, "--dry-run").stderr
    assert "errors used up" in confirm("--max-trials", 8, default="fe").stderr
    assert harness.calls == [[["s1", "s2"], 4]]


def test_failed_reruns_are_kept_when_one_trial_keeps_erroring(given, confirm, standing):
    given(*nights("f " + "p " * 11))
    result = confirm(default="efff")
    assert (result.status, "Confirmed by 3 reruns" in result.stdout) == (0, True)
    assert "Fewer trials than planned" in result.stderr
    assert standing() == [("scenario", "s1", True)]


def test_one_failed_rerun_among_errors_neither_confirms_nor_clears(given, confirm, standing):
    given(*nights("f " + "p " * 11))
    assert confirm(default="eeef").status == 0
    assert standing() == [("scenario", "s1", False)]


def test_another_candidate_s_miss_explains_the_exit_status(given, evalcard, standing):
    given(*nights("f " + "p " * 11), *nights(QUIET, candidate="b"))
    both = [run(trials("s1", letter * 4), candidate=name) for name, letter in ("ap", "bf")]
    write("both.jsonl", "\n".join(map(json.dumps, both)))
    assert evalcard("confirm", "--command", """sh -c 'cp both.jsonl "$EVALCARD_OUT"; exit 100'""").status == 0
    assert standing() == []


def test_odd_names_arrive_as_they_are(given, confirm, harness, project):
    names = ["$(touch hacked); `id`", "--help", "naïve 質問 *", 'it\'s "so"', "two\nlines"]
    given(*(run(*(trials(name, "pf"[night > 14]) for name in names), night=night) for night in range(1, 16)))
    result = confirm(default="f")
    assert sorted(harness.calls[0][0]) == sorted(names[:-1])
    assert "line break" in result.stderr
    assert not (project / "hacked").exists()


def test_one_candidate_s_trials_do_not_settle_another_s(given, confirm, project):
    given(*nights(), *nights(QUIET, candidate="b"))
    assert "it ran b, not" in confirm(header={"candidate": "b"}).stderr
    assert "do not say which candidate" in confirm().stderr
    assert reruns(project) == []
    assert confirm("--candidate", "a").status == 0


def test_one_suite_s_trials_do_not_settle_another_s(given, confirm):
    given(*nights(), *nights(QUIET, suite="other"))
    assert "another suite than demo" in confirm(header={"suite": "other"}).stderr


@pytest.mark.parametrize(
    "reading",
    [
        'fields = { scenario = "q", score = "stars" }',
        'sql = "select q as scenario, stars as score from read_csv($files)"',
    ],
)
def test_a_home_made_table_is_read_as_its_nightly_files_are(evalcard, project, standing, reading):
    config = f'[[sources]]\nglob = "data/runs/*.csv"\nsuite = "faq"\n{reading}\n'
    write(project / "evalcard.toml", config + '[defaults]\npass_when = ["score >= 3"]')
    for day in range(10, 25):
        write(project / f"data/runs/2026-03-{day}.csv", f"q,stars\nrefund,{1 if day == 24 else 5}\nlogin,4\n")
    write(
        "rerun.sh",
        'for n in $(seq "$EVALCARD_TRIALS"); do printf "q,stars\\nrefund,1\\n" >"$EVALCARD_OUT/$n.csv"; done',
    )
    assert "refund: Confirmed by 4 reruns" in evalcard("confirm", "--command", "sh rerun.sh").stdout
    assert standing() == [("scenario", "refund", True), ("score", "score", True)]


def test_tallies_of_several_calls_add_up(given, confirm, project):
    given(*nights("f " + "p " * 11))
    header = {
        "trials": None,
        "tallies": [{"scenario": "s1", "passed": 0, "scored": 2}],
        "usage": {"cost_usd": 1},
    }
    assert "Confirmed by 4 reruns" in confirm(header=header).stdout
    assert reruns(project)[0]["usage"] == {"cost_usd": 2}


@pytest.mark.parametrize(
    ("fields", "letter", "status"),
    [({}, "p", 0), ({"candidate": "a-edited", "id": "pr-7", "night": 3.5}, "f", 2)],
)
def test_a_pull_request_is_settled_against_main(given, confirm, evalcard, project, fields, letter, status):
    given(*nights(QUIET))
    write_runs(project / "new", run(scenarios("f " + "p " * 11), **{"night": 16} | fields))
    both = ("new", "--against", "data/runs")
    assert evalcard("gate", *both, "--no-regression").status == 0
    assert confirm(*both, default=letter).status == 0
    assert len(reruns(project / "new")) == 1
    assert evalcard("gate", *both, "--no-regression").status == status
    assert ("Confirmed by 4 reruns" in evalcard("diff", *both).stdout) == bool(status)
    assert "nothing to rerun" in confirm(*both).stdout


@pytest.mark.parametrize(
    ("fresh", "found"),
    [
        ([0.2, 0.3], [("scenario", "s3", True)]),
        ([0.8], []),
        ([0.8, 0.8, 0.8, -2], []),
        ([0.2, 0.2, 0.2, 0.8], [("scenario", "s3", False)]),
    ],
)
def test_a_collapsed_score_is_rerun(given, confirm, harness, standing, build, fresh, found):
    given(*map(scored, range(1, 15)), scored(15, {"s3": 0.25}))
    assert confirm(score=fresh).status == 0
    assert harness.calls == [[["s3"], 4]]
    assert standing() == found
    if found == [("scenario", "s3", True)]:
        assert "s3" in build().words()


def test_a_collapsed_score_blocks_until_it_is_back(given, confirm, evalcard, standing, project):
    given(*map(scored, range(1, 15)), scored(15, {"s3": 0.25}))
    confirm(score=[0.2])
    assert re.search(r"\| s3 \| score 0\.\d+ \| 0\.25 \| Confirmed", evalcard("diff").stdout)
    given(scored(16, {"s3": 0.2}))
    assert "nothing to rerun" in confirm().stdout
    assert "s3 has been worse in score since" in evalcard("gate").stdout
    write_runs(project / "fix", scored(17))
    assert evalcard("gate", "fix", "--against", "data/runs").status == 0
    assert standing(*map(scored, range(17, 23))) == []


def test_a_metric_of_which_less_is_better_collapses_upwards(given, confirm, standing):
    def night(number, value):
        return run(
            scenarios(QUIET, metrics={"toxicity": 0.02}),
            trials("x", "p", metrics={"toxicity": value}),
            night=number,
        )

    given(
        *(night(n, 0.01 * (n % 3)) for n in range(1, 15)),
        night(15, 0.9),
        config='[metrics.toxicity]\nbetter = "lower"',
    )
    confirm(header={"trials": trials("x", "pppp", metrics={"toxicity": 0.8})})
    assert standing() == [("scenario", "x", True)]


@pytest.mark.parametrize(("fresh", "found"), [(0.75, [("score", "score", True)]), (0.8, [])])
def test_an_unconfirmed_fall_of_a_mean_is_rerun_whole(given, confirm, harness, standing, fresh, found):
    given(*map(scored, range(1, 5)), scored(5, shift=-0.035))
    assert standing() == [("score", "score", False)]
    said = confirm(score=[fresh]).stdout
    made = sum(len(names) * count for names, count in harness.calls)
    assert (f"Confirmed by {made} reruns" if found else "cleared it") in said
    assert "Passed their reruns" not in said
    assert len(harness.calls[0][0]) == 30
    assert standing() == found


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_process_and_no_file(given, harness, project, number):
    given(*nights())
    harness.will(fault="hang")
    status, survivors = harness.interrupt("confirm", number)
    assert (status != 0, survivors, reruns(project)) == (True, [], [])


def tables(*scores):
    for day, each in enumerate(scores, start=1):
        rows = "".join(f"s{number},{score}\n" for number, score in enumerate(each, start=1))
        write(f"data/runs/2026-03-{day:02}.csv", f"case,score\n{rows}")


def rerun_scoring(evalcard, score):
    script = f'(echo case,score; sed "s/$/,{score}/" "$EVALCARD_SCENARIOS") > "$EVALCARD_OUT/r.csv"'
    return evalcard("confirm", "--command", shlex.join(["sh", "-c", script]))


@pytest.mark.parametrize(
    ("usual", "last", "score", "outcome"), [(1, 0, 1, "pass"), (1, 0, 0.7, "fail"), (5, 1, 1, "measured")]
)
def test_reruns_are_read_on_the_scale_of_their_suite(evalcard, project, usual, last, score, outcome):
    tables(*[[usual] * 29 + [usual - 1]] * 14, [last] + [usual] * 28 + [usual - 1])
    assert rerun_scoring(evalcard, score).status == 0
    [stored] = reruns(project)
    assert {trial["outcome"] for trial in stored["trials"]} == {outcome}


def test_reruns_on_another_scale_are_no_evidence(evalcard, project):
    tables(*[[1] * 29 + [0]] * 14, [0] + [1] * 28 + [0])
    result = rerun_scoring(evalcard, 2)
    assert (result.status, reruns(project)) == (1, [])
    assert "r.csv: scenario 's1' scored 2" in result.stderr
