"""What stays queued from week to week, and what clears it."""

import pytest

from tests.support import at, write


def test_only_a_new_version_is_a_change(watch, server):
    assert watch().status == 0
    server.reply("/b", {"v": "1.0", "downloads": 7})
    assert (watch().status, watch.check["outcome"]) == (0, "unchanged")
    server.reply("/b", {"v": "1.1"})
    result = watch()
    assert (result.status, watch.check["outcome"]) == (2, "changed")
    assert "b / release: 1.0 → 1.1; next: replay" in result.stdout
    assert f"evalcard watch --accept {watch.paths[-1].name} --by NAME" in result.stdout


@pytest.fixture
def changed(watch, server):
    watch()
    server.reply("/b", {"v": "1.1"})
    watch()


def test_a_change_stays_queued_until_accepted(changed, watch, server):
    assert (watch().status, watch.check["state"]["baseline"]) == (2, "1.0")
    server.reply("/b", status=404)
    assert "1.0 → 1.1" in watch().stdout
    server.reply("/b", {"v": "1.0"})
    assert "changed, then changed back" in watch().stdout
    asked = len(server.requests)
    assert (watch.accept().status, len(server.requests)) == (0, asked)
    assert watch().status == 0


def test_accepting_an_older_report_clears_only_what_it_showed(changed, watch, server):
    server.reply("/b", {"v": "1.2"})
    watch()
    assert "1.1 → 1.2" in watch.accept(1).stdout


def test_deleting_old_reports_loses_no_change(changed, watch):
    watch()
    for path in watch.paths[:-1]:
        path.unlink()
    assert "1.0 → 1.1" in watch().stdout


def test_accepting_keeps_a_failed_source_failed_and_remembered(watch, server):
    watch()
    server.reply("/b", status=429)
    watch()
    assert "FAILED" in watch.accept().stdout
    server.reply("/b", {"v": "2.0"})
    assert "1.0 → 2.0" in watch().stdout


def test_a_discovered_name_waits_for_a_person(watch, registry, server):
    discovery = [{"name": "list", "url": f"{server.url}/list", "names": "/data", "each": "/id"}]
    path = registry(discovery=discovery)
    before = path.read_bytes()
    server.reply("/list", {"data": [{"id": "b"}, {"id": "c"}]})
    assert (watch().status, watch.report["discovery"][0]["unknown"]) == (2, ["c"])
    watch.accept()
    server.reply("/list", {"data": "none"})
    output = watch().stdout
    assert "CLASSIFY  c" in output and "no list at /data" in output
    assert path.read_bytes() == before
    server.reply("/list", {"data": [{"id": "c"}]})
    registry(discovery=discovery, classified={"c": "defer"})
    assert watch().status == 0


def test_a_long_list_is_cut_and_counted(watch, registry, server):
    registry(discovery=[{"name": "list", "url": f"{server.url}/list"}])
    server.reply("/list", [f"m{number}" for number in range(250)])
    assert "250 names to classify" in watch().stdout
    assert len(watch.report["discovery"][0]["unknown"]) == 200


def test_an_example_registry_is_skipped(watch, registry, server):
    registry(example=True)
    assert (watch().status, server.requests, watch.paths) == (0, [], [])


def test_refused_commands_change_nothing(watch, evalcard):
    watch()
    [path] = watch.paths
    before = path.read_bytes()
    for arguments, message in [
        (["--accept", path], "go together"),
        (["--by", "the lead"], "go together"),
        (["--accept", "other.json", "--by", "the lead"], "no such report"),
        (["--accept", path, "--by", "TODO"], "placeholder"),
        (["--accept", path, "--by", "the lead", "--at", at(0)], "before it was written"),
        (["--at", at(1)], "must be later"),
        (["--at", "2199-01-01"], "in the future"),
    ]:
        result = evalcard("watch", *arguments)
        assert (result.status, message in result.stderr) == (1, True), result.stderr
    assert (watch.paths, path.read_bytes()) == ([path], before)
    watch.accept()
    assert "already accepted" in watch.accept().stderr


def test_a_damaged_report_stops_the_watch(changed, watch):
    write(watch.paths[-1], "{")
    result = watch()
    assert (result.status, "not valid JSON" in result.stderr, len(watch.paths)) == (1, True, 2)


def test_no_registry(evalcard):
    result = evalcard("watch")
    assert (result.status, "schema registry" in result.stderr) == (1, True)


@pytest.mark.parametrize("edit", [{"url": "http://127.0.0.1:9/other"}, {"version": "/w"}])
def test_a_report_does_not_vouch_for_a_source_edited_since(watch, registry, edit):
    watch()
    registry(source=edit)
    assert "not checked since it was edited" in watch.accept().stdout


def test_an_invisible_version_is_a_failure(watch, server):
    server.reply("/b", {"v": "\u200b"})
    assert (watch().status, watch.check["outcome"]) == (2, "failed")


def test_one_source_cannot_repeat_the_token_of_another(watch, registry, server, monkeypatch):
    monkeypatch.setenv("RELEASES", "plain words")
    registry(source={"token_env": "RELEASES"}, discovery=[{"name": "all", "url": f"{server.url}/all"}])
    server.reply("/all", ["seen plain words"])
    assert "plain words" not in watch().stdout + watch.paths[-1].read_text()


def test_a_registry_is_validated_in_any_letter_case_and_before_any_run(evalcard, registry):
    path = registry()
    path.rename(path.with_name("Registry.yml"))
    assert "lists 1 candidate" in evalcard("validate").stdout


def test_an_edited_pointer_is_no_change_but_keeps_one_that_is_queued(watch, registry, server):
    server.reply("/b", {"v": "1.0", "w": "build 7"})
    watch()
    registry(source={"version": "/typo"})
    watch()
    registry(source={"version": "/w"})
    assert (watch().status, watch.check["outcome"]) == (0, "first-seen")
    server.reply("/b", {"v": "1.0", "w": "build 8"})
    assert "build 7 → build 8" in watch().stdout
    registry()
    assert "REVIEW" in watch().stdout


def test_every_page_of_a_list_is_read(watch, registry, server):
    registry(discovery=[{"name": "list", "url": f"{server.url}/list", "names": "/data"}])
    server.reply("/list", {"data": ["c"]}, Link='</list?page=2>; rel="next"')
    server.reply("/list?page=2", {"data": ["d"], "next": f"{server.url}/list?page=3"})
    server.reply("/list?page=3", {"data": ["e"], "next": None, "has_more": False})
    watch()
    assert watch.report["discovery"][0]["unknown"] == ["c", "d", "e"]


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"has_more": True}, "more pages (has_more)"),
        ({"nextPageToken": "abc"}, "more pages (nextPageToken)"),
        ({"meta": {"next_cursor": "a/b"}}, "more pages (next_cursor)"),
        ({"next_page_token": "abc"}, "more pages (next_page_token)"),
        ({"pagination": {"has_more": True}}, "more pages (has_more)"),
        ({"page": 1, "total_pages": 3}, "more pages (total_pages)"),
        ({"total_count": 2}, "more pages (total_count)"),
        ({"next": "/list"}, "more than 100 pages"),
    ],
)
def test_a_list_that_cannot_be_read_to_its_end_fails(watch, registry, server, more, reason):
    registry(discovery=[{"name": "list", "url": f"{server.url}/list", "names": "/data"}])
    server.reply("/list", {"data": ["b"]} | more)
    result = watch()
    assert (result.status, reason in result.stdout) == (2, True)


def test_a_list_is_not_followed_to_another_origin(watch, registry, server, elsewhere):
    registry(discovery=[{"name": "list", "url": f"{server.url}/list"}])
    server.reply("/list", ["b"], Link=f'<{elsewhere.url}/list>; rel="next"')
    assert ("another origin" in watch().stdout, elsewhere.requests) == (True, [])


@pytest.mark.parametrize(
    "onward",
    [
        {"links": {"next": "/rest"}},
        {"_links": {"next": {"href": "/rest"}}},
        {"links": [{"rel": "next", "href": "/rest"}]},
        {"nextLink": "/rest"},
        {"@odata.nextLink": "/rest"},
    ],
)
def test_an_address_is_followed_wherever_the_reply_keeps_it(watch, registry, server, onward):
    registry(discovery=[{"name": "list", "url": f"{server.url}/list", "names": "/data"}])
    server.reply("/list", {"data": ["c"]} | onward)
    last = {"has_more": False, "next_cursor": "unused", "total_pages": 2, "total": 2, "next_update": "soon"}
    server.reply("/rest", {"data": ["d"], "meta": last})
    watch()
    assert watch.report["discovery"][0]["unknown"] == ["c", "d"]
