"""What `watch` asks of a source, and what it makes of the answer."""

import gzip

import pytest

from tests.support import fake_key

TOKEN = "plain-words"
GZIP = {"Content_Encoding": "gzip"}


def silent(stream, closing):
    closing.wait()


def dripping(stream, closing):
    stream.write(b"HTTP/1.0 200 OK\r\nX-Slow: ")
    while not closing.wait(0.02):
        stream.write(b"a")


FAILURES = {
    "404": ({"status": 404}, "HTTP 404"),
    "429": ({"status": 429, "body": {"v": "1.0"}}, "HTTP 429"),
    "304": ({"status": 304}, "HTTP 304"),
    "large": ({"body": {"v": "1.0", "pad": "x" * 2000}}, "larger than 1,000 bytes"),
    "large unpacked": ({"body": gzip.compress(b" " * 100_000), **GZIP}, "larger than 1,000 bytes"),
    "cut gzip": ({"body": gzip.compress(b'{"v": "1.0"}')[:-4], **GZIP}, "damaged"),
    "other encoding": ({"body": "x", "Content_Encoding": "br"}, "not asked for"),
    "cut body": ({"body": {"v": "1.0"}, "Content_Length": "99"}, "request failed"),
    "no pointer": ({"body": {"version": "1.0"}}, "nothing at /v"),
    "null": ({"body": {"v": None}}, "no text or number at /v"),
    "not JSON": ({"body": "<p>Sign in</p>"}, "not JSON"),
    "loop": ({"status": 302, "Location": "/b"}, "more than 5 redirects"),
}


@pytest.mark.parametrize(("reply", "reason"), FAILURES.values(), ids=FAILURES)
def test_a_failed_source_is_never_unchanged(watch, registry, server, reply, reason):
    registry(max_bytes=1000)
    watch()
    server.reply("/b", **reply)
    result = watch()
    assert (result.status, watch.check["outcome"]) == (2, "failed")
    assert reason in result.stdout
    assert watch.check["state"]["latest"] == "1.0"


@pytest.mark.parametrize("behaviour", [silent, dripping])
def test_the_time_limit_covers_the_whole_answer(watch, registry, server, behaviour):
    registry(timeout_seconds=0.2)
    server.reply("/b", behaviour)
    assert watch().status == 2
    assert watch.check["failure"] == "no complete answer in 0.2 s"


def test_a_packed_body_and_an_escaped_pointer(watch, registry, server):
    registry({"version": "/a~1b/0"})
    server.reply("/b", gzip.compress(b'{"a/b": [1.10]}'), **GZIP)
    assert watch().status == 0
    assert watch.check["state"]["latest"] == "1.10"


def test_a_page_changes_only_with_its_text(watch, registry, server):
    registry({"version": None})
    outcomes = []
    for page in (
        "<p>Ten tools</p>",
        "<script>x</script><div>Ten\n tools</div>",
        "<p>Nine tools</p>",
        "<p></p>",
    ):
        server.reply("/b", page, Content_Type="text/html")
        result = watch()
        outcomes.append(watch.check["outcome"])
    assert outcomes == ["first-seen", "unchanged", "changed", "failed"]
    assert "its text changed; next: replay" in result.stdout


@pytest.fixture
def token(registry, monkeypatch):
    monkeypatch.setenv("B_TOKEN", TOKEN)
    registry({"token_env": "B_TOKEN"})


def test_a_token_follows_redirects_only_within_its_origin(watch, token, server, elsewhere):
    server.reply("/b", status=302, Location="/moved", Set_Cookie=f"session={TOKEN}")
    server.reply("/moved", status=307, Location=f"{elsewhere.url}/mirror")
    elsewhere.reply("/mirror", status=302, Location=f"{server.url}/back")
    server.reply("/back", {"v": "1.0"})
    assert watch().status == 0
    assert [headers["Authorization"] for _, headers in server.requests] == [f"Bearer {TOKEN}"] * 2 + [None]
    assert [TOKEN in str(headers) for _, headers in elsewhere.requests] == [False]


def test_a_redirect_cannot_carry_the_token_in_its_address(watch, token, server, elsewhere):
    server.reply("/b", status=302, Location=f"{elsewhere.url}/?t={TOKEN}")
    assert (watch().status, elsewhere.requests) == (2, [])


def test_a_token_goes_to_no_other_source(watch, token, registry, server):
    registry({"token_env": "B_TOKEN"}, discovery=[{"name": "list", "url": f"{server.url}/list"}])
    watch()
    sent = {path: headers["Authorization"] for path, headers in server.requests}
    assert sent == {"/b": f"Bearer {TOKEN}", "/list": None}


@pytest.mark.parametrize("status", [200, 401])
def test_fetched_text_is_redacted_and_bounded(watch, token, server, status):
    watch()
    server.reply("/b", {"v": f"{TOKEN} {fake_key()}\n::error::\x1b" + "x" * 5000}, status)
    result = watch()
    written = result.stdout + result.stderr + watch.paths[-1].read_text()
    assert result.status == 2
    assert not any(part in written for part in (TOKEN, fake_key(), "\n::", "\x1b", "x" * 201))


def test_a_token_that_is_unset_or_unusable(watch, token, server, monkeypatch):
    monkeypatch.setenv("B_TOKEN", f"{TOKEN}\nmore")
    assert "line break" in watch().stdout
    assert server.requests == []
    monkeypatch.delenv("B_TOKEN")
    server.reply("/b", status=401)
    assert "HTTP 401; B_TOKEN is not set" in watch().stdout


def test_a_change_shows_in_a_page_that_is_not_utf_8(watch, registry, server):
    registry({"version": None})
    outcomes = []
    for page in ("café", "café", "cafè"):
        server.reply("/b", page.encode("latin-1"), Content_Type="text/plain; charset=unheard-of")
        watch()
        outcomes.append(watch.check["outcome"])
    assert outcomes == ["first-seen", "unchanged", "changed"]
