"""The [[notes]] entries that would accept what blocks a gate."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime

from evalcard.health.findings import Finding
from evalcard.health.state import Health
from evalcard.history.changes import changed_settings
from evalcard.history.records import RunSummary
from evalcard.support.times import format_time

# A fall of more scenarios than this is known by its level alone.
_MOST_SCENARIOS = 20


def notes_for(health: Health, proposed_at: datetime | None) -> str:
    """Write the notes that accept what blocks. A pull request, run at `proposed_at`, gets one apart from main's."""
    own = [each for each in health.blocking if proposed_at and each.confirmed_by is health.track.latest]
    older = [each for each in health.blocking if each not in own]
    notes = [note_for_runs(older)] if older else []
    if proposed_at and own:
        notes.append(_note_for_proposal(health, own, proposed_at))
    return "\n\n".join(notes)


def note_for_runs(findings: Sequence[Finding]) -> str:
    """Write a note that accepts the run that confirmed the newest finding, and so every earlier one too."""
    return note_for_run(
        max((each.confirmed_by or each.noticed_by for each in findings), key=lambda run: run.run_id)
    )


def note_for_run(run: RunSummary) -> str:
    when = run.run if run.run == format_time(run.run_at) else _text(run.run)
    return _note({"suite": _text(run.suite), "candidate": _text(run.candidate), "accept": when})


def note_for_trimmed(run: RunSummary) -> str | None:
    """Write a note for an acceptance matrix whose only fault is that it shrank, which only a person can approve."""
    is_trimmed = run.all_must_pass and run.gaps == ["min_coverage"] and not run.is_under_threshold
    return note_for_run(run) if is_trimmed else None


def _note_for_proposal(health: Health, findings: Sequence[Finding], at: datetime) -> str:
    """Write a note that describes the fall itself, since main's run will have another id and time."""
    run, suite = health.track.latest, health.suite
    # What is only watched tonight may be confirmed on the main branch.
    fallen = [*findings, *(each for each in health.watched if each.noticed_by is run)]
    levels = {name: f"{level:.4g}" for name, level in health.timeline.tracker.levels(fallen).items()}
    keys = {"suite": _text(run.suite), "accept": format_time(at), "levels": _table(levels)}
    listed = (each for each in findings if not each.is_broad and len(each.scenarios) <= _MOST_SCENARIOS)
    if scenarios := sorted({name for each in listed for name in each.scenarios}):
        keys["scenarios"] = json.dumps(scenarios, ensure_ascii=False)
    changed = changed_settings(before, run) if (before := suite.previous(run)) else []
    if params := {each.name: _text(run.params[each.name]) for each in changed if each.name in run.params}:
        keys["params"] = _table(params)
    return _note(keys)


def _note(keys: Mapping[str, str]) -> str:
    lines = (f"{key} = {value}" for key, value in keys.items())
    return "\n".join(["[[notes]]", *lines, 'text = "Why this level is acceptable."'])


def _table(values: Mapping[str, str]) -> str:
    cells = (
        f"{key if key.isascii() and key.isidentifier() else _text(key)} = {value}"
        for key, value in values.items()
    )
    return f"{{ {', '.join(cells)} }}"


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)
