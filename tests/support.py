"""Builders for the result files that tests feed to evalcard."""

import html
import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

FIRST_NIGHT = datetime(2026, 3, 1, 2, tzinfo=UTC)

_OUTCOMES = {"p": "pass", "f": "fail", "e": "error", "s": "skip"}


def at(night):
    """Night 1 is 2026-03-01T02:00:00Z. A fraction gives a time within the day."""
    return (FIRST_NIGHT + timedelta(days=night - 1)).strftime("%Y-%m-%dT%H:%M:%SZ")


def trials(scenario, outcomes, **fields):
    """One trial per letter of `outcomes`: pass, fail, error, skip. Each also gets `fields`."""
    return [{"scenario": scenario, "outcome": _OUTCOMES[letter], **fields} for letter in outcomes]


def figures(night=1, **fields):
    """A run of suite "demo" by candidate "a" that has only `metrics`."""
    return {"suite": "demo", "candidate": "a", "at": at(night), **fields}


def scenarios(outcomes, **fields):
    """One scenario per word, named s1, s2 and so on: scenarios("ppp pf e")."""
    words = enumerate(outcomes.split(), start=1)
    return [trial for number, word in words for trial in trials(f"s{number}", word, **fields)]


def tally(scenario, passed, scored, **fields):
    return {"scenario": scenario, "passed": passed, "scored": scored, **fields}


def run(*groups, night=1, **fields):
    """A run of suite "demo" by candidate "a", holding the given lists of trials.

    With no trials, tallies or totals, it holds one passing trial.
    """
    header = {"schema": "evalcard.run/1", "suite": "demo", "candidate": "a", "at": at(night)}
    if groups or not fields.keys() & {"trials", "tallies", "totals"}:
        fields["trials"] = [trial for group in groups or [scenarios("p")] for trial in group]
    return header | fields


def write(path, content):
    """Write bytes or text as they are, and anything else as JSON."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_runs(folder, *runs):
    """One new file per run, 001.json onwards. Returns the folder."""
    folder = Path(folder)
    unused = (path for number in count(1) if not (path := folder / f"{number:03}.json").exists())
    for each in runs:
        write(next(unused), each)
    return folder


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def fake_key(tail="A1b2C3d4"):
    """Assembled here so that no secret scanner trips over this repository."""
    return "sk-" + "ant-api03-" + tail * 5


class BuiltSite:
    def __init__(self, folder):
        self.folder = folder

    def raw(self, name):
        [path] = self.folder.glob(name)
        return path.read_text(encoding="utf-8")

    def words(self, name="index.html"):
        """What a reader sees on a page, on one line."""
        markup = re.sub(r"</?(?:a|code|i|span|strong)\b[^>]*>", "", self.raw(name))
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}
