"""A reader who chose a candidate stays with it."""

import html
import posixpath
import re

from tests.support import run, trials

CANDIDATES = ("wren", "heron", "finch")
CONFIG = '[defaults]\nfail_under = 0\npublish = "text"\n'


def nights(broken="heron", last=14):
    """A new judge breaks two candidates at once."""
    return [
        run(
            *(
                trials(
                    f"q{n}",
                    "f" if n < 6 and night > 10 and name in (broken, "finch") else "p",
                    labels={"topic": "ab"[n % 2]},
                    cost_usd=0.01 * (1 + 9 * (n == 0)),
                    latency_ms=100 + n,
                    confidence=0.9,
                    output=f"{name} says {n}",
                )
                for n in range(12)
            ),
            night=night,
            candidate=name,
            params={"judge": "old" if night <= 10 else "new"},
        )
        for night in range(1, last + 1)
        for name in CANDIDATES
        if night > 1 or name == "wren"
    ]


def whose(site, path):
    return next(
        (name for name in CANDIDATES if f" · {name} · " in site.raw(path).partition("</title>")[0]), None
    )


def links(site, path):
    """Less the way to the front page, and those that stand in a row, notice or card about another candidate."""
    own = whose(site, path)
    others = "|".join(name for name in CANDIDATES if name != own)
    markup = re.sub(
        r'(?s)<p class="brand">.*?</p>|<nav class="switch".*?</nav>|<details class="values.*?</details>',
        "",
        site.raw(path),
    )
    for block in (r"<tr>.*?</tr>", r'<p class="(?:notice|eyebrow|speaker).*?</p>', r"<section.*?</section>"):
        markup = re.sub(
            f"(?s){block}",
            lambda found: "" if re.search(others, re.sub("<[^>]*>", " ", found[0])) else found[0],
            markup,
        )
    for href in re.findall(r'<a [^>]*href="([^"#?]+\.html)', markup):
        yield posixpath.normpath(posixpath.join(posixpath.dirname(path), html.unescape(href)))


def test_every_link_from_a_candidates_pages_stays_with_it(build):
    site = build(*nights(), config=CONFIG)
    for name in CANDIDATES:
        waiting = [f"suites/demo/candidates/{name}/index.html"]
        seen = set(waiting)
        while waiting:
            path = waiting.pop()
            for target in set(links(site, path)) - seen:
                assert whose(site, target) == name, f"{path} leads to {target}"
                seen.add(target)
                waiting.append(target)
        kinds = {re.search(r'<body class="(\w+)-page', site.raw(path))[1] for path in seen}
        assert kinds >= {
            "overview",
            "scenarios",
            "scenario",
            "run",
            "month",
            "compare",
            "picker",
            "cost",
            "about",
        }


def test_a_scenario_link_opens_that_candidates_record(build):
    site = build(*nights(), config=CONFIG)
    assert "0 of 1 trial passed on 14 Mar" in site.words("suites/demo/candidates/heron/scenarios/q0.html")
    assert "Passing: at least 90%" in site.words("suites/demo/scenarios/q0.html")


def test_no_address_changes_its_candidate_when_another_breaks(build):
    runs = nights()
    site = build(*runs[:23], config=CONFIG)
    before = {
        path: whose(site, path)
        for path in site.files()
        if re.fullmatch(r"suites/.*(?<!questions)\.html", path)
    }
    build(*runs[23:])
    assert {path: whose(site, path) for path in before} == before
    assert "2 of 3 candidates are broken" in site.words("suites/demo/index.html")
