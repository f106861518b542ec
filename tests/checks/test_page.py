"""The transcript page."""

import re

import pytest

from tests.checks.support import calls, delegating, says, session, trajectory, user
from tests.support import fake_key, json_lines, run, write
from tests.support import trials as attempts
from tests.transcripts.logs import claude_call, claude_reply, claude_result, claude_user

TEXT = '[defaults]\npublish = "text"'
PAGE = "suites/*/runs/*/*/*.html"


def test_a_trial_links_to_its_conversation_with_each_check_beside_its_evidence(scenarios, grade, build):
    scenarios(fix={"checks": ["subagent_result_received", {"tool_not_used": "Grep"}]})
    grade(fix=delegating())
    site = build(config=TEXT)
    assert re.search(
        "User Fix it.*Hand-off .Task..*Result Found in a.py.*Sub-agent It is in a.py.*Agent Fixed.",
        site.words(PAGE),
    )
    assert "1 of 2 checks met" in site.words(PAGE)
    failed = re.search(r'href="#(entry-\d+)"', site.raw(PAGE))[1]
    assert re.search(rf'id="{failed}"[^>]*>\s*<details open>\s*<summary><b>Grep', site.raw(PAGE))
    assert site.raw(PAGE).count("<details open>") == 1
    [page] = site.folder.glob(PAGE)
    for pattern in ("suites/*/scenarios/*.html", "suites/*/runs/*/*.html"):
        [linking] = site.folder.glob(pattern)
        links = re.findall(r'href="([^"]+)">transcript<', linking.read_text(encoding="utf-8"))
        assert {(linking.parent / link).resolve() for link in links} == {page.resolve()}


def test_no_word_of_it_stays_published_once_publish_is_not_text(scenarios, grade, build):
    scenarios(fix={"checks": [{"equals": "Done"}, "no_continue_prompt", "no_tool_call_as_text"]})
    grade(
        fix=trajectory(
            user("zebra"), calls("Read", "zebra"), says("<tool_call> zebra. Shall I proceed, zebra?")
        )
    )
    assert "zebra" in build(config=TEXT).raw(PAGE)
    site = build(config="")
    assert "not met: equals: Done" in site.words()
    assert [name for name, content in site.files().items() if b"zebra" in content] == []


def test_markup_stays_text_and_no_file_holds_a_secret(scenarios, grade, build, run_file):
    text = f"</pre><img src=x> {fake_key()} /home/jdoe77/app"
    scenarios(fix={"checks": ["no_secrets", {"equals": "Done"}]})
    grade(fix=trajectory(user(text), calls("<img src=x>", text, command=text), says(text)))
    site = build(config=TEXT)
    assert "<img src=x>" in site.words(PAGE)
    assert "not met: no_secrets" in site.words()
    pages = site.files()
    assert [name for name in pages if name.endswith(".html") and b"<img src=x" in pages[name]] == []
    everything = b"".join([run_file().read_bytes(), *pages.values()]).decode()
    assert fake_key() not in everything
    assert "jdoe77" not in everything


@pytest.mark.parametrize("is_graded_here", [True, False])
def test_the_page_is_bounded(scenarios, grade, given, build, is_graded_here):
    long = "word " * 2000
    if is_graded_here:
        scenarios(fix={})
        grade(fix=trajectory(user(long), *(calls("Read", long) for _ in range(400)), says("Fixed.")))
    else:
        entries = [{"role": "tool", "text": long, "result": f"{fake_key()} {long}"}] * 301
        given(run(attempts("fix", "p", transcript={"entries": entries})))
    site = build(config=TEXT)
    assert "left out, for its length" in site.words(PAGE)
    assert len(site.raw(PAGE)) < 350_000
    assert fake_key() not in site.raw(PAGE)


def test_a_renamed_scenario_keeps_its_transcript(scenarios, grade, build):
    scenarios(fix={})
    grade(fix=session())
    assert "repair, trial 1" in build(config=TEXT + '\naliases = { fix = "repair" }').words(PAGE)


def test_commands_mid_turn_messages_and_the_final_error_are_shown(scenarios, evalcard, project, build):
    def queued(prompt, **fields):
        return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **fields}}

    records = [
        claude_user(
            "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>a.py</command-args>"
        ),
        claude_user("Repair the tests of a.py", isMeta=True),
        claude_reply("Looking"),
        queued("Also clear the build folder", commandMode="prompt"),
        queued("Lint is done", origin={"kind": "peer"}),
        claude_reply(claude_call("c", command="rm -rf build"), "m2"),
        claude_result("c"),
        claude_reply("API Error: 529", model="<synthetic>", isApiErrorMessage=True),
    ]
    scenarios(fix={})
    evalcard("grade", "coding", "--transcript", write(project / "fix.jsonl", json_lines(*records)))
    assert re.search(
        "User, by command /fix a.py System Repair the tests.*User, mid-turn Also clear the build folder "
        "System Lint is done.*rm -rf build.*Request to the model failed API Error: 529",
        build(config=TEXT).words(PAGE),
    )


def test_calls_are_counted_over_the_whole_session(scenarios, grade, build):
    scenarios(fix={})
    made = (calls("Bash", error=100 <= number < 130) for number in range(300))
    grade(fix=trajectory(user("Fix it"), *made, says("Fixed.")))
    assert "Tool calls 300 30 failed" in build(config=TEXT).words(PAGE)
