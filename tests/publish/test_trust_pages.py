import html
import re
import tomllib

import numpy as np
import pytest

from evalcard.stats.power import noise_of, smallest_found
from tests.publish.suites import absent, built
from tests.support import run, scenarios, trials, write
from tests.warehouse.test_agreement import reviewed
from tests.warehouse.test_scenario_quality import history

STEADY = {f"s{n}": "p" * 12 for n in range(30)}
NEVER, COIN = "f" * 12, "pf" * 6
ODD = {'say "hi" \\ <b>': NEVER, "why?": NEVER, "why!": "p" * 12, "vital": NEVER, "known": COIN, "coin": COIN}
SUITES = {
    "judged": [reviewed(44, 8, 7, 1, passes=49, fails=11, params={"judge": "j-1"})],
    "swapped": [reviewed(44, 8, 7, 1, params={"judge": "j-1"}), run(night=2, params={"judge": "j-2"})],
    "coin": [reviewed(15, 15, 15, 15)],
    "scores": [run(*(trials(f"s{n}", "p", score=n / 10, confidence=0.8, review=n > 3) for n in range(10)))],
    "few": [run(scenarios("p p p f f", confidence=0.8))],
    "many": [run(scenarios("p p p p f " * 20, confidence=0.8))],
    "asked": history(**STEADY, **ODD, gone="f" * 8 + "....", new="." * 10 + "ff"),
    "young": history(never="fff", always="ppp"),
}
CONFIG = '[suites.asked]\nmust_pass = ["vital"]\nquarantine = ["kno*"]'


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    return built(tmp_path_factory.mktemp("trust"), SUITES, CONFIG)


@pytest.mark.parametrize(
    ("page", "said", "unsaid"),
    [
        (
            "judged/calibration",
            [
                "The judge passed 7 of the 15 answers that people failed",
                "0.59",
                "72% 95% interval 49–91%",
                "83%",
            ],
            ["made up"],
        ),
        ("judged/calibration", ["180 more reviews would make it 31", "They disagree on 8 answers"], []),
        ("swapped/calibration", ["has not been checked", "j-1 The judge passed 7 of"], ["Corrected"]),
        ("coin/calibration", ["no corrected pass rate"], ["Corrected"]),
        ("scores/calibration", ['pass_when = ["score >= 0.4"]', "Brier score"], []),
        (
            "few/calibration",
            ["Too few scenarios to tell: it states 80% confidence and passes 60%"],
            ["No overall"],
        ),
        ("many/calibration", ["No overall bias detected"], []),
        (
            "asked/questions",
            [
                "5 of 36 scenarios deserve a look",
                "With one candidate",
                "1 more scenario is too new",
                "A fall of",
            ],
            ["gone", "weaker"],
        ),
        ("young/questions", ["Too few runs"], ["Never passed", "A fall of"]),
    ],
)
def test_what_the_pages_say(pages, page, said, unsaid):
    words = pages.words(f"suites/{page}.html")
    assert absent(words, *said) == []
    assert absent(words, *unsaid) == unsaid


def test_the_quarantine_lines_are_safe_to_paste(pages):
    [lines] = re.findall(r"(?s)<pre><code>(quarantine.*?)</code>", pages.raw("suites/asked/questions.html"))
    assert tomllib.loads(html.unescape(lines)) == {"quarantine": ["kno*", 'say "hi" \\ <b>', "coin"]}


def test_a_scenario_that_broke_is_not_offered_for_quarantine(build):
    site = build(*history(**dict.fromkeys(STEADY, "p" * 50), broke="p" * 30 + "pfff" * 5))
    words = site.words("suites/demo/questions.html")
    assert "Flaky: 1 scenario" in words
    assert "quarantine =" not in words


def test_a_reviewers_name_and_withheld_text_reach_no_file(build):
    write("reviews/Zoltana.csv", "run,scenario,outcome,reviewer,output\n2026-03-01,s1,fail,Zoltana,Hush\n")
    site = build(run(scenarios("p", output="Hush")), config='reviews = ["reviews/*.csv"]')
    assert "They disagree on 1 answer" in site.words("suites/demo/calibration.html")
    assert [name for name, data in site.files().items() if b"Zoltana" in data or b"Hush" in data] == []


def test_a_fall_is_not_counted_as_noise(query):
    [row] = query(
        "from sensitivity where plan = 'as_it_is'",
        *history(**STEADY, **{f"b{n}": "p" * 10 + "ff" for n in range(10)}),
    )
    assert (row["runs"], row["scenarios"]) == (10, 40)
    assert row["first_run"] == smallest_found(noise_of(np.ones((10, 40)), np.ones(40)), 1, 0.02)
