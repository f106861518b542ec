"""One trial's conversation, with each check beside its evidence."""

import re

from evalcard.history.conversations import TrialKey
from evalcard.model.conversation import CheckResult, Entry
from evalcard.publish.components.blocks import (
    Cell,
    Column,
    Columns,
    Figure,
    Fold,
    Notice,
    Page,
    Pill,
    Section,
    Turn,
    joined,
    tabulate,
)
from evalcard.publish.components.context import SCENARIO_PILLS, SuiteContext
from evalcard.publish.site.addresses import transcript_page
from evalcard.support import formatting as show

# A run file from elsewhere may hold a transcript of any size.
_MOST_ENTRIES = 300
_MOST_CHECKS = 100
_LONGEST_TEXT = 4200
_MOST_CHARACTERS = 150_000
_DEEPEST = 3
_TAG = re.compile(r"</?[\w -]{1,40}>")
_CHECK_PILLS = SCENARIO_PILLS | {"skip": Pill("skip", "Not judged")}


def page(context: SuiteContext, key: TrialKey) -> Page:
    run_id, scenario, number = key
    run, conversation = context.suite.by_id[run_id], context.details.conversations[key]
    trial = next(each for each in context.details.recent_trials[run_id, scenario] if each.trial == number)
    entries, checks = conversation["entries"][:_MOST_ENTRIES], conversation.get("checks", [])[:_MOST_CHECKS]
    is_cut = len(entries) < len(conversation["entries"]) or any(entry["role"] == "gap" for entry in entries)
    passed = sum(check["outcome"] == "pass" for check in checks)
    texts = sum(1 + ("result" in entry) for entry in entries)
    room = min(_LONGEST_TEXT, _MOST_CHARACTERS // max(1, texts))
    turns = [_turn(place, entry, checks, room) for place, entry in enumerate(entries)]
    return Page(
        kind="transcript",
        path=transcript_page(run, scenario, number),
        title=f"{show.shorten(scenario, 80)}, trial {number}",
        heading=f"{scenario}, trial {number}",
        eyebrow=joined([context.scenario_links[scenario], context.run_links[run_id], run.candidate], " · "),
        summary=[
            _CHECK_PILLS[trial.outcome],
            f" {passed} of {show.plural(len(checks), 'check')} met." if checks else "",
        ],
        notices=[
            Notice(["A judge model decided the checks marked model-labelled. No person has confirmed them."])
        ]
        * any(check.get("model_labelled") for check in checks),
        figures=[
            _calls(conversation["entries"], trial.metrics or {}),
            Figure("Tokens in", show.tokens(trial.input_tokens), f"{show.tokens(trial.output_tokens)} out"),
            Figure(
                "Cost",
                show.money(trial.cost_usd, is_estimate=not trial.cost_is_reported),
                _note(trial.cost_usd, "as recorded" if trial.cost_is_reported else "estimated"),
            ),
            Figure("Time", show.duration(trial.latency_ms), _note(trial.latency_ms, "start to finish")),
        ],
        sections=[
            *([_checks(checks, len(entries))] if checks else []),
            Section(
                title="Conversation", lead=["Part of it is left out, for its length."] * is_cut, turns=turns
            ),
        ],
    )


def _calls(entries: list[Entry], metrics: dict[str, float | None]) -> Figure:
    """Count tool calls. Where the entries are an excerpt, the trial's metrics give the whole count."""
    kept = [entry for entry in entries if entry["role"] in ("tool", "handoff")]
    is_cut = any(entry["role"] == "gap" for entry in entries)
    made, failed = (metrics.get(name) if is_cut else None for name in ("tool_calls", "tool_errors"))
    seen = f"{sum(bool(each.get('is_error')) for each in kept):,}{' of those shown' * is_cut}"
    return Figure(
        "Tool calls",
        f"{len(kept):,}{'+' * is_cut}" if made is None else f"{made:,.0f}",
        f"{seen} failed" if failed is None else f"{failed:,.0f} failed",
    )


def _note(value: float | None, known: str) -> str:
    return "not recorded" if value is None else known


def _checks(checks: list[CheckResult], entries: int) -> Section:
    rows = [
        [
            Cell(
                show.shorten(check["check"], 300),
                f"#entry-{place}" if (place := check.get("entry", entries)) < entries else None,
                note="model-labelled" if check.get("model_labelled") else None,
            ),
            Cell(pill=_CHECK_PILLS[check["outcome"]]),
            Cell(show.shorten(check.get("evidence", ""), 500)),
        ]
        for check in sorted(checks, key=lambda check: check["outcome"] == "pass")
    ]
    columns: Columns = ["Check", Column("Result", "status"), Column("Evidence")]
    return Section(title="Checks", table=tabulate(columns, rows, stacks=True))


def _turn(place: int, entry: Entry, checks: list[CheckResult], room: int) -> Turn:
    role, depth, text = (
        entry["role"],
        min(entry.get("depth", 0), _DEEPEST),
        show.shorten(entry.get("text", ""), room),
    )
    marks = [
        Pill(_CHECK_PILLS[check["outcome"]].tone, show.shorten(check["check"], 60))
        for check in checks
        if check.get("entry") == place
    ]
    anchor = f"entry-{place}"
    if role == "system" and entry.get("is_error"):
        return Turn(anchor, "fault", depth, "Request to the model failed", text, marks=marks)
    if role == "system":
        return Turn(
            anchor, role, depth, "System", _gist(_TAG.sub(" ", text)), [Fold("Text", text)], marks=marks
        )
    if role not in ("tool", "handoff"):
        speakers = {
            "user": "Task" if depth else "User",
            "aside": "User, by command" if text.startswith(("/", "!")) else "User, mid-turn",
            "agent": "Sub-agent" if depth else "Agent",
            "gap": "",
        }
        return Turn(anchor, "user" if role == "aside" else role, depth, speakers[role], text, marks=marks)
    folds = [Fold("Task" if role == "handoff" else "Arguments", text)] if text else []
    if "result" in entry:
        folds.append(Fold("Result", show.shorten(entry["result"], room) or "(empty)"))
    state = (
        Pill("fail", "Failed")
        if entry.get("is_error")
        else None
        if "result" in entry
        else Pill("skip", "No result")
    )
    tool = show.shorten(entry.get("tool", "tool"), 80)
    speaker = f"Hand-off ({tool})" if role == "handoff" else tool
    return Turn(anchor, role, depth, speaker, _gist(text), folds, state, marks)


def _gist(text: str) -> str:
    return show.shorten(" · ".join(" ".join(line.split()) for line in text.splitlines() if line.strip()), 110)
