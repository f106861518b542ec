"""Take secrets and home paths out of every string of a transcript."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from evalcard.evidence.transcripts.draft import Draft
from evalcard.evidence.transcripts.values import count
from evalcard.model.redaction import MARK, Redactor
from evalcard.model.remembered import Memory
from evalcard.model.secret_shapes import option_name, setting_name

# Not the middle of a URL or of a longer path; an escape such as \n in logged text may come before.
_START = r"(?:(?<![\w.~})\]])|(?<=\\[nrt])|(?<=\s-[A-Za-z]))"
_USER = r"[\w.@-]{0,63}\w"
_WINDOWS_USER = rf"(?:{_USER}(?: {_USER}){{1,2}}(?=\\)|{_USER}(?:~\d)?)"
_HOMES = (
    rf"(?:/var|/usr|/export|/mnt/[a-z]|/[a-z]|/System/Volumes/Data)?/(?:home|Users)/{_USER}",
    rf"[A-Za-z]:[\\/]{{1,4}}[Uu]sers[\\/]{{1,4}}{_WINDOWS_USER}",
    r"(?<!<)/root(?![\w-]|\.\w)",
    # Claude Code names a project's folder after its path, with dashes for slashes.
    r"(?<=[/\\])(?:[A-Z]-)?-(?:home|Users)-\w+",
)
_HINTS = ("home", "sers", "/root")
_LONGEST_HOME = 220
_SMALLEST_PIN = 1000
_WITHOUT_TEXT = frozenset({bool, int, float, datetime})
# A broad configured pattern must not break the words that give a transcript its structure.
_FIXED_FIELDS = frozenset({"source", "schema_version"})
_ID_FIELDS = frozenset({"tool_call_id", "source_call_id", "trajectory_id", "session_id", "subagent_id"})
_OWN_KEYS = frozenset(
    {
        *("name", "duration_ms", "retries", "redacted_secrets", "is_error", "is_handoff", "subagent_id"),
        *("subagent_result", "cache_write_tokens", "includes_subagents", "is_inferred", "context_management"),
        *("damaged_lines", "missing_subagents", "is_typed", "redacted_personal_data"),
    }
)


class Cleaner:
    def __init__(self, patterns: Sequence[str] = (), *, personal: bool = True) -> None:
        self._redactor = Redactor(patterns, personal=personal)
        # This user's home may be in a place that no pattern would guess.
        home = os.environ.get("HOME", "").rstrip("/")
        own = [home] if home.count("/") > 1 else []
        shapes = [*(rf"{re.escape(each)}(?![\w-])" for each in own), *_HOMES]
        self._home = re.compile(rf"(?=[/-]|[A-Za-z][:-]){_START}(?:{'|'.join(shapes)})")
        self._hints = (*_HINTS, *own)

    @property
    def secrets(self) -> int:
        return self._redactor.count

    def cleaned(self, of_one_file: Iterable[Draft]) -> list[Draft]:
        """Clean one file's drafts.

        Steps that repeat a value redacted elsewhere in the file are cleaned a second time.
        """
        drafts, memory = list(of_one_file), Memory()
        self._redactor.memory = memory
        for draft in drafts:
            self._draft(draft, lambda _step: True)
        memory.settle()
        for draft in drafts if memory else ():
            self._draft(draft, lambda step: any(memory.held_in(step.decode())))
        return drafts

    def _draft(self, draft: Draft, is_wanted: Callable[[bytes], bool]) -> None:
        before = {key: _stated(draft, key) - so_far for key, so_far in self._counts().items()}
        draft.edit_steps(self._model, is_wanted)
        for child in draft.children:
            self._draft(child, is_wanted)
        draft.header = draft.header.model_copy(deep=True)
        self._model(draft.header)
        for key, so_far in self._counts().items():
            if before[key] + so_far or key == "redacted_secrets":
                draft.header.extra[key] = before[key] + so_far

    def _counts(self) -> dict[str, int]:
        return {"redacted_secrets": self.secrets, "redacted_personal_data": self._redactor.personal_count}

    def _without_home(self, text: str) -> str:
        """Replace home folders with ~. The pattern is slow, so only the stretch that holds a hint is searched."""
        if not (found := list(filter(text.__contains__, self._hints))):
            return text
        start = max(0, min(map(text.find, found)) - _LONGEST_HOME)
        end = max(text.rfind(hint) + len(hint) for hint in found) + _LONGEST_HOME
        kept, done = [], 0
        for match in self._home.finditer(text, start, end):
            kept.append(text[done : match.start()])
            done = match.end()
        return "~".join([*kept, text[done:]])

    def _name(self, name: str) -> str:
        return name and self._without_home(self._redactor.name(name))

    def _model(self, model: BaseModel) -> None:
        fields = vars(model)
        for field, value in fields.items():
            if value and type(value) not in _WITHOUT_TEXT and field not in _FIXED_FIELDS:
                fields[field] = self._value(value, field)

    def _value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, str):
            return (
                self._name(value)
                if key in _ID_FIELDS
                else self._without_home(self._redactor.setting(key, value))
            )
        if type(value) is int and value >= _SMALLEST_PIN:
            return value if self._redactor.setting(key, str(value)) == str(value) else MARK
        if isinstance(value, dict):
            return self._mapping(value)
        if isinstance(value, list) and value and isinstance(value[0], BaseModel):
            return list(map(self._value, value))
        if isinstance(value, list):
            pairs = zip([None, *value], value, strict=False)
            return [self._value(each, option_name(before) or key) for before, each in pairs]
        if isinstance(value, BaseModel):
            self._model(value)
        return value

    def _mapping(self, mapping: dict[str, Any]) -> dict[str, Any]:
        clean: dict[str, Any] = {}
        for key, value in mapping.items():
            name = key if key in _OWN_KEYS else self._name(key)
            while name in clean:
                name += "'"
            clean[name] = self._value(value, setting_name(mapping, key))
        return clean


def _stated(draft: Draft, key: str) -> int:
    """Return a count that an earlier cleaning recorded."""
    own = count(draft.header.extra.get(key)) or 0
    return max(own, sum(_stated(child, key) for child in draft.children))
