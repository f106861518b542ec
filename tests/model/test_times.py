from datetime import date
from pathlib import PurePath

import pytest

from evalcard.support.paths import time_in_path
from evalcard.support.times import format_time, parse_time


@pytest.mark.parametrize(
    "spelling",
    [
        "2026-03-14T02:00:00Z",
        "2026-03-14T02:00:00",
        " 2026-03-14 02:00 ",
        "2026-03-14T02:00:00.987654321Z",
        "2026-03-14T07:30:00+05:30",
        "2026-03-13T21:00:00-0500",
        "2026-03-14 02:00:00 UTC",
        "2026-03-14 02:00:00 +0000 UTC",
        "20260314T020000Z",
        "2026/03/14 02:00",
        "14.03.2026 02:00",
        "14/03/2026 02:00",
        "3/14/2026 2:00 AM",
        "Sat, 14 Mar 2026 02:00:00 GMT",
        "Sat Mar 14 2026 04:00:00 GMT+0200 (Eastern European Standard Time)",
        1773453600,
        1773453600.5,
        "1773453600000",
        1773453600000.5,
        1773453600000000000,
        "2026-03-14T02-00-00",
        "2026-03-14_02-00-00",
        "2026-03-14T02-00-00-123Z",
        "2026-03-14T07-30-00+05:30",
        "2026-03-14 07.30+05:30",
        "2026-03-13T21-05:00",
    ],
)
def test_every_spelling_gives_the_same_utc_second(spelling):
    assert format_time(parse_time(spelling)) == "2026-03-14T02:00:00Z"


@pytest.mark.parametrize("spelling", [date(2026, 3, 4), "2026-03-04", "4.3.2026", "2026/3/4", "4 March 2026"])
def test_a_date_alone_is_midnight(spelling):
    assert format_time(parse_time(spelling)) == "2026-03-04T00:00:00Z"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2026", "day-first or month-first"),
        ("26-03-14", "start or end with its year"),
        ("26.03.14", "start or end with its year"),
        ("March 2026", "lacks a year, month or day"),
        ("02:00", "lacks a year, month or day"),
        ("2026-03-14 02:00 CST", "known zone"),
        ("2026-02-30", "not a time"),
        ("yesterday", "not a time"),
        ("", "not a time"),
        ("0001-01-01T00:00:00Z", "not a plausible time"),
        ("1970-01-01T00:00:00Z", "not a plausible time"),
    ],
)
def test_a_time_that_needs_a_guess_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("runs/2026-03-14.json", "2026-03-14T00:00:00Z"),
        ("2026-03-14T06-54-44Z-replay.json", "2026-03-14T06:54:44Z"),
        ("run_20260314_0654.json", "2026-03-14T06:54:00Z"),
        ("2026/03/14/report.json", "2026-03-14T00:00:00Z"),
        ("2025-01-01/2026-03-14.json", "2026-03-14T00:00:00Z"),
        ("outputs/2026-03-14/06-54-44/rows.csv", "2026-03-14T06:54:44Z"),
        ("2026-03-14__06-54-44/rows.csv", "2026-03-14T06:54:44Z"),
        ("2026-03-14/1200.csv", "2026-03-14T00:00:00Z"),
        ("2026-03-14_2500.csv", "2026-03-14T00:00:00Z"),
        ("2026-03-14/gpt-4o-2024-08-06.csv", "2026-03-14T00:00:00Z"),
        ("2026-03-14_claude-3-5-sonnet-20241022.csv", "2026-03-14T00:00:00Z"),
        ("2025-01-01/gpt-4o_2026-03-14.csv", "2026-03-14T00:00:00Z"),
        ("gpt-4o-2024-08-06.csv", None),
        ("2026-13-39.json", None),
        ("build-120260314.json", None),
    ],
)
def test_time_in_path(path, expected):
    moment = time_in_path(PurePath(path))
    assert (moment and format_time(moment)) == expected


@pytest.mark.parametrize(
    ("path", "model", "day"),
    [
        ("sorter-wren-1-20250402-2026-03-09.json", None, "2026-03-09"),
        ("2026-03-09/wren-1-20250402.json", None, "2026-03-09"),
        ("2026-03-09_wren-2025-04-02.json", "acme/Wren-2025-04-02", "2026-03-09"),
        ("wren-2025-04-02.json", "wren-2025-04-02", None),
        ("shard-2-2026-03-09.json", None, "2026-03-09"),
        ("backup-2026-06-01/run-2026-03-09.json", None, "2026-03-09"),
    ],
)
def test_a_model_s_version_is_not_the_run_s_date(path, model, day):
    moment = time_in_path(PurePath(path), [model])
    assert (moment and str(moment.date())) == day
