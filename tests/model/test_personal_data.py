import re

import pytest

from evalcard.model.personal_data import PERSONAL_SHAPES
from evalcard.model.redaction import Redactor, _clue_of

# Reserved addresses, numbers kept for fiction, and the test numbers that banks publish.
EMAILS = ["ada@example.org", "j_s+billing@mail.example.co.uk", "ADA@EXAMPLE.ORG", "zoë.o-b@exemple.fr"]
PHONES = ["+44 20 7946 0958", "+14155550132", "+1 415 555 0142", "+49 (0)30 9018 2000", "(415) 555-0132"]
PHONES += ["212-555-0187", "646.555.0199", "07700 900123", "06 39 98 12 34"]
CARDS = ["4111 1111 1111 1111", "5555555555554444", "4012-8888-8888-1881", "3782 822463 10005"]
IBANS = ["DE89 3704 0044 0532 0130 00", "GB82WEST12345698765432", "ES91-2100-0418-4502-0005-1332"]
VALUES = [*EMAILS, *PHONES, *CARDS, *IBANS, "536-22-8741"]
FRAMES = ["{}", "it said {}.", '{{"to": "{}"}}', "({}), then", r"line\n{}", "**{}**", "给{}发", "sent_{} EUR"]
NAMED = [
    ("customer phone: {}", "4155550132"),
    ("call me on {}", "020 7946 0958"),
    ('{{"ssn": "{}"}}', "536228741"),
    ("iban {}", "nl91abna0417164300"),
    ("since March 2026 {}", "4111 1111 1111 1111"),
    ("/users?email={}&page=2", "ada%40example.org"),
    ("{} 20 times", "+44 20 7946 0958"),
]


@pytest.mark.parametrize("frame", FRAMES)
def test_only_the_value_leaves_the_sentence(frame):
    redactor = Redactor()
    # An underscore is part of a mailbox.
    values = [value for value in VALUES if not ("_{}" in frame and "@" in value)]
    found = {value: redactor.text(frame.format(value)) for value in values}
    assert found == dict.fromkeys(values, frame.format("[redacted]"))
    assert (redactor.personal_count, redactor.count) == (len(values), 0)


@pytest.mark.parametrize(("frame", "value"), NAMED)
def test_its_place_shows_what_a_value_is(frame, value):
    assert Redactor().text(frame.format(value)) == frame.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    ["4111 1111 1111 1112", "DE89 3704 0044 0532 0130 01", "666-22-8741", "536-00-8741", "+999 123 4567"],
)
def test_a_number_that_fails_its_check_stays(text):
    assert Redactor().text(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "expected 0.4111111111111111 but got 1,234,567.89 (+12.5%, +1500 tokens)",
        "scores: 250 300 1000, shape (128, 512, 4096), growth of +1 250 000",
        "2026-03-01T02:00:00+01:00, 2026-03-01 02:00:00.123456+0000, 01.03.2026 14:30, 01 03 2026",
        "timestamp 1772330400000 is before 1772330400123456",
        "bytes 0a 01 02 03 04 05 06 07",
        "claude-3-5-sonnet-v2@20241022, torch 2.5.1+cu124, @scope/pkg@1.2.3, v1.2.3+20260301",
        "order id 4111111111111111, order 112-4567890-1234567, invoice 536-22-8741",
        "123e4567-e89b-12d3-a456-426614174000, CVE-2024-123456, ISBN 978-0-306-40615-7",
        "192.168.100.200:8080 at 37.774929, -122.419416",
        "logo@2x.png, A@B.T, git@git.example:acme/app.git, ssh deploy@host.example",
        "call 3 of 5, mobile: 1080x1920",
    ],
)
def test_figures_dates_ids_and_versions_stay(text):
    assert (Redactor().text(text), Redactor().name(text)) == (text, text)


def test_switched_off_it_still_takes_secrets():
    text = ", ".join(VALUES)
    assert Redactor(personal=False).text(f"{text} DB_PASSWORD=walnut") == f"{text} DB_PASSWORD=[redacted]"


def test_thousands_of_names_that_differ_only_in_a_person_stay_distinct():
    redactor = Redactor()
    names = {redactor.name(f"mail user{number}@example.org") for number in range(6000)}
    assert len(names) == 6000
    assert {redactor.name(name) for name in names} == names


def test_half_an_address_in_a_name_that_was_cut_goes():
    assert "lovelace" not in Redactor().name("write to ada.lovelace@exam… #0a1b2c3d")


def test_a_clue_occurs_wherever_its_shape_does():
    texts = [frame.format(value) for frame in FRAMES for value in VALUES]
    texts += [frame.format(value) for frame, value in NAMED]
    for shape in PERSONAL_SHAPES:
        clue = _clue_of(shape)
        assert [text for text in texts if re.search(shape.pattern, text) and not clue.found_in(text)] == []


# A pattern that rescans the text from every start would take many minutes on these.
@pytest.mark.parametrize(
    "unit", ["a", "a.", "a@", "a@b.", "1", "4111 ", "+1 ", "01 ", "DE89 ", "phone ", "%41"]
)
def test_an_address_is_found_after_long_repetitive_text(unit):
    assert Redactor().text(f"{unit * (60_000 // len(unit))} . ada@example.org").endswith(" [redacted]")
