import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.faults.disk import contents
from tests.support import run, trials

NAMES = {
    "markup": '</title></script><blink a="b">]]><!-- &lt; [a](b:c) ![a](b:c)',
    "template": "{{ 1111*7 }} {% raw %} {# ${a} %s {0} datum['a'].b",
    "path": "../../..\\..\\C:/con/.git/a?b#c%2F",
    "long": "長い" * 45 + "w" * 100,
    "scripts": "مرحبا Привет 日本語 👩‍🔬 e\u0301",
    "formula": '=1+1,"a";|b',
}


def assert_inert(markup, place):
    assert not re.search(r'<blink|<img|href="b:c|\b7777\b', markup), place


def rendered(markdown):
    return MarkdownIt("commonmark").enable("table").render(markdown)


@pytest.fixture
def awkward(given):
    """A break on the second night brings the names into the feed and the diff."""
    for name in NAMES.values():
        for night, outcomes in enumerate(("ppppp", "fffff"), start=1):
            row = {"notes": [name], "labels": {name: name}, "metrics": {name: night}, "confidence": 0.9}
            rows = trials(name, outcomes, **row)
            names = {"suite": name, "candidate": name, "model": name, "id": f"{night}{name}"}
            given(run(rows, night=night, params={"prompt": f"{name}{night}"}, **names))


def test_names_stay_text_in_a_site(awkward, build, project):
    site = build()
    for name, content in site.files().items():
        assert re.fullmatch(r"([\w.-]{1,100}/)*[\w.-]{1,100}", name, re.ASCII)
        if name.endswith((".md", ".txt")):
            assert_inert(rendered(content.decode()), name)
        elif name.endswith(".html"):
            assert_inert(content.decode(), name)
        elif name.endswith((".svg", ".xml")):
            assert ElementTree.fromstring(content).find(".//{*}blink") is None
    assert {path.name for path in project.iterdir()} == {"data", "site"}
    assert {json.loads(line)["suite"] for line in site.raw("history.jsonl").splitlines()} == {*NAMES.values()}
    texts = {
        "index.html": site.words(),
        "feed.xml": "".join(ElementTree.fromstring(site.raw("feed.xml")).itertext()),
        **{name: text_of(site.raw(name)) for name in ("scorecard.md", "llms.txt")},
    }
    for place, text in texts.items():
        assert [kind for kind, name in NAMES.items() if name[:40] not in text] == [], place
    labels = {json.loads(path.read_bytes())["label"] for path in site.folder.glob("suites/*/badge.json")}
    assert {label[:10] for label in labels} == {name[:10] for name in NAMES.values()}


def text_of(markdown):
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    return "".join(child.content for token in tokens for child in token.children or [])


def test_names_stay_text_in_a_diff(awkward, evalcard):
    report = evalcard("diff").stdout
    assert_inert(rendered(report), "diff")
    assert [kind for kind, name in NAMES.items() if name[:40] not in text_of(report)] == []


def test_names_stay_text_in_csv(awkward, evalcard, project):
    assert evalcard("export", "--format", "csv").status == 0
    tables = {name: data.decode("utf-8-sig") for name, data in contents(project / "export").items()}
    tables["query"] = evalcard("query", "from trials", "--format", "csv").stdout
    for place, text in tables.items():
        if place == "query" or place.endswith(".csv"):
            rows = list(csv.DictReader(io.StringIO(text)))
            assert [cell for row in rows for cell in row.values() if cell.startswith("=")] == [], place
            assert {row["suite"].removeprefix("'") for row in rows} in (set(), {*NAMES.values()}), place
            assert rows or place not in ("query", "runs.csv", "trials.csv")


def test_add_keeps_names_whole_and_files_inside_its_folder(awkward, evalcard, project):
    assert evalcard("add", "data/runs", "--into", "kept").status == 0
    files = contents(project / "kept")
    assert {json.loads(data)["candidate"] for data in files.values()} == {*NAMES.values()}
    assert [name.count("/") for name in files] == [1] * 2 * len(NAMES)
