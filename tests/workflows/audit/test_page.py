import re

import pytest

from tests.support import BuiltSite, fake_key, write
from tests.workflows.audit.support import OBSERVED, audited_run, row, transcript

INVENTORY = '[audit.inventory]\nmodels = "m"\nproviders = "direct"\nsurfaces = ["cli", "ide", "web"]\n'


@pytest.fixture
def build(evalcard, given, project):
    def call(*rows, config=None):
        given(audited_run(), config=config)
        write(project / "data/audit/rows.yaml", list(rows))
        result = evalcard("build")
        assert result.status == 0, result.stderr
        return BuiltSite(project / "site")

    return call


def test_there_is_no_page_without_data(build):
    assert "audit.html" not in build().files()


def test_the_page_shows_evidence_age_and_refusals(build, project):
    write(project / "t.json", transcript())
    write(project / "data/audit/bad.yaml", "a: [")
    hostile = f"https://example.com/9. javascript:alert(1) `<script>` {fake_key()}"
    cited = row(**OBSERVED, evidence={"transcript": "t.json"}, follow_up=hostile)
    site = build(cited, row(surface="ide", commit="abc"), config=INVENTORY)
    words, raw = site.words("audit.html"), site.raw("audit.html")
    for expected in (
        "1 of 3 combinations passes",
        "1 not yet run 1 refused",
        "20 Feb 2026, 9 days old",
        "Bash ×1 and Task ×1",
        "not a full commit SHA",
        "bad.yaml could not be read",
    ):
        assert expected in words
    assert 'href="https://example.com/9"' in raw
    for unwanted in ('href="javascript', "`<script>", fake_key(), "private", str(project)):
        assert unwanted not in raw + site.raw("audit.md")


def test_numbers_publishes_no_prose(build, project):
    write(project / "t.json", transcript())
    cited = row(**OBSERVED, evidence={"transcript": "t.json"}, workflow="inside knowledge")
    site = build(cited, row(surface="ide", commit="inside knowledge"), config='publish = "numbers"')
    words = site.words("audit.html")
    assert "2 calls" in words
    assert "inside knowledge" not in words
    assert "Bash" not in words


def test_a_pass_that_nothing_checks_is_not_green(build):
    site = build(row(date="2026-03-09"))
    words = site.words("audit.html")
    assert "1 of 1 combination passes, 1 only as stated" in words
    assert "Stated pass" in words
    assert "https://ci.example.com/1 (not checked)" in words
    assert "✓" not in words


def test_example_rows_do_not_age_with_real_runs(build, given):
    given(audited_run(suite="real", night=400))
    config = "[audit]\nexample = true\n[suites.demo]\nexample = true"
    assert "9 days old" in build(row(date="2026-02-20"), config=config).words("audit.html")


def test_a_missing_subagent_is_remarked(build, project):
    write(project / "t.json", transcript())
    words = build(row(**OBSERVED, evidence={"transcript": "t.json"})).words("audit.html")
    assert "t.json (A sub-agent's log is missing)" in words


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({}, "Stated pass"),
        ({"state": "degraded", "limits": "One turn", "scenarios": "baseline-chat"}, "Degraded"),
        ({"state": "blocked", "follow_up": "https://example.com/9", "scenarios": None}, "Blocked"),
        ({"state": "unsupported", "scenarios": None}, "Unsupported"),
        ({"state": "not-yet-run", "evidence": None, "scenarios": None}, "Not yet run"),
        ({"state": "degraded", "limits": "Nothing works", "scenarios": None}, "Refused"),
        ({"date": "2199-01-01"}, "Refused"),
    ],
)
def test_the_page_and_validate_agree(build, evalcard, fields, shown):
    assert re.search(rf"m direct \S {shown}", build(row(**fields)).words("audit.html"))
    assert evalcard("validate").status == (2 if shown == "Refused" else 0)
