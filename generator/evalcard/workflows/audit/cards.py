"""One row of the audit matrix, as a cell of the grid and as a card."""

from collections.abc import Iterator, Sequence

from evalcard.model.config import Config
from evalcard.model.redaction import MARK
from evalcard.publish.components.blocks import Cell, Code, Link, Pill, Section, Text, hint
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show
from evalcard.support.slugs import slug
from evalcard.workflows.audit.matrix import JudgedRow, JudgedState
from evalcard.workflows.audit.observations import Evidence
from evalcard.workflows.audit.row import WEB_ADDRESS, AuditRow
from evalcard.workflows.audit.rules import supplied

PATH = "audit.html"

_PILLS: dict[JudgedState, Pill] = {
    "pass": Pill("pass", "Pass"),
    "pass-with-affordance": Pill("info", "Pass with affordance"),
    "degraded": Pill("flaky", "Degraded"),
    "blocked": Pill("fail", "Blocked"),
    "unsupported": Pill("skip", "Unsupported"),
    "not-yet-run": Pill("absent", "Not yet run"),
    "refused": Pill("error", "Refused"),
}
_FIELDS = {
    "limits": "Limits",
    "affordance": "Affordance",
    "follow_up": "Follow-up",
    "tool_calls": "Tool calls",
    "final_response": "Final response",
    "multi_turn": "Multi-turn",
    "latency": "Latency",
    "runtime": "Runtime",
    "endpoint": "Endpoint",
    "workflow": "Workflow",
}


def has_card(judged: JudgedRow) -> bool:
    return judged.state != "not-yet-run" or bool(judged.row and judged.row.follow_up)


class Rows:
    def __init__(self, contexts: Sequence[SuiteContext], config: Config) -> None:
        self._contexts = {each.suite.name: each for each in contexts}
        self._config = config
        # Made-up rows do not grow older as real runs arrive.
        alike = [each for each in contexts if each.settings.example and config.audit.example]
        self.newest = max((each.suite.runs[-1].run_at for each in alike or contexts), default=None)

    def cell(self, judged: JudgedRow) -> Cell:
        cell = Cell(pill=_pill(judged), sort=list(_PILLS).index(judged.state))
        if has_card(judged):
            text = "Why" if judged.refusals else self._age(judged) or "Details"
            return cell._replace(text=text, href=f"{PATH}#{_anchor(judged)}")
        return cell

    def card(self, judged: JudgedRow) -> Section:
        found, row = judged.combination, judged.row
        lead: Text = [_pill(judged)]
        items: list[Text] = []
        facts: list[tuple[str, Text]] = []
        if judged.refusals:
            lead = [*lead, f" {judged.place}"]
            reasons: list[Text] = [[reason] for reason in judged.refusals]
            items = reasons if self._shows_text(judged) else [hint("`evalcard validate` says why.")]
        elif row:
            if judged.at:
                lead = [*lead, " " + ", ".join(filter(None, (show.day(judged.at), self._age(judged))))]
            elif judged.evidence:
                lead = [*lead, " Undated"]
            facts = list(self._facts(judged, row))
        return Section(
            title=f"{found.model} ({found.provider}) on {found.surface}"
            if found
            else "A row that names no combination",
            anchor=_anchor(judged),
            lead=lead,
            facts=facts,
            items=items,
            is_half=True,
        )

    def _age(self, judged: JudgedRow) -> str | None:
        if judged.at is None or self.newest is None:
            return None
        days = (self.newest.date() - judged.at.date()).days
        return "after the newest run" if days < 0 else f"{show.plural(days, 'day')} old"

    def _shows_text(self, judged: JudgedRow) -> bool:
        cited = [self._config.settings(each.run.suite) for each in judged.evidence if each.run]
        return all(settings.publish != "numbers" for settings in (self._config.defaults, *cited))

    def _facts(self, judged: JudgedRow, row: AuditRow) -> Iterator[tuple[str, Text]]:
        given, shows_text = supplied(judged.evidence), self._shows_text(judged)
        if judged.evidence:
            yield "Scenarios", [self._scenarios(judged)]
            yield (
                "Evidence",
                [part for each in judged.evidence for part in ("\n", self._cited(each), _remark(each))][1:],
            )
        if not shows_text:
            calls = [each.calls for each in judged.evidence if each.calls is not None]
            given.pop("runtime", None)
            given |= {"tool_calls": show.plural(sum(calls), "call")} if calls else {}
        for key, title in _FIELDS.items():
            value = getattr(row, key) if shows_text else None
            stated = ", ".join(value) if isinstance(value, list) else value
            if key in given:
                yield title, [given[key], *(["\nStated: ", *_with_links(stated)] if stated else [])]
            elif stated:
                yield title, _with_links(stated) if key != "endpoint" else [stated]
        if commit := row.commit or given.get("commit"):
            home = (self._config.repository or "").rstrip("/").removesuffix(".git")
            yield "Commit", [Link(commit[:12], f"{home}/commit/{commit}") if home else Code(commit[:12])]

    def _scenarios(self, judged: JudgedRow) -> str:
        found, required = judged.coverage, self._config.audit.required
        passed = sum(found.get(name) == "pass" for name in required)
        basis = "read from the evidence" if judged.is_observed else "as stated"
        lines = [f"{passed:,} of {len(required):,} required passed, {basis}"]
        if missed := [name for name, status in found.items() if status not in ("pass", "skip")]:
            lines.append(f"Did not pass: {show.listed(missed)}")
        if passed and (absent := [name for name in required if found.get(name, "skip") == "skip"]):
            lines.append(f"Not shown: {show.listed(absent)}")
        return "\n".join(lines)

    def _cited(self, cited: Evidence) -> str | Link | Code:
        if cited.run:
            link = self._contexts[cited.run.suite].run_links[cited.run.run_id]
            return Link(f"Run of {cited.run.suite}, {link.text}", link.href)
        return _link(cited.name) if cited.kind == "link" else Code(cited.name)


def _remark(cited: Evidence) -> str:
    if not cited.is_observed:
        return " (not checked)"
    return f" ({cited.remark.removesuffix('.')})" if cited.remark else ""


def _pill(judged: JudgedRow) -> Pill:
    """Choose the row's pill. A pass that nothing checked is not green."""
    return Pill("skip", "Stated pass") if judged.is_stated_pass else _PILLS[judged.state]


def _anchor(judged: JudgedRow) -> str:
    return f"row-{slug(f'{judged.combination} {judged.place}')}"


def _link(address: str) -> str | Link:
    """Make a link, unless redaction changed the address so that it would lead nowhere."""
    return Link(address, address) if WEB_ADDRESS.fullmatch(address) and MARK not in address else address


def _with_links(text: str) -> Text:
    parts: list[str | Link] = []
    end = 0
    for match in WEB_ADDRESS.finditer(text):
        address = match[0].rstrip(".,;:)`'")
        parts += [text[end : match.start()], _link(address)]
        end = match.start() + len(address)
    return [*parts, text[end:]]
