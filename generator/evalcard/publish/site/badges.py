"""Status badges: shields.io's endpoint format, and an SVG that needs no other host."""

import json
import unicodedata
from dataclasses import dataclass

from evalcard.health.project import ProjectHealth, SuiteHealth
from evalcard.history.measures import of_run
from evalcard.publish.components.blocks import Tone
from evalcard.publish.components.measures import leading
from evalcard.publish.components.states import gated_states, project_pill, suite_pill
from evalcard.support.formatting import number, one_line, shorten

# shields.io's name for each colour, and a shade of it dark enough to carry white text.
_FILLS = {
    "brightgreen": "#1a7f37",
    "red": "#c0322b",
    "yellow": "#8a6500",
    "lightgrey": "#6b7280",
    "blue": "#2b55c7",
}
_COLOURS: dict[Tone, str] = {
    "pass": "brightgreen",
    "fail": "red",
    "flaky": "yellow",
    "error": "yellow",
    "skip": "lightgrey",
    "info": "blue",
}


@dataclass(frozen=True)
class Badge:
    label: str
    message: str
    colour: str

    @property
    def fill(self) -> str:
        return _FILLS[self.colour]

    @property
    def widths(self) -> tuple[int, int]:
        return _width(self.label), _width(self.message)

    def to_json(self) -> str:
        endpoint = {"schemaVersion": 1, "label": self.label, "message": self.message, "color": self.colour}
        return json.dumps(endpoint, ensure_ascii=False) + "\n"


def suite_badge(found: SuiteHealth) -> Badge:
    label, pill = shorten(one_line(found.suite.title), 40), suite_pill(found)
    run = found.deciding[0].deciding_run if found.deciding else None
    if found.state == "retired":
        return Badge(label, "retired", _COLOURS[pill.tone])
    if run is None or run.status == "error":
        colour = "red" if found.state == "regressed" else "lightgrey"
        return Badge(label, "outage" if run and run.errored else "no result", colour)
    message = f"{run.passed}/{run.scored} pass"
    if not run.scored:
        measures = leading(found.suite, run, found.deciding[0])
        main = next((each for each in measures if each.name == "score" or not run.measured), None)
        value = main and f"{shorten(one_line(main.name), 20)} {number(of_run(found.suite, run)[main].mean)}"
        message = value or f"{run.measured} scored"
    elif 0 < run.gated_scored < run.scored:
        message = f"{run.gated_passed}/{run.gated_scored} gated pass"
    word = "partial" if found.state == "incomplete" and run.status == "partial" else found.state
    return Badge(
        label, message if word in ("healthy", "failing") else f"{message}, {word}", _COLOURS[pill.tone]
    )


def site_badge(project: ProjectHealth) -> Badge:
    if len(project.suites) == 1:
        return suite_badge(project.suites[0])
    pill, states = project_pill(project), gated_states(project.suites)
    if not project.suites:
        return Badge("evals", "no result", "lightgrey")
    message = f"{states.count('healthy')}/{len(states)} suites healthy" if states else pill.word.lower()
    return Badge("evals", message, _COLOURS[pill.tone])


def _width(text: str) -> int:
    """Estimate a text's width in pixels. The SVG fits its text to it."""
    widths = (
        11 if unicodedata.east_asian_width(letter) in "WF" else 4 if letter in "ijlt/., " else 7
        for letter in text
    )
    return sum(widths) + 12
