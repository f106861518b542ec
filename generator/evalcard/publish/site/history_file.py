"""history.jsonl: one short, stable line per run."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from evalcard.formats.history_file import run_from_line
from evalcard.ingest.collect import Collection, RunKey, run_key
from evalcard.ingest.migrations import regrouped_lines
from evalcard.model.config import read_text
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import plural

FILE_NAME = "history.jsonl"

Lines = dict[RunKey, str]

_MOST_NAMES = 20
_DIGITS = {"cost_usd": 6, "judge_cost_usd": 6, "p50_ms": 1, "p95_ms": 1}
_CONFLICT_MARK = re.compile(r"([<|=>])\1{6}(?: .*)?\s*")


@dataclass(frozen=True)
class OldHistory:
    lines: Lines
    is_conflicted: bool = False
    regrouped: int = 0
    """How many lines were left out because their runs are now read as part of another, or renamed."""


@dataclass(frozen=True)
class HistoryChange:
    added: int
    restated: int
    dropped: int
    is_reordered: bool = False
    new_verdicts: int = 0
    is_conflicted: bool = False

    @classmethod
    def between(cls, before: OldHistory, new: Lines) -> "HistoryChange":
        old = before.lines
        shared = [key for key in old if key in new]
        changed = [key for key in shared if old[key] != new[key]]
        return cls(
            added=len(new) - len(shared),
            restated=len(changed) + before.regrouped,
            dropped=len(old) - len(shared),
            is_reordered=shared != [key for key in new if key in old],
            new_verdicts=sum(_verdict(old[key]) != _verdict(new[key]) for key in changed),
            is_conflicted=before.is_conflicted,
        )

    @property
    def is_current(self) -> bool:
        return not (self.added or self.restated or self.dropped or self.is_reordered or self.is_conflicted)

    def __str__(self) -> str:
        counts = {"added": self.added, "restated": self.restated, "dropped": self.dropped}
        parts = [f"{plural(count, 'line')} {verb}" for verb, count in counts.items() if count]
        parts += [f"{plural(self.new_verdicts, 'verdict')} changed"] * bool(self.new_verdicts)
        parts += ["both sides of a merge conflict"] * self.is_conflicted
        return ", ".join(parts) or ("lines reordered" if self.is_reordered else "unchanged")


def _verdict(line: str) -> object:
    return json.loads(line).get("verdict")


def current_lines(records: Iterable[dict[str, Any]]) -> Lines:
    lines = {}
    for record in records:
        line = {column: _compact(column, value) for column, value in record.items()}
        text = json.dumps(line, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
        # Some line readers also split at these two.
        lines[record["suite"], record["candidate"], record["run"]] = text.replace(
            "\u2028", "\\u2028"
        ).replace("\u2029", "\\u2029")
    return lines


def _compact(column: str, value: object) -> object:
    if isinstance(value, float):
        return round(value, _DIGITS.get(column, 4))
    if isinstance(value, dict):
        # Four places, or four digits of a figure too small for that.
        return {
            name: round(each, 4) if abs(each) >= 0.1 else float(f"{each:.4g}") for name, each in value.items()
        }
    return value[:_MOST_NAMES] if isinstance(value, list) and column != "own_metrics" else value


def read_history(
    path: Path, collection: Collection, warn: Callable[[str], None], *, may_discard: bool = False
) -> OldHistory:
    """Read the file's lines, from both sides of any merge conflict, except those of regrouped or renamed runs."""
    lines: Lines = {}
    damaged, is_conflicted, side = [], False, ""
    for number, line in enumerate(read_text(path).split("\n") if path.exists() else (), start=1):
        if mark := _CONFLICT_MARK.fullmatch(line):
            is_conflicted, side = True, mark[1]
        # Git may also show the common ancestor, whose lines a side dropped or restated on purpose.
        elif line.strip() and side != "|":
            try:
                lines[run_key(as_totals(line))] = line
            except (ValueError, ValidationError, TypeError, AttributeError):
                damaged.append(number)
    if damaged and not may_discard:
        raise EvalcardError(
            f"{path}: line {damaged[0]} is not a line of evalcard's history. Restore the file from git, "
            "or move it away; --prune writes it afresh from the inputs"
        )
    if damaged:
        warn(f"{path}: {plural(len(damaged), 'damaged line')} dropped")
    if is_conflicted:
        warn(f"{path} holds a merge conflict; a build writes it again from both sides")
    if regrouped := regrouped_lines(lines, collection):
        warn(
            f"{path}: {plural(len(regrouped), 'line')} restated, such as {' / '.join(regrouped[0])}, "
            "because its results are now read as part of another run or under a corrected name or time"
        )
    for key in regrouped:
        del lines[key]
    return OldHistory(lines, is_conflicted, len(regrouped))


def as_totals(line: str) -> Run:
    return run_from_line(json.loads(line))


def to_text(lines: Lines) -> str:
    return "".join(f"{line}\n" for line in lines.values())


class LostRunsError(EvalcardError):
    def __init__(self, path: Path, lost: list[RunKey]) -> None:
        lacking = f"holds {plural(len(lost), 'run')} that the inputs lack, such as {' / '.join(lost[0])}."
        self.summary = f"{path.name} {lacking}"
        super().__init__(
            f"{path} {lacking} To keep them as totals, copy this file among the inputs. "
            "Building with --prune drops them from the history, its trends and its baselines"
        )
