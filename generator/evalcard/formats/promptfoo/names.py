"""Names for promptfoo's tests and columns, which it identifies only by position."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from evalcard.formats.names import brief, digest, numbered, portable, portable_names
from evalcard.formats.source import Record
from evalcard.formats.texts import as_text
from evalcard.model.redaction import Redactor, true_fingerprint

SET_AT_RUN_TIME = re.compile(r"__.*|_conversation|sessionIds?")
_OF_ONE_RUN = re.compile(r"(?i)(run|build|job)_?(id|number)|(git_?)?(commit|sha)|nonce")
_DEFINING = ("type", "value", "threshold", "weight")
_LONGEST_NAME = 100
HIDDEN = "test #"
# promptfoo labels a prompt from a file `LABEL: PATH: TEXT` or `PATH: TEXT`, and one from a table `Prompt 1 - TEXT`.
_QUOTING_LABEL = re.compile(
    r"(?s)(?:(?:(?P<label>[^\n]+?): )??(?P<path>(?:[A-Z]:)?[^:\n]+\.(?:txt|md|j2|jsonl?|ya?ml|py)): "
    r"|(?P<row>Prompt \d+) - )(?P<text>.*)"
)


def split_label(label: str, template: str | None = None) -> tuple[str, str | None]:
    """Split a prompt's label into its name and the text that promptfoo appended to it, if any."""
    if label == template:
        return label, None
    if match := _QUOTING_LABEL.fullmatch(label):
        name, text = match["label"] or match["path"] or match["row"], match["text"]
        # Some kinds of file are quoted only in part, perhaps cut in the middle of a character.
        quoted = text.removesuffix("...")[:-1]
        if template.startswith(quoted) if template else " " not in (match["path"] or ""):
            return name, text
    if template and label.endswith(f": {template}"):
        return label.removesuffix(f": {template}"), template
    return label, None


def unlabelled(text: str) -> str:
    """The name of a prompt that has no label. Names are always published, so it must not quote the prompt."""
    return f"prompt #{digest(text)}"


def label_of(row: Record) -> str:
    prompt = row.get("prompt") or {}
    return str(prompt.get("label") or prompt.get("display") or row.get("promptId") or "")


def candidates(
    rows: list[Record], templates: dict[int, str], redactor: Redactor, warn: Callable[[str], None]
) -> list[tuple[str, str]]:
    """Each row's candidate and model. `templates` holds the prompt of each column."""
    columns = [_column(row) for row in rows]
    distinct = sorted(set(columns))
    splits = [split_label(label, templates.get(place)) for place, _, _, label in distinct]
    parts = [(*column[1:3], name.strip()) for column, (name, _) in zip(distinct, splits, strict=True)]
    short = portable_names(text for each in parts for text in each)
    # promptfoo gives a prompt with no label its own text for one.
    texts = {text.strip() for text in (*templates.values(), *map(_rendered, rows)) if text}
    names = []
    for _, provider, label in parts:
        prompt = unlabelled(short[label]) if label in texts or "{{" in label else short[label]
        names.append(" / ".join(brief(part, redactor) for part in (short[provider], prompt) if part))
    named = {}
    for column, name, own, (_, text) in zip(distinct, names, numbered(names), splits, strict=True):
        # The prompts of one file can have no labels of their own.
        if own != name and text is None:
            warn(f"several columns are called {name!r} and are numbered by their order; give each a `label`")
        named[column] = own, short[column[1]]
    return [named[column] for column in columns]


def _rendered(row: Record) -> str | None:
    return as_text((row.get("prompt") or {}).get("raw"))


def _column(row: Record) -> tuple[int, str, str, str]:
    provider = row.get("provider") or {}
    model = provider.get("id") or ""
    return row.get("promptIdx") or 0, model, provider.get("label") or model, label_of(row)


def scenarios(rows: list[Record], table: Record, redactor: Redactor, ignored: list[str]) -> Iterator[Record]:
    """Each row's scenario and version."""
    listed = _tests_by_vars(table)
    tests = [row.get("testCase") or _listed_test(row, listed) for row in rows]
    variables = [_variables(test, row, ignored) for test, row in zip(tests, rows, strict=True)]
    short = portable_names(text for each in variables for text in each.values())
    first_versions: dict[str, str] = {}
    for test, each in zip(tests, variables, strict=True):
        description = portable(str(test.get("description") or "").strip())
        name = _name(brief(description, redactor, _LONGEST_NAME), {key: short[each[key]] for key in each})
        version = digest([_checks(test.get("assert")), test.get("threshold")])
        # Assertions stay out of the name, so that editing one keeps the history, unless nothing else differs.
        if first_versions.setdefault(name, version) != version:
            name = f"{name} #{version}"
        quotes_input = not description and "=" in name
        yield {"scenario": name, "version": version} | (
            {"public_name": public_name(name)} if quotes_input else {}
        )


def public_name(name: str) -> str:
    """A publishable name for a test that is named by its variables. It is the same if the name was redacted first."""
    return f"test {true_fingerprint(name)}"


def volatile_variables(rows: list[Record], at: datetime, ignored: list[str]) -> list[str]:
    """The variables that seem to change with every run: they hold its date, or are shared under a name such as run_id."""
    days = [at + timedelta(days=shift) for shift in (-1, 0, 1)]
    dates = [
        f"{day:{form}}" for day in days for form in ("%Y-%m-%d", "%Y%m%d", "%Y/%m/%d", f"%B {day.day}, %Y")
    ]
    variables = [_variables(row.get("testCase") or {}, row, ignored) for row in rows]
    return [
        key
        for key in variables[0]
        if all(any(date in each.get(key, "")[:_LONGEST_NAME] for date in dates) for each in variables)
        or (_OF_ONE_RUN.fullmatch(key) and all(each.get(key) == variables[0][key] for each in variables))
    ]


def _name(description: str, variables: dict[str, str]) -> str:
    """Name a test by its description and variables. The variables always count, so a later namesake renames nothing."""
    if description or not variables:
        return f"{description} #{digest(variables)}" if variables else description or "test"
    shown: list[str] = []
    for key, text in sorted(variables.items()):
        if "\n" not in text and len(", ".join([*shown, f"{key}={text}"])) <= _LONGEST_NAME:
            shown.append(f"{key}={text}")
    name = ", ".join(shown) or "test"
    return name if len(shown) == len(variables) else f"{name} #{digest(variables)}"


def _variables(test: Record, row: Record, ignored: list[str]) -> dict[str, str]:
    """A test's variables as text.

    The test's own are preferred, since the row's hold files' content in place of their names.
    """
    used = row.get("vars") or {}
    return {
        key: as_text(used.get(key, value) if isinstance(value, list) else value) or ""
        for key, value in (test.get("vars") or used).items()
        if key not in ignored and not SET_AT_RUN_TIME.fullmatch(key)
    }


def _checks(assertions: list[Record] | None) -> list[object]:
    return [
        [portable(json.dumps(list(map(each.get, _DEFINING)))), *_checks(each.get("assert"))]
        for each in assertions or ()
    ]


def _tests_by_vars(table: Record) -> dict[str, list[Record]]:
    """Index a version 2 report's tests by their variables, since its table is in another order than its rows."""
    tests = defaultdict(list)
    for line in table.get("body") or ():
        test = {"description": line.get("description")} | (line.get("test") or {})
        variables = test.get("vars") or dict(zip(table["head"].get("vars", ()), line["vars"], strict=False))
        tests[digest(variables)].append(test)
    return tests


def _listed_test(row: Record, listed: dict[str, list[Record]]) -> Record:
    tests = listed.get(digest(row.get("vars") or {}), [{}])
    results = (row.get("gradingResult") or {}).get("componentResults") or ()
    checks = _checks([result.get("assertion") or {} for result in results])
    return next((test for test in tests if _checks(test.get("assert")) == checks), tests[0])
