import html
import re

import pytest

from evalcard.publish.components.marking import marked
from tests.support import run, trials, write

INCIDENT = "suites/demo/incidents/*/*.html"
TEXT = '[defaults]\npublish = "text"\n'
GOOD, BAD = "Refunds take FIVE days.", "Refunds take NINETY days."
BROKEN = [f"s{n:02}" for n in range(12)]


def night(number, is_broken=False, **fields):
    """Forty steady scenarios, of which twelve break, and one that passes every other night."""
    rows = [trials("coin", "fp"[number % 2], notes=["as ever"])]
    for name in (f"s{n:02}" for n in range(40)):
        fails = is_broken and name in BROKEN
        notes = [f"no policy found for request {name}9", "[reason from judge] INVENTED"] if fails else None
        rows.append(trials(name, "pf"[fails], input="How long?", output=BAD if fails else GOOD, notes=notes))
    return run(*rows, night=number, **fields)


def story(before=None, after=None, nights_since=1):
    good = [night(n, **before or {}) for n in range(1, 14)]
    return [*good, *(night(14 + n, True, **after or {}) for n in range(nights_since))]


def scored(number, fall=0.0):
    """Two passing trials a scenario. The second falls, and most of all in s00."""

    def trial(n, place):
        lost = fall * place * (2 if n == 0 else 1)
        score = round(0.9 - (n * 7 + number * 3) % 5 / 100 - lost, 3)
        notes = [f"[reason from judge] {'VAGUE' if lost else 'EXACT'}"]
        return trials(
            f"s{n:02}", "p", score=score, input="How long?", output=BAD if lost else GOOD, notes=notes
        )

    return run(*(trial(n, place) for n in range(20) for place in (0, 1)), night=number)


def test_it_names_what_changed_and_links_the_commits(build):
    before = {"params": {"prompt": "terse"}, "commit": "a" * 40}
    after = {"params": {"prompt": "chatty"}, "commit": "b" * 40}
    site = build(*story(before, after), config='repository = "https://example.com/a/b.git"')
    assert "prompt terse → chatty" in site.words(INCIDENT)
    assert "Last good 13 Mar 2026, 02:00 First bad 14 Mar 2026, 02:00" in site.words(INCIDENT)
    assert f'href="https://example.com/a/b/compare/{"a" * 40}...{"b" * 40}"' in site.raw(INCIDENT)


def test_records_and_new_reasons_leave_the_coin_aside(build):
    words = build(*story()).words(INCIDENT)
    assert "Nothing recorded changed" in words
    assert "12 misses share one new reason" in words
    assert words.count("13/13 → 0/1") == 12
    assert "as ever" not in words.partition("13/13")[0]


def test_a_changed_judge_is_measured_differently_and_its_note_accepts_it(build, evalcard):
    site = build(*story({"params": {"judge": "j1"}}, {"params": {"judge": "j2"}}, nights_since=6))
    assert "The grading changed" in site.words(INCIDENT)
    assert evalcard("gate", "--no-regression").status == 2
    note = html.unescape(re.search(r"\[\[notes]][^<]*", site.raw(INCIDENT))[0])
    assert "Accepted" in build(config=note).words(INCIDENT)
    assert evalcard("gate", "--no-regression").status == 0


def test_old_answers_are_side_by_side_on_the_incident_and_on_each_scenario(build):
    site = build(*story(nights_since=25), config=TEXT)
    for page in (INCIDENT, "suites/demo/scenarios/s11.html"):
        assert "Refunds take <del>FIVE</del> days." in site.raw(page)
        assert "Refunds take <ins>NINETY</ins> days." in site.raw(page)
        assert re.search("Last good, 13 Mar.*First bad, 14 Mar.*INVENTED", site.words(page))
    assert re.search(r'These and <a href="#scenarios">\d more</a>', site.raw(INCIDENT))


def test_a_break_in_another_candidate_is_on_the_scenarios_page_too(build):
    other = {"candidate": "b"}
    site = build(night(14), *story(other, other, nights_since=5), config=TEXT + 'candidate = "a"')
    assert re.search("With b: .*b, before and after 14 Mar", site.words("suites/demo/scenarios/s11.html"))


def test_without_text_it_says_so_and_no_file_holds_an_answer(build):
    site = build(*story(), night(14, candidate="b"))
    assert 'With publish = "text", the last good answer would be here' in site.words(INCIDENT)
    assert not re.search(b"FIVE|NINETY|INVENTED|How long", b"".join(site.files().values()))


def test_add_keeps_enough_to_show_a_fall_in_the_score_of_passes(build, evalcard):
    for number in range(1, 15):
        write(f"raw/{number}.json", scored(number, 0.2 * (number == 14)))
    assert evalcard("add", "raw", "--keep-text").status == 0
    words = build(config=TEXT).words(INCIDENT)
    assert re.search(r"Latest run s00 [^s]*0\.86 → 0\.68", words)
    assert re.search("How long.*Last good.*FIVE.*EXACT.*First bad.*NINETY.*VAGUE", words)


def test_scenarios_that_stopped_counting_say_how(build):
    gone = [run(night(n)["trials"][:-10], trials("s39", "e"), night=n) for n in range(14, 19)]
    words = build(*story(nights_since=0), *gone).words(INCIDENT)
    assert "s39 13/13 → errored" in words
    assert "s38 1/1 → not run" in words


@pytest.mark.parametrize(
    ("first", "second", "marks"),
    [
        ("It is  red, I think.", "It is dark blue, I think.", (["red"], ["dark blue"])),
        ("返品は五日です", "返品は九日です", (["五"], ["九"])),
        (" same\n", " same\n", ([], [])),
        ("all alone", "", ([], [])),
    ],
)
def test_marking_finds_the_words_and_loses_no_text(first, second, marks):
    sides = marked(first, second)
    assert tuple([text for text, differs in side if differs] for side in sides) == marks
    assert ["".join(text for text, _ in side) for side in sides] == [first, second]
