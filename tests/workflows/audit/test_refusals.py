import json

import pytest

from evalcard.ingest.collect import Collection
from evalcard.model.config import Config
from evalcard.workflows.audit.files import read_audit
from evalcard.workflows.audit.matrix import audit
from tests.support import json_lines, write
from tests.workflows.audit.support import (
    ANSWER,
    ASK,
    HANDOFF,
    OBSERVED,
    SHA,
    audited_run,
    call,
    row,
    transcript,
)

CITES_RUN = OBSERVED | {"evidence": {"run": "r1"}}
CITES_TRANSCRIPT = OBSERVED | {"evidence": {"transcript": "t.json"}}
BASH_ONLY = {
    "transcript": {"entries": [{"role": "user"}, {"role": "tool", "tool": "Bash"}, {"role": "agent"}]}
}


@pytest.fixture
def reasons(project):
    """Each row's refusals, where no run is needed."""

    def judge(*rows, **settings):
        write(project / "data/audit/rows.yaml", list(rows))
        config = Config.model_validate({"audit": settings})
        return [" ".join(each.refusals) for each in audit(read_audit(config), [], Collection(), config)]

    return judge


@pytest.fixture
def validate(evalcard, given, project):
    def check(run, *rows, config=None):
        given(run, config=config)
        write(project / "data/audit/rows.yaml", list(rows))
        return evalcard("validate")

    return check


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"state": "pass-with-affordance", "affordance": "No parallel calls"},
        {"state": "degraded", "limits": "One turn", "scenarios": "baseline-chat"},
        {"state": "blocked", "follow_up": "See https://example.com/9", "scenarios": None},
        {"state": "unsupported", "multi_turn": "n/a: no turn completes", "scenarios": None},
        {"state": "not-yet-run", "evidence": None, "scenarios": None, "commit": None},
        {"affordance": False, "limits": "none"},
        {"final_response": "Prints `<tool_call>` once"},
    ],
)
def test_a_sound_row_is_accepted(reasons, fields):
    assert reasons(row(**fields)) == [""]


@pytest.mark.parametrize("key", sorted(row().keys() - {"scenarios"}))
def test_a_completed_row_needs_every_field(reasons, key):
    [reason] = reasons(row(**{key: None}))
    assert key in reason


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"state": "green"}, "pass-with-affordance"),
        ({"sufrace": "x"}, "the nearest known one is 'surface'"),
        ({"commit": SHA[:8]}, "not a full commit SHA"),
        ({"latency": "N/A"}, "n/a needs a reason"),
        ({"latency": "n/a: later"}, "placeholder"),
        ({"runtime": "node <version>"}, "placeholder"),
        ({"workflow": "TODO"}, "placeholder"),
        ({"follow_up": "retest, TODO link"}, "placeholder"),
        ({"scenarios": ["baseline-chat"]}, "lacks the required shell-tool-loop"),
        ({"state": "pass-with-affordance", "affordance": "a flag", "scenarios": None}, "lacks the required"),
        ({"affordance": "a flag"}, "a pass needs no affordance"),
        ({"state": "pass-with-affordance"}, "names no affordance"),
        ({"state": "degraded", "limits": "n/a: fine"}, "states no limits"),
        ({"state": "blocked", "follow_up": "ask them"}, "links no follow-up"),
        ({"affordance": "None, except that parallel calls are off"}, "a pass needs no affordance"),
        ({"state": "pass-with-affordance", "affordance": False}, "names no affordance"),
        ({"state": "pass-with-affordance", "affordance": "yes"}, "names no affordance"),
        ({"state": "degraded", "limits": True}, "states no limits"),
        ({"state": "degraded", "limits": "Nothing works", "scenarios": None}, "no required scenario passed"),
        ({"limits": "Cannot use a shell"}, "a passing row has no limits"),
        ({"tool_calls": "none"}, "shell-tool-loop passed, but `tool_calls`"),
        ({"multi_turn": "n/a: not tried"}, "multi-turn-continuation passed, but `multi_turn`"),
        ({"final_response": "n/a: not tried"}, "baseline-chat passed, but `final_response`"),
        ({"runtime": "cli 1, todo: node"}, "placeholder"),
        ({"state": "unsupported"}, "it is unsupported, but its evidence passes"),
        ({"state": "not-yet-run"}, "give its real state"),
        ({"evidence": {"link": "javascript:alert(1)"}}, "not a web address"),
        ({"evidence": {"run": "r1", "file": "x"}}, "exactly one of"),
        ({"evidence": {"file": "x", "suite": "s"}}, "only narrow a `run`"),
        ({"evidence": "gone.txt"}, "there is no file gone.txt"),
        ({"evidence": "data"}, "there is no file data"),
        ({"evidence": "data/audit/rows.yaml"}, "holds audit rows"),
        ({"evidence": "empty.txt"}, "is empty"),
        ({"evidence": {"transcript": "log.txt"}}, "not an ATIF transcript"),
        ({"evidence": {"run": "r9"}}, "there is no run 'r9'"),
    ],
)
def test_a_row_is_refused(reasons, project, fields, reason):
    write(project / "empty.txt", "")
    write(project / "log.txt", "a log")
    assert reason in reasons(row(**fields))[0]


def test_evidence_must_be_inside_the_repository(reasons, project, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside") / "log.txt", "a log")
    (project / "link.txt").symlink_to(outside)
    for path in (str(outside), f"../{outside.parent.name}/log.txt", "link.txt"):
        assert "inside the repository" in reasons(row(evidence=path))[0]


def test_a_combination_has_one_row(reasons):
    first, second, other = reasons(row(), row(model="M"), row(provider="proxy"))
    assert "also in rows.yaml, row 2" in first
    assert "also in rows.yaml, row 1" in second
    assert other == ""


@pytest.mark.parametrize(
    "pair", [("a.txt", "copy.txt"), ("https://example.com/1", "https://example.com/1/#top")]
)
def test_two_surfaces_cannot_share_evidence(reasons, project, pair):
    write(project / "a.txt", "a log")
    write(project / "copy.txt", "a log")
    found = reasons(row(evidence=pair[0]), row(surface="ide", evidence=pair[1]))
    assert ["another surface" in each for each in found] == [True, True]


def test_a_transcript_counts_for_its_own_surface_and_one_path(reasons, project):
    write(project / "t.json", transcript())
    own, other = reasons(row(**CITES_TRANSCRIPT), row(**CITES_TRANSCRIPT, surface="ide"))
    assert own == ""
    assert "is from the surface cli" in other
    assert reasons(row(**CITES_TRANSCRIPT, surface="ide"), clients={"cli": "ide"}) == [""]
    assert (
        "another provider path" in reasons(row(**CITES_TRANSCRIPT), row(**CITES_TRANSCRIPT, provider="b"))[0]
    )


@pytest.mark.parametrize(
    ("recorded", "fields", "reason"),
    [
        (transcript(model_name="other"), {}, "is of the model other"),
        (transcript(model_name="other"), {"evidence": "t.json"}, "is of the model other"),
        (transcript(model_name=None), {}, "names no model"),
        (transcript() | {"extra": {"commit": "a" * 40}}, {}, "tested the commit"),
        (transcript(ASK, call("Bash"), HANDOFF, ANSWER), {}, "does not cover multi-turn-continuation"),
        (transcript(ASK, call("Read"), ANSWER, ASK, HANDOFF, ANSWER), {}, "does not cover shell-tool-loop"),
        (
            transcript(ASK, call("Bash", None), ANSWER, ASK, HANDOFF, ANSWER),
            {},
            "shell-tool-loop did not pass",
        ),
        (transcript(ASK, call("Bash"), ANSWER, ASK, HANDOFF), {}, "did not pass"),
        (
            transcript() | {"extra": {"damaged_lines": 2}},
            {},
            "cannot show a pass. The log has 2 damaged lines",
        ),
        (transcript(ASK, call("Bash")), {"state": "degraded", "limits": "Stops"}, "no required scenario"),
        (transcript(), {"tool_calls": "Bash, Edit"}, "never calls Edit"),
        (transcript(), {"state": "blocked", "follow_up": "https://example.com/9"}, "its evidence passes"),
        (transcript(), {"tool_calls": "none"}, "its evidence holds calls"),
    ],
)
def test_a_transcript_contradicts_a_row(reasons, project, recorded, fields, reason):
    write(project / "t.json", recorded)
    assert reason in reasons(row(**CITES_TRANSCRIPT | fields))[0]


@pytest.mark.parametrize(
    ("run", "fields", "reason"),
    [
        (audited_run(model="other"), {}, "is of the model other"),
        (audited_run(commit="abcdef12"), {}, "tested the commit abcdef12"),
        (audited_run(trial={"labels": {"surface": "ide"}}), {}, "is from the surface ide"),
        (
            audited_run(id="transcripts-1", candidate="ide/m"),
            {"evidence": {"run": "transcripts-1"}},
            "surface ide",
        ),
        (audited_run("pppf"), {}, "sub-agent-delegation did not pass"),
        (audited_run("ppp"), {"scenarios": "sub-agent-delegation"}, "does not cover sub-agent-delegation"),
        (audited_run(trial={"metrics": {"tool_calls": 0}}), {"tool_calls": "Bash"}, "never calls Bash"),
        (audited_run(trial=BASH_ONLY), {"tool_calls": "Edit"}, "never calls Edit"),
        (audited_run("p"), {"state": "unsupported"}, "its evidence passes"),
        (audited_run(evidence=False), {}, "a probe"),
        (audited_run(complete=False), {}, "is unfinished"),
        (audited_run("eeee"), {}, "is an outage"),
        (audited_run(), {"evidence": "data/runs/001.json"}, "cite its run with `run`"),
    ],
)
def test_a_run_contradicts_a_row(validate, run, fields, reason):
    result = validate(run, row(**CITES_RUN | fields))
    assert result.status == 2
    assert "rows.yaml, row 1 (m × direct × cli)" in result.stdout
    assert reason in result.stdout


def test_a_void_run_is_refused(validate):
    result = validate(audited_run(), row(**CITES_RUN), config='[[notes]]\nvoid = "r1"\ntext = "Bad key"')
    assert (result.status, "is void" in result.stdout) == (2, True)


def test_an_ambiguous_run_is_refused(validate, given):
    given(audited_run(suite="second"))
    assert "add `suite`" in validate(audited_run(), row(**CITES_RUN)).stdout


def test_a_run_supplies_the_observed_fields(validate):
    result = validate(audited_run(trial=BASH_ONLY | {"latency_ms": 5}), row(**CITES_RUN, commit=None))
    assert (result.status, "1 audit row read, none refused" in result.stdout) == (0, True)


def test_an_unreadable_file_could_not_be_checked(validate, project):
    write(project / "data/audit/bad.yaml", "a: [")
    result = validate(audited_run(), row(commit="abc"))
    assert (result.status, "bad.yaml: not valid YAML" in result.stderr) == (1, True)


def test_the_schema_lists_the_states(evalcard):
    assert "not-yet-run" in json.dumps(evalcard("schema", "audit").json()["properties"]["state"])


def test_serve_watches_the_folder(project):
    path = write(project / "data/audit/rows.yaml", [row()])
    assert path in [each.absolute() for each in Config().referenced_files()]


@pytest.mark.parametrize(("fields", "status"), [({}, 0), ({"workflow": "TODO"}, 2), (CITES_RUN, 2)])
def test_rows_are_validated_before_there_is_any_run(evalcard, project, fields, status):
    write(project / "data/audit/rows.yaml", [row(**fields)])
    assert evalcard("validate").status == status


@pytest.mark.parametrize("kind", ["transcript", "file"])
def test_every_transcript_of_an_imported_file_counts(reasons, project, kind):
    shell, turns = transcript(ASK, call("Bash"), ANSWER), transcript(ASK, ANSWER, ASK, HANDOFF, ANSWER)
    cites = row(**OBSERVED, evidence={kind: "t.jsonl"})
    write(project / "t.jsonl", json_lines(shell, turns))
    assert reasons(cites) == [""]
    write(project / "t.jsonl", json_lines(shell, turns, transcript(model_name="other")))
    assert reasons(cites) == ["t.jsonl, transcript 3 is of the model other; cite evidence of m alone"]
    write(project / "t.jsonl", json_lines(shell, turns) + '{"agent')
    assert reasons(cites)[0].startswith(
        "t.jsonl, transcript 1 cannot show a pass. The log has 1 damaged line"
    )


@pytest.mark.parametrize(("surface", "status"), [("cli", 0), ("editor", 2)])
def test_a_graded_run_keeps_its_surface_under_another_candidate_name(evalcard, project, surface, status):
    write(project / "chat/chat.yaml", {"checks": ["final_answer"]})
    write(project / "evalcard.toml", '[audit]\nrequired = ["chat"]')
    evalcard(
        "grade", "chat", "--transcript", write(project / "chat.json", transcript()), "--candidate", "mine"
    )
    write(
        project / "data/audit/rows.yaml", [row(**OBSERVED, surface=surface, evidence={"run": "2026-02-20"})]
    )
    result = evalcard("validate")
    assert (result.status, "is from the surface cli" in result.stdout) == (status, bool(status))


def test_a_row_that_does_not_work_may_cite_a_failure_or_a_session_that_only_chats(validate, project):
    write(project / "t.json", transcript(ASK, ANSWER))
    failed = row(evidence={"run": "r1"}, scenarios=None, state="unsupported", surface="ide")
    chats = row(**CITES_TRANSCRIPT, state="unsupported")
    assert validate(audited_run("pf"), failed, chats).status == 0


def test_an_agents_raw_log_is_held_against_the_row(reasons, project):
    def line(kind, number, **message):
        return {"type": kind, "sessionId": "s", "uuid": f"u{number}", "message": {"role": kind, **message}}

    reply = line("assistant", 2, model="other", content=[{"type": "text", "text": "Hello."}])
    write(project / "raw.jsonl", json_lines(line("user", 1, content="Hi"), reply | {"parentUuid": "u1"}))
    assert "is of the model other" in reasons(row(evidence="raw.jsonl"))[0]


def test_a_row_cannot_be_dated_in_the_future(validate):
    result = validate(audited_run(), row(date="2199-01-01"))
    assert (result.status, "1 Jan 2199, in the future" in result.stdout) == (2, True)


@pytest.mark.parametrize("before", [[], [ANSWER], [call("Bash")]])
def test_a_session_that_ends_on_a_failed_request_reads_as_grade_reads_it(reasons, evalcard, project, before):
    fault = {"source": "system", "message": "API Error: 500", "extra": {"is_error": True}}
    write(project / "t.json", transcript(ASK, *before, fault))
    cites = row(**CITES_TRANSCRIPT | {"latency": "Quick"})
    assert "baseline-chat did not pass" in reasons(cites, required=["baseline-chat"])[0]
    blocked = cites | {"state": "blocked", "follow_up": "https://example.com/9"}
    assert reasons(blocked, required=["baseline-chat"]) == [""]
    write(project / "chat/t.yaml", {"checks": ["final_answer"]})
    evalcard("grade", "chat", "--transcript", "t.json")
    [trial] = json.loads(next(project.glob("data/runs/*/*.json")).read_text())["trials"]
    assert (trial["outcome"], trial["transcript"]["checks"][0]["outcome"]) == ("error", "error")
