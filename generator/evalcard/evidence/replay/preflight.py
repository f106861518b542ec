"""Check that requests hold no label and no secret, before any of them is sent."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evalcard.evidence.chat.client import secrets_of
from evalcard.evidence.leaks import is_home_made_label, is_label, label_in_text, leaks
from evalcard.evidence.replies import SHORTEST_KEY
from evalcard.model.answer import Adapter, Manifest, Request
from evalcard.model.config import Config
from evalcard.model.redaction import MARK, Redactor
from evalcard.model.scenario import Scenario
from evalcard.model.secret_shapes import setting_name

_EXPECTED = re.compile(r"""[\s"'{-]*expected["']?\s*[:=]""", re.IGNORECASE)


def redactor_for(adapter: Adapter, config: Config) -> Redactor:
    """Make a redactor that also hides the key and headers from the environment, whatever their shape."""
    secrets = [re.escape(each) for each in secrets_of(adapter) if len(each) >= SHORTEST_KEY]
    return Redactor([*config.redact, *secrets], personal=False)


def findings(
    requests: Sequence[Request], manifest: Manifest, scenarios: Mapping[str, Scenario], redactor: Redactor
) -> list[str]:
    found = []
    # A scenario's trials repeat one question, which is searched once.
    distinct = {
        (manifest.requests[each.id].scenario, each.model_dump_json(exclude={"id"})): each for each in requests
    }
    for (name, _), request in distinct.items():
        for part, value in request.model_dump(exclude={"run", "id"}).items():
            secrets = _secrets(value, part, redactor, is_setting=part == "context")
            found += [f"{name}: {place}" for place in (*leaks(value, scenarios[name], part), *secrets)]
        found += (
            f"{name}: context.{key} looks like a label; move it under ground_truth, or rename it"
            for key, value in request.context.items()
            if is_home_made_label(key, value) and not is_label(key, value, scenarios[name], is_outermost=True)
        )
    return list(dict.fromkeys(map(redactor.text, found)))


def sanitized(request: Request, scenario: Scenario, redactor: Redactor) -> Request:
    """Copy a request with its secrets redacted, and without labels or text that quotes them."""

    def clean(value: object, setting: str | None, *, is_outermost: bool = False) -> object:
        if isinstance(value, dict):
            return {
                redactor.name(key): clean(item, None if setting is None else setting_name(value, key))
                for key, item in value.items()
                if not is_label(key, item, scenario, is_outermost=is_outermost)
            }
        if isinstance(value, list):
            return [clean(item, setting) for item in value]
        if isinstance(value, str):
            value = _without_labels(redactor.text(value) if _has_secret(value, redactor) else value, scenario)
        return MARK if _has_secret(value, redactor, setting) else value

    context = {key: value for key, value in request.context.items() if not is_home_made_label(key, value)}
    parts = {
        part: clean(value, "" if part == "context" else None, is_outermost=True)
        for part, value in (request.model_dump(exclude={"run", "id"}) | {"context": context}).items()
    }
    return Request.model_validate(request.model_dump() | parts)


def _without_labels(text: str, scenario: Scenario) -> str:
    """Redact each line that names a label, with its values and the rest of any `expected` block around it."""
    lines, kept, start = text.split("\n"), [], 0
    while start < len(lines):
        line, end = lines[start], start + 1
        names_label = label_in_text(line, scenario)
        if names_label or _EXPECTED.match(line):
            block_end = _block_end(lines, start)
            if names_label or label_in_text("\n".join(lines[start:block_end]), scenario):
                line, end = MARK, block_end
        kept.append(line)
        start = end
    return MARK if label_in_text("\n".join(kept), scenario) else "\n".join(kept)


def _block_end(lines: Sequence[str], start: int) -> int:
    """Find where a key's values end. They go on while indented or listed under it, or while a bracket is open."""
    depth, unclosed, end = _indent(lines[start]), 0, start + 1
    for number in range(start + 1, len(lines)):
        unclosed += sum(map(lines[number - 1].count, "[{")) - sum(map(lines[number - 1].count, "]}"))
        if not (line := lines[number]).strip():
            continue
        if unclosed <= 0 and _indent(line) <= depth and not line.lstrip().startswith("- "):
            break
        end = number + 1
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _secrets(value: object, place: str, redactor: Redactor, *, is_setting: bool) -> Iterator[str]:
    """Yield each place that holds a secret.

    Keys are clues only in the context, since a tool may be named `get_secret`.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            if _has_secret(key, redactor):
                yield f"{place} has a secret-shaped key"
            inner = f"{place}.{setting_name(value, key)}"
            yield from _secrets(item, inner, redactor, is_setting=is_setting)
    elif isinstance(value, list):
        for item in value:
            yield from _secrets(item, place, redactor, is_setting=is_setting)
    elif _has_secret(value, redactor, place if is_setting else None):
        yield f"{place} holds a secret-shaped value"


def _has_secret(value: object, redactor: Redactor, setting: str | None = None) -> bool:
    before = redactor.count
    redactor.text(str(value))
    if setting:
        redactor.text(f"{setting}: {value}")
    return redactor.count > before
