"""The samples of an Inspect log, reduced to what a trial needs."""

from collections.abc import Callable, Iterable
from string import ascii_uppercase
from typing import Any

from evalcard.formats.inspect.archive import Archive
from evalcard.formats.scoring import Reported, Scoring
from evalcard.formats.source import Record
from evalcard.formats.texts import explanations, target

# Reading a sample's text means unpacking its whole transcript, and no figure depends on it.
MOST_TEXTS = 10_000
MOST_TEXT_BYTES = 512 * 1024**2

_KEPT = (
    *("id", "epoch", "scores", "error", "limit", "metadata"),
    *("model_usage", "role_usage", "total_time", "working_time"),
)


def from_archive(archive: Archive) -> list[Record]:
    summaries = archive.summaries()
    rows = [reduced(summary) for summary in summaries]
    # Old summaries hold no tokens, times or errors.
    if not any("model_usage" in summary for summary in summaries):
        rows += map(_whole, archive.samples())
    return _latest(rows)


def from_json(log: Record) -> list[Record]:
    return _latest(map(_whole, log.get("samples") or ()))


def add_texts(
    pairs: Iterable[tuple[Record, Record]],
    archive: Archive | None,
    scoring: Scoring,
    warn: Callable[[str], None],
) -> None:
    """Add inputs and outputs to trials.

    From an archive, those that did not pass come first, then one pass of each scenario, up to a budget.
    """
    room, places, answered = MOST_TEXT_BYTES, MOST_TEXTS, set()
    for row, trial in sorted(pairs, key=lambda pair: scoring.seems_to_pass(pair[1])):
        has_passed = scoring.seems_to_pass(trial)
        if archive and "input" not in row:
            if (has_passed and row["id"] in answered) or (size := archive.sample_size(row)) is None:
                continue
            if size > room or not places:
                warn("it is so large that some inputs and outputs are left unread; no figure is affected")
                continue
            room, places, row = room - size, places - 1, _texts(archive.sample(row))
        if has_passed:
            answered.add(trial["scenario"])
        if isinstance(trial["outcome"], Reported):
            trial["outcome"] = Reported(if_missed=[*trial["notes"], *row["target"]])
        notes = [*trial["notes"], *row["reasons"], *row["target"]]
        trial.update(input=row["input"], output=row["output"], notes=notes)


def _latest(rows: Iterable[Record]) -> list[Record]:
    """Keep the last entry for each retried sample, sorted, since the log's order follows the scheduler."""
    latest = {(str(row["id"]), row["epoch"]): row for row in rows}
    return [latest[key] for key in sorted(latest)]


def reduced(sample: Record) -> Record:
    """Reduce a sample to its results and usage.

    `asked` is only for telling samples apart, and is never stored: a summary cuts it, perhaps through a secret.
    """
    messages = given if isinstance(given := sample.get("input"), list) else ()
    parts = (part for each in messages if isinstance(each.get("content"), list) for part in each["content"])
    media = (part.get(part["type"]) for part in parts if isinstance(part, dict) and part["type"] != "text")
    asked = {
        "text": _text(given, sample.get("attachments") or {}),
        "media": list(media),
        # Where choices are shuffled, the target is another letter every time.
        "answers": sorted(sample.get("choices") or ()) or sample.get("target"),
    }
    return {key: sample[key] for key in _KEPT if key in sample} | {"asked": asked}


def _whole(sample: Record) -> Record:
    return reduced(sample) | _texts(sample)


def _texts(sample: Record) -> Record:
    attachments = sample.get("attachments") or {}
    output = sample.get("output") or {}
    replies = output.get("choices") or [{}]
    answer = _text(output.get("completion") or replies[0].get("message"), attachments)
    options = (
        f"{letter}) {each}"
        for letter, each in zip(ascii_uppercase, sample.get("choices") or (), strict=False)
    )
    reasons = (
        (name, _text(score.get("explanation"), attachments))
        for name, score in (sample.get("scores") or {}).items()
    )
    return {
        "input": "\n".join([_text(sample.get("input"), attachments), *options]) or None,
        "output": answer or None,
        "reasons": explanations(reasons, answer),
        "target": target(sample.get("target")),
    }


def _text(content: Any, attachments: Record) -> str:
    """Extract the text from a string, a message, a part of one, or a list of those."""
    if isinstance(content, list):
        return "\n".join(filter(None, (_text(part, attachments) for part in content)))
    if isinstance(content, dict):
        return _text(content.get("content") or content.get("text"), attachments)
    if not isinstance(content, str):
        return ""
    key = content.removeprefix("attachment://")
    return content if key == content else str(attachments.get(key, content))
