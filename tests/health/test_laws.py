"""The six laws of health, each over random lives of a team. docs/regressions.md states them."""

import json
import os
import re
import shutil
from collections import defaultdict
from datetime import datetime

import pytest

from evalcard.support.formatting import day, percent
from tests.health.lives import ANYTHING, HARMLESS, HIDING, ODD_RUNS, TROUBLE, Life, config_of
from tests.support import json_lines, write

# To search further: EVALCARD_SEEDS=50 make test ARGS=tests/health/test_laws.py
pytestmark = pytest.mark.parametrize("seed", range(int(os.environ.get("EVALCARD_SEEDS", "1"))))

LIVES = 12


def lives(seed, name, how_many=LIVES, **options):
    return [Life(f"{name}-{number}", seed, **options) for number in range(how_many)]


@pytest.fixture
def living(project):
    """living(*lives) makes their runs and notes the whole project."""

    def put(*lives):
        shutil.rmtree(project / "data", ignore_errors=True)
        for life in lives:
            write(project / f"data/runs/{life.suite}.jsonl", json_lines(*life.runs))
        write(project / "evalcard.toml", config_of(*lives))

    return put


@pytest.fixture
def by_suite(query):
    def call(sql):
        found = defaultdict(list)
        for row in query(sql):
            found[row.pop("suite")].append(row)
        return found

    return call


@pytest.fixture
def regressed(evalcard):
    """The suites that `diff` calls regressed, which are also those that the gate blocks for a finding."""

    def call():
        reported = {
            each["suite"]
            for each in evalcard("diff", "--json").json()["runs"]
            if each["state"] == "regressed"
        }
        failures = evalcard("gate", "--no-regression", "--json").json()["failures"]
        assert reported == {
            each["suite"] for each in failures if each["check"] in ("regression", "standing_break")
        }
        return reported

    return call


def in_trouble(life, events=HARMLESS):
    life.nights(5).live(events, 3).nights(20)
    life.rng.choice([Life.breaks, Life.breaks, Life.score_falls, Life.f1_falls])(life)
    return life.nights(7)


def test_1_only_evidence_or_a_person_ends_trouble(seed, living, regressed):
    hidden = [in_trouble(life).live(HIDING, 5) for life in lives(seed, "hidden")]
    for life in hidden[::3]:
        life.misdates_a_run()
    fixed = [in_trouble(life).live(ODD_RUNS, 3) for life in lives(seed, "fixed", LIVES // 2)]
    accepted = [in_trouble(life).live(HIDING, 3).nights(3) for life in lives(seed, "accepted", LIVES // 2)]
    for life in fixed:
        life.fixes()
        life.nights(6)
    for life in accepted:
        life.accepts()
        life.nights(3)
    # The others' jobs have all died, long before this one's last run.
    last = Life("goes-on", seed)
    last.night = 900
    living(*hidden, *fixed, *accepted, last.nights(3))
    assert regressed() == {life.suite for life in hidden}


def test_1_archiving_ends_nothing(seed, living, regressed, evalcard, project):
    troubled = [in_trouble(life, ODD_RUNS).live(ODD_RUNS, 2) for life in lives(seed, "troubled", 4)]
    well = [life.nights(10).live(HARMLESS, 3) for life in lives(seed, "well", 2)]
    living(*troubled, *well)
    assert evalcard("build").status == 0
    for life in (*troubled, *well):
        life.runs = sorted(life.runs, key=lambda run: run["at"])[-life.rng.randint(1, 20) :]
        life.nights(2)
    living(*troubled, *well)
    shutil.copy(project / "site/history.jsonl", project / "data/runs/archive.jsonl")
    assert regressed() == {life.suite for life in troubled}


def test_2_what_replaces_is_held_against_what_it_replaced(seed, living, regressed, by_suite):
    worse, alike = lives(seed, "worse"), lives(seed, "alike", LIVES // 2)
    firsts = {}
    for life in (*worse, *alike):
        life.nights(8).live(HARMLESS, 3).nights(16)
        events = (
            [Life.swaps_for_a_worse_model, Life.rewords_badly]
            if life in worse
            else [Life.swaps_the_model, Life.rewords]
        )
        (event := life.rng.choice(events))(life)
        if life in worse:
            firsts[life.suite] = (
                life.nights().runs[-1]["at"],
                "regressed" if event is Life.rewords_badly else "watch",
            )
        life.nights(life.rng.choice([1, 5, 40]))
    living(*worse, *alike)
    assert regressed() == set(firsts)
    states = by_suite("select suite, run, state from runs")
    assert all({"run": at, "state": state} in states[suite] for suite, (at, state) in firsts.items())


def test_3_maintenance_is_never_red(seed, living, by_suite):
    living(*(life.nights(life.rng.randint(5, 15)).live(HARMLESS, 12) for life in lives(seed, "calm")))
    assert by_suite("select suite, kind, summary, first_bad from findings where confirmed") == {}


def test_3_noise_is_seldom_red_and_a_false_alert_ends(seed, living, query):
    living(*(life.nights(28).live(HARMLESS, 12).nights(15) for life in lives(seed, "noisy", is_noisy=True)))
    [found] = query("select avg((state = 'regressed')::int) as red from runs")
    assert found["red"] <= 0.08


def test_4_the_past_is_fixed(seed, living, by_suite):
    whole = [life.nights(3).live(ANYTHING, 14) for life in lives(seed, "life", is_noisy=True)]
    lines, addresses = "from runs", "select distinct suite, incident from findings where incident is not null"
    living(*whole)
    all_lines, all_addresses = by_suite(lines), by_suite(addresses)
    assert len(all_addresses) > LIVES / 2
    for _ in range(3):
        for life in whole:
            life.runs = sorted(life.runs, key=lambda run: run["at"])[
                : -life.rng.randint(1, len(life.runs) // 3)
            ]
        living(*whole)
        for suite, earlier in by_suite(lines).items():
            assert earlier == all_lines[suite][: len(earlier)]
        for suite, announced in by_suite(addresses).items():
            assert [each for each in announced if each not in all_addresses[suite]] == [], suite


def test_5_suites_are_independent(seed, living, by_suite):
    own = [life.nights(8).live(ANYTHING, 8) for life in lives(seed, "own", 6, is_noisy=True)]
    others = [life.nights(3).live([*ANYTHING, Life.misdates_a_run], 12) for life in lives(seed, "other", 3)]
    others[0].misdates_a_run()
    questions = ["from findings", "from runs", "from scenario_trends"]
    living(*own)
    alone, states = list(map(by_suite, questions)), by_suite("select suite, state from health")
    assert alone[0]
    living(*own, *others)
    for question, answer in zip(questions, alone, strict=True):
        assert {
            suite: rows for suite, rows in by_suite(question).items() if suite.startswith("own")
        } == answer
    # Time has passed, so a suite may be late, and an acknowledgement may have run out.
    for suite, rows in by_suite("select suite, state from health where suite like 'own%'").items():
        for now, then in zip(rows, states[suite], strict=True):
            assert (
                now == then
                or now["state"] == "stale"
                or (now["state"] == "regressed" and then["state"] != "healthy")
            )


def test_6_one_story(seed, living, evalcard, site, by_suite):
    troubled = lives(seed, "story", 4, is_noisy=True)
    for life in troubled:
        life.nights(25).rng.choice(TROUBLE)(life)
        life.nights(life.rng.randint(6, 10))
    living(*troubled)
    assert evalcard("build").status == 0
    report, feed = evalcard("diff").stdout, site.raw("feed.xml")
    history = {
        (line["suite"], line["run"]): line for line in map(json.loads, site.raw("history.jsonl").splitlines())
    }
    findings = by_suite("from findings where confirmed and ended is null order by first_bad")
    for life in troubled:
        suite, lead = life.suite, findings[life.suite][0]
        [since] = [row["since"] for row in by_suite("from health where state = 'regressed'")[suite]]
        began = datetime.fromisoformat(since)
        assert since in [each["first_bad"] for each in findings[suite]]
        assert history[suite, lead["incident"]]["verdict"] == "regression"
        [own_report] = [part for part in report.split("### ") if f"\n\n**{suite}**" in part]
        entries = " ".join(entry for entry in feed.split("<entry>") if f"{suite}," in entry)
        pages = " ".join(
            site.words(f"suites/{suite}/incidents/*/{page.name}")
            for page in site.folder.glob(f"suites/{suite}/incidents/*/*")
        )
        assert all(f"Since {day(began)}." in text for text in (own_report, entries, pages))
        assert re.search(rf"[Ss]ince {day(began)}\.", site.words(f"suites/{suite}/index.html"))
        causes = [
            set(re.findall(r"\b(?:prompt|judge|candidate) \S+ → [\w-]+", text))
            for text in (own_report, entries, pages)
        ]
        assert causes[0] <= causes[1] <= causes[2]
        for each in (
            each for each in findings[suite] if " fell from " in each["summary"] and each["kind"] == "suite"
        ):
            scored = {
                percent(line["trial_pass_rate"]) for (name, _), line in history.items() if name == suite
            }
            assert each["summary"].rpartition(" to ")[2] in scored
            assert each["summary"] in pages or "broke" in pages
