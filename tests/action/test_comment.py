import pytest

from evalcard.action import comment
from evalcard.action.github.runner import GitHub
from tests.action.remote import pull_request
from tests.support import write


@pytest.fixture
def post(api, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    environment = {
        "GITHUB_API_URL": api.address,
        "GITHUB_SERVER_URL": api.address,
        "GITHUB_REPOSITORY": "acme/agent",
        "GITHUB_EVENT_PATH": str(write(tmp_path / "event.json", pull_request())),
        "INPUT_TOKEN": "job-token",
    }
    return lambda text, **variables: comment.post(GitHub(environment | variables), text)


def endings(api):
    return [each["body"].splitlines()[-1] for each in api.comments]


def test_the_comment_is_found_on_a_later_page(api, post):
    for _ in range(200):
        api.add_comment("chat")
    post("first")
    post("second")
    assert endings(api)[199:] == ["chat", "second"]
    assert api.requests == ["GET"] * 3 + ["POST"] + ["GET"] * 3 + ["PATCH"]


def test_a_strangers_copy_of_the_comment_is_left_alone(api, post):
    post("first")
    api.comments[0]["user"]["type"] = "User"
    post("second")
    assert endings(api) == ["first", "second"]


def test_each_job_of_a_matrix_keeps_its_own_comment(api, post):
    for text, key in (("a1", "0"), ("b1", "1"), ("a2", "0")):
        post(text, INPUT_COMMENT_KEY=key)
    assert endings(api) == ["a2", "b1"]


def test_no_line_of_a_message_can_pass_for_a_command_to_the_runner(capsys):
    GitHub({}).warn("100%\n::error::made up")
    assert capsys.readouterr().out == "::warning::100%25%0A::error::made up\n"


def test_a_comment_that_github_finds_too_long_is_only_a_warning(api, post, capsys):
    post("x" * 65_536)
    assert api.comments == []
    assert "::warning::The comment was not posted (HTTP 422)" in capsys.readouterr().out
