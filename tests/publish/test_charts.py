"""What the build draws, and the table of values."""

import random
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from xml.etree.ElementTree import fromstring

import pytest

from evalcard.model.config import Config
from evalcard.publish.charts import kinds, vega
from evalcard.publish.charts.data import distinguishing_parts, thin
from evalcard.publish.charts.model import Dot, DotChart, Event, Key, Limit, Line, Point, TimeChart
from evalcard.publish.charts.values import value_table
from evalcard.publish.components.blocks import Page, Section
from evalcard.publish.site.rendering import Frame, Renderer
from evalcard.publish.site.theming import Theming
from tests.support import run, scenarios

START = datetime(2025, 11, 20, tzinfo=UTC)
RENDERER = Renderer(Theming(Config()))
FELL, NOTED = Key("▼", "fail", "regression"), Key("✎", "muted", "note")


def line(values, name="rate", hours=24):
    points = [Point(START + timedelta(hours=n * hours), value, f"run {n}") for n, value in enumerate(values)]
    return Line(name, points)


def dot_chart(dots):
    return DotChart(x_title="cost", x_unit="usd", y_title="passed", dots=dots)


def texts(chart, anchor=None):
    """With an anchor: "end" for the values up the side, and "middle" for the dates and marks."""
    found = fromstring(vega.svg(chart)).iter("text")
    return [
        each for each in found if anchor in (None, each.get("text-anchor")) and each.get("opacity") != "0"
    ]


def labels(chart, anchor):
    return "|".join(" ".join(each.itertext()).strip() for each in texts(chart, anchor))


def place(text):
    return tuple(map(float, re.findall(r"-?[\d.]+", text.get("transform"))))


@pytest.mark.parametrize("kind", [kinds.over_time, kinds.dots])
def test_each_kind_is_valid_vega_lite(kind):
    assert kind(is_live=True).to_dict(validate=True)["layer"]


@pytest.mark.parametrize(
    ("values", "unit", "expected"),
    [
        ([0.78, 0.86], "number", "0.78|0.80|0.82|0.84|0.86"),
        ([0.801, 0.802], "number", "0.76|0.77|0.78|0.79|0.80|0.81"),
        ([-4, 4], "number", "−4|−2|0|2|4"),
        ([12_000, 20_000], "number", "12k|14k|16k|18k|20k"),
        ([0.0001, 0.0004], "usd", "$0|$0.0001|$0.0002|$0.0003|$0.0004"),
        ([1.8], "usd", "$0|$0.50|$1.00|$1.50|$2.00"),
        ([38], "seconds", "0 s|10 s|20 s|30 s|40 s"),
        ([0.99, 1], "percent", "80%|85%|90%|95%|100%"),
        ([0.1, 0.3], "percent", "0%|20%|40%|60%|80%|100%"),
    ],
)
def test_values_are_round_and_show_the_movement(values, unit, expected):
    assert labels(TimeChart(unit=unit, lines=[line(values)]), "end") == expected


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (0, "19 Nov 2025|20 Nov|21 Nov"),
        (1, "20 Nov 2025|21 Nov"),
        (0.5, "00:00 20 Nov 2025|03:00|06:00|09:00|12:00"),
        (4, "20 Nov 2025|21 Nov|22 Nov|23 Nov|24 Nov"),
        (50, "23 Nov 2025|30 Nov|7 Dec|14 Dec|21 Dec|28 Dec|4 Jan 2026"),
        (515, "Jan 2026|Apr|Jul|Oct|Jan 2027|Apr"),
    ],
)
def test_dates_give_the_year_first_and_where_it_changes(days, expected):
    assert labels(TimeChart(unit="usd", lines=[line([1, 2], hours=24 * days)]), "middle") == expected


def test_a_long_series_is_light_and_keeps_its_dip_its_outage_and_its_ends():
    chance = random.Random(1)
    values = [0.9 + chance.random() / 20 for _ in range(5000)]
    values[3111], values[1000:1100] = 0.3, [None] * 100
    rates = line(values, hours=2)
    chart = TimeChart(unit="percent", lines=[rates])
    kept = thin(rates.points, 400)
    assert {None, 0.3, values[0], values[-1]} <= {point.value for point in kept}
    assert len(vega.svg(chart).encode()) < 30_000
    assert labels(chart, "end").startswith("0%|")
    assert vega.script(chart).text.count('"run ') == 5000
    _, rows, left_out = value_table(chart, 400)
    assert ["6 Aug 2026, 06:00", "30%"] in rows
    assert left_out.startswith(f"{len(rows)} of 5,000 points")


def test_an_unknown_value_breaks_the_line():
    paths = fromstring(vega.svg(TimeChart(unit="usd", lines=[line([1, 2, None, 2, 1])]))).iter("path")
    [path] = (each for each in paths if each.get("stroke") == "var(--accent)")
    assert path.get("d").count("M") == 2


@pytest.mark.parametrize("values", [[], [None], [0], [5, 5], [1e-320], [-1e100, 1e100]])
def test_odd_values_still_give_a_drawing(values):
    chart = TimeChart(unit="number", lines=[line(values)])
    assert len(texts(chart)) >= 3
    assert "NaN" not in vega.svg(chart)


def test_every_event_has_its_own_mark_and_no_other_kind_hides_it():
    rates = line([0.9] * 500)
    events = [Event(rates.points[day].at, key, "") for day, key in ((400, FELL), (404, FELL), (404, NOTED))]
    marks = [
        each
        for each in texts(TimeChart(unit="percent", lines=[rates], events=events))
        if each.text in ("▼", "✎")
    ]
    first, second, note = map(place, marks)
    assert first[0] < second[0] == note[0]
    assert abs(note[1] - second[1]) >= 12


def test_a_size_label_is_not_in_the_row_of_a_mark_that_it_would_touch():
    rates = line([0.9] * 500)
    events = [Event(rates.points[400].at, FELL, "", "−29"), Event(rates.points[440].at, FELL, "")]
    drawn = texts(TimeChart(unit="percent", lines=[rates], events=events))
    labelled, following, label = (place(each) for each in drawn if each.text in ("▼", "−29"))
    assert label[1] == labelled[1]
    assert abs(label[1] - following[1]) >= 12


def test_eight_lines_are_drawn_and_keyed_differently():
    chart = TimeChart(unit="percent", lines=[line([n / 10, n / 9], f"label {n}") for n in range(8)])
    inks = {path.get("stroke") for path in fromstring(vega.svg(chart)).iter("path")} - {None}
    assert inks == {f"var(--{key.colour})" for key in chart.legend}
    assert len(inks) == 8
    assert all(f"--{key.colour}:".encode() in RENDERER.assets["assets/style.css"] for key in chart.legend)


@pytest.mark.parametrize(
    "names",
    [
        [f"some-provider/a-long-model-name-v{n}" for n in range(5)],
        [f"openrouter/meta-llama/llama-3.1-{size}-instruct-turbo" for size in ("8b", "70b", "405b")],
        [
            f"bedrock/claude-{model}-20250514 (prompt {prompt})"
            for model in ("opus", "haiku")
            for prompt in "ab"
        ],
    ],
)
def test_long_names_keep_what_tells_them_apart_each_on_a_line_of_its_own(names):
    short = distinguishing_parts(names)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 28
    drawn = texts(dot_chart([Dot(0.5, 0.9, "", label=name) for name in names]))
    heights = sorted({place(each)[1] for each in drawn if each.text in short})
    assert len(heights) == len(names)
    assert min(map(float.__sub__, heights[1:], heights)) >= 14


def test_the_table_has_both_runs_of_one_time_and_the_marks():
    events = [Event(START, FELL, "20 Nov 2025: it fell")]
    values = value_table(TimeChart(unit="percent", lines=[line([0.2, 0.9], hours=0)], events=events), 400)
    assert [row[1:] for row in values.rows] == [["90%", ""], ["20%", "it fell"]]


def test_a_name_stays_text_in_the_drawing_the_table_and_the_twin():
    name = '<b>"a"|b\'clip1'
    chart = dot_chart([Dot(0.5, 0.9, name, label=name)])
    assert name in [each.text for each in texts(chart)]
    page = Page(
        kind="compare", path="a.html", title="", heading="", sections=[Section(title="", chart=chart)]
    )
    assert "<b>" not in RENDERER.html(page, Frame(site_title=""))
    twin = RENDERER.markdown(page, Frame(site_title=""), path="a.md")
    assert twin.endswith("\\|b'clip1 | $0.50 | 90% |\n")
    assert "<b>" not in twin


def test_drawing_twice_gives_the_same_bytes():
    first, second = (
        TimeChart(unit="usd", lines=[line([1, 2])], limit=Limit(1.5, "budget")) for _ in range(2)
    )
    assert (vega.svg(first), vega.script(first)) == (vega.svg(second), vega.script(second))


def test_only_the_browser_draws_for_a_candidate_that_does_not_lead(build):
    runs = [run(scenarios("p f"), night=night, candidate=name) for night in (1, 2) for name in "ab"]
    site = build(*runs, config='candidate = "a"')
    lead, other = (site.raw(f"suites/demo/candidates/{name}/history.html") for name in "ab")
    assert ("<svg" in lead, "<svg" in other) == (True, False)
    assert "<td>2 Mar 2026<td>50%" in other
    assert site.raw(re.search(r'data-script="(.*?)"', other)[1]).startswith("showChart(")


def test_the_library_is_the_same_whether_it_is_made_or_kept_or_cannot_be_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    made = vega.library()
    assert (tmp_path / "evalcard" / vega.LIBRARY).read_bytes() == made == vega.library()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "evalcard" / vega.LIBRARY))
    assert vega.library() == made


def test_commands_that_draw_nothing_load_no_chart_library():
    code = "import sys, evalcard.publish.site.build; sys.exit('altair' in sys.modules or 'vl_convert' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
