"""A team's own Markdown pages."""

import json

import pytest

from evalcard.warehouse import query
from tests.support import run, scenarios, trials, write

CONFIG = 'pages = ["reports/*.md"]'
RUNS = [run(scenarios("p f", cost_usd=0.5), night=night) for night in (1, 2)]
QUERY = "```sql\nselect run_at, candidate, cost_usd from runs\n```\n"
BARS = {
    "mark": "bar",
    "encoding": {"x": {"field": "candidate"}, "y": {"field": "cost_usd", "type": "quantitative"}},
}


def chart(spec):
    return f"```vega-lite\n{spec if isinstance(spec, str) else json.dumps(spec)}\n```\n"


def test_a_page_has_its_tab_words_table_chart_and_twin(build):
    write(
        "reports/spend.md",
        f"# What we *spend*\n\nIn **all**.\n\n## By run\n\n{QUERY}\n{chart(BARS)}\nSo far.\n",
    )
    site = build(*RUNS, config=CONFIG)
    page = site.raw("pages/spend.html")
    assert '<a href="pages/spend.html">What we spend</a>' in site.raw("index.html")
    order = ["<strong>all</strong>", "<h2>By run</h2>", ">cost_usd</text>", "2 Mar 2026, 02:00", "So far."]
    assert sorted(order, key=page.index) == order
    assert "style=" not in page
    twin = site.raw("pages/spend.md")
    assert "\nIn **all**.\n" in twin
    assert "| 2 Mar 2026, 02:00 | a | 1 |" in twin


def test_a_second_build_gives_the_same_bytes_even_with_clipping_and_gradients(build):
    colour = {"field": "cost_usd", "type": "quantitative"}
    spec = {"mark": {"type": "point", "clip": True}, "encoding": BARS["encoding"] | {"color": colour}}
    write("reports/a.md", QUERY + chart(spec))
    first = build(*RUNS, config=CONFIG).raw("pages/a.html")
    assert "clip-path=" in first
    assert build().raw("pages/a.html") == first


@pytest.mark.parametrize(("publish", "seen"), [("numbers", ""), ("notes", "NOTE"), ("text", "NOTE ANSWER")])
def test_it_sees_only_what_publish_allows(build, publish, seen):
    write("reports/a.md", "```sql\nfrom trials\n```\n```sql\nfrom internal.results\n```")
    site = build(
        run(trials("s", "f", notes="NOTE", output="ANSWER")), config=f'{CONFIG}\npublish = "{publish}"'
    )
    assert [word for word in ("NOTE", "ANSWER") if word in site.raw("pages/a.html")] == seen.split()


def test_results_and_raw_html_stay_text(build):
    write("reports/a.md", f"<script>x</script>\n\n{QUERY}{chart(BARS)}")
    site = build(run(scenarios("p", cost_usd=1), candidate="<img src=x> [a](b) | c"), config=CONFIG)
    page = site.raw("pages/a.html")
    assert "<img" not in page
    assert "<script>x" not in page
    assert r"\<img src=x\> \[a\](b) \| c" in site.raw("pages/a.md")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("```sql\nselect 1,\n  nope\nfrom runs\n```", 5, "nope"),
        ("```sql\nfrom read_text('evalcard.toml')\n```", 4, "Cannot access file"),
        ("```sql\ndrop view runs\n```", 4, "must be one SELECT"),
        ("```sql\nselect 1; select 2\n```", 4, "must be one SELECT"),
        ("```sql\nfrom range(1000000000000)\n```", 4, "more than the limit of 10,000 rows"),
        ("```sql\nselect sum(hash(range)) from range(1000000000000)\n```", 4, "took more than the limit"),
        (chart(BARS), 4, "add a `sql` fence above"),
        (QUERY + chart('{\n"mark": bar}'), 8, "not valid JSON"),
        (QUERY + chart("[]"), 7, "must be an object"),
        (QUERY + chart(BARS | {"mark": "barr"}), 7, "not valid Vega-Lite"),
        (QUERY + chart({"mark": "bar", "encoding": {"x": {"field": "cost"}}}), 7, "no column 'cost'"),
        (QUERY + chart({"layer": [BARS | {"data": {"url": "evalcard.toml"}}]}), 7, "remove `data`"),
        (QUERY + chart({"mark": "image", "encoding": {"url": {"field": "candidate"}}}), 7, "remove `url`"),
        (QUERY + chart(BARS | {"transform": [{"filter": "nope("}]}), 7, "cannot be drawn"),
        (QUERY + chart(BARS | {"transform": [{"filter": "nope > 1"}]}), 7, "cannot be drawn"),
    ],
)
def test_a_fault_stops_the_build_at_its_line(given, evalcard, project, monkeypatch, text, line, message):
    if "hash" in text:
        monkeypatch.setattr(query, "MOST_SECONDS", 0.1)
    given(*RUNS, config=CONFIG)
    write("reports/a.md", f"# A\n\n{text}")
    result = evalcard("build")
    assert result.status == 1
    assert result.stderr.startswith(f"error: reports/a.md: line {line}: ")
    assert message in result.stderr
    assert not (project / "site/index.html").exists()


def test_a_long_table_says_that_it_is_cut_and_an_empty_one_that_it_is_empty(build):
    write("reports/a.md", "```sql\nfrom range(600)\n```\n```sql\nfrom runs where false\n```")
    words = build(*RUNS, config=CONFIG).words("pages/a.html")
    assert "The first 500 of 600." in words
    assert "The query gives no rows." in words


def test_a_glob_that_matches_nothing_and_two_files_of_one_name_are_named(given, evalcard):
    given(*RUNS, config='pages = ["**/a.md"]')
    assert "'**/a.md' matches no file" in evalcard("build").stderr
    write("x/a.md", "")
    write("y/a.md", "")
    assert "x/a.md and y/a.md: both would be one page" in evalcard("build").stderr
