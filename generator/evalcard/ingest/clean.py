"""The steps that clean every run as it is read: renaming, redaction and numbering its trials."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import compress, count, filterfalse, repeat
from typing import Any, cast

from evalcard.formats.source import Record
from evalcard.formats.texts import is_quotation
from evalcard.ingest import input_names
from evalcard.model.config import Settings
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.formatting import shorten

LONGEST_NOTE = 1000
TEXT_FIELDS = ("input", "output", "transcript")
_TEXT_LEVELS = ("numbers", "notes", "text")

# Far longer than any secret, so one that starts in the part to be kept is still whole when it is searched for.
_MARGIN = 20_000

_RUN_TEXTS = ("model", "commit", "url", "stage")
_ROW_NAMES = ("scenario", "public_name")
_ROW_TEXTS = ("version", "input", "output", "url")
_FREE_TEXT = ("text", "tool", "result", "check", "evidence")
_WITHHELD = {"numbers": ("notes", *TEXT_FIELDS), "notes": TEXT_FIELDS, "text": ()}


def rows_of(run: Run) -> list[Record]:
    """Trials or tallies, for code that treats every field alike."""
    return cast("list[Record]", run.rows)


def _column(rows: list[Record], key: str) -> Iterator[Any]:
    """One field of every row, without a Python-level loop: clean files should cost next to nothing."""
    return map(dict.get, rows, repeat(key))


def rename_scenarios(run: Run, settings: Settings) -> None:
    """Apply `aliases`, and hide the names that are inputs unless those are published."""
    aliases = {input_names.hidden(old): new for old, new in settings.aliases.items()} | settings.aliases
    if aliases and not aliases.keys().isdisjoint(_column(rows_of(run), "scenario")):
        for row in rows_of(run):
            if row["scenario"] in aliases:
                input_names.rename(row, aliases[row["scenario"]])
    input_names.settle(run, are_published=settings.publish == "text")


def trim_long_texts(run: Run, longest_text: int | None) -> None:
    """Cut texts that will be shortened anyway to a safe margin, so that redaction has less to search."""
    rows = rows_of(run)
    for notes in filter(None, _column(rows, "notes")):
        notes[:] = [note[: LONGEST_NOTE + _MARGIN] for note in notes]
    if longest_text is not None:
        for key in ("input", "output"):
            for row in compress(rows, _column(rows, key)):
                row[key] = row[key][: longest_text + _MARGIN]


def shorten_notes(run: Run) -> None:
    """Cut each note to its final length. Call it after redaction, which would miss half a secret."""
    for notes in filter(None, _column(rows_of(run), "notes")):
        notes[:] = [shorten(note, LONGEST_NOTE) for note in notes]


def strictest(*levels: str) -> str:
    return min(levels, key=_TEXT_LEVELS.index)


def reduce_text(run: Run, level: str, redactor: Redactor, longest_text: int | None = None) -> None:
    """Drop the text that will not be kept. The redactor sees it first, since a note may repeat its secrets."""
    if level == "notes":
        rows = rows_of(run)
        noted = list(compress(rows, _column(rows, "notes")))
        redactor.learn(text[:_MARGIN] for key in ("input", "output") for text in _column(noted, key) if text)
    withhold_text(run, level)
    trim_long_texts(run, longest_text)


def withhold_text(run: Run, publish: str) -> None:
    """Remove the text that `publish` rules out. It then never enters the warehouse, so no output can leak it."""
    rows = rows_of(run)
    for key in set().union(*rows).intersection(_WITHHELD[publish]):
        for row in rows:
            row.pop(key, None)
    if publish == "notes":
        for row in compress(rows, _column(rows, "notes")):
            drop_quotations(row)
            # Only failure notes are published, and a pass's may be anybody's comment.
            if row.get("outcome") == "pass":
                del row["notes"]


def drop_quotations(row: Record) -> None:
    if any(map(is_quotation, row.get("notes") or ())):
        row["notes"] = [note for note in row["notes"] if not is_quotation(note)] or None


def learn(run: Run, redactor: Redactor) -> bool:
    """Show the run's texts to the redactor, which remembers their secrets. Returns whether any row needs redacting."""
    rows = rows_of(run)
    # Names and notes repeat, so each distinct text is searched once.
    texts = {value for key in _RUN_TEXTS if (value := getattr(run, key))}
    settings = set(run.params.items())
    for key in set().union(*rows):
        values = filter(None, _column(rows, key))
        if key in (*_ROW_NAMES, *_ROW_TEXTS):
            texts.update(values)
        elif key in ("notes", "metrics"):
            texts.update(*values)
        elif key == "transcript":
            texts.update(*map(_texts_of, _parts(list(values))))
        elif key == "labels":
            labels = set().union(*map(dict.items, values))
            texts.update(name for name, _ in labels)
            settings.update((name, value) for name, value in labels if value)
    return redactor.learn(texts, settings)


def redact(run: Run, redactor: Redactor) -> None:
    has_work = learn(run, redactor)
    _redact_header(run, redactor)
    if has_work:
        _redact_rows(rows_of(run), redactor)


def _redact_header(run: Run, redactor: Redactor) -> None:
    text, name = redactor.text, redactor.name
    run.suite, run.candidate, run.id = name(run.suite), name(run.candidate), run.id and name(run.id)
    for key in _RUN_TEXTS:
        if value := getattr(run, key):
            setattr(run, key, text(value))
    run.params = {name(key): redactor.setting(key, value) for key, value in run.params.items()}
    run.metrics = {name(key): value for key, value in run.metrics.items()}
    if run.totals and (recorded := run.totals.recorded):
        recorded.means = {name(key): value for key, value in recorded.means.items()}
        recorded.summary = recorded.summary and text(recorded.summary)
        recorded.changed = tuple(map(text, recorded.changed))
    for names in run.recorded_names:
        names[:] = map(name, names)


def _redact_rows(rows: list[Record], redactor: Redactor) -> None:
    text, name, setting = redactor.text, redactor.name, redactor.setting
    cleaners: dict[str, Callable[[Any], object]] = {
        **dict.fromkeys(_ROW_NAMES, name),
        **dict.fromkeys(_ROW_TEXTS, text),
        "notes": lambda notes: list(map(text, notes)),
        "transcript": lambda conversation: {
            key: [part | {k: text(v) for k, v in part.items() if k in _FREE_TEXT} for part in parts]
            for key, parts in conversation.items()
        },
        "metrics": lambda metrics: {name(k): v for k, v in metrics.items()},
        "labels": lambda labels: {name(k): v and setting(k, v) for k, v in labels.items()},
    }
    for key in cleaners.keys() & set().union(*rows):
        for row in compress(rows, _column(rows, key)):
            row[key] = cleaners[key](row[key])


def _parts(conversations: list[dict[str, list[Record]]]) -> Iterator[Record]:
    """Every entry and check of these conversations."""
    return (part for conversation in conversations for parts in conversation.values() for part in parts)


def _texts_of(part: Record) -> Iterator[str]:
    return (part[key] for key in _FREE_TEXT if key in part)


def number_trials(run: Run) -> bool:
    """Give unnumbered trials the lowest free numbers of their scenario. True if there were any."""
    rows = rows_of(run)
    if run.trials is None or None not in _column(rows, "trial"):
        return False
    free: dict[str, Iterator[int]] = defaultdict(partial(count, 1))
    taken: dict[str, set[int]] = defaultdict(set)
    for trial in compress(rows, _column(rows, "trial")):
        taken[trial["scenario"]].add(trial["trial"])
    free |= {scenario: filterfalse(numbers.__contains__, count(1)) for scenario, numbers in taken.items()}
    for trial in rows:
        if trial.get("trial") is None:
            trial["trial"] = next(free[trial["scenario"]])
    return True


def _identities(rows: list[Record]) -> set[tuple[str, int | None]]:
    return set(zip(_column(rows, "scenario"), _column(rows, "trial"), strict=True))


def drop_repeats(run: Run) -> None:
    """Keep one of each set of identical rows. Two different rows for one trial are an error."""
    rows = rows_of(run)
    if len(_identities(rows)) < len(rows):
        unique: dict[tuple[str, int | None], Record] = {}
        for row in rows:
            if unique.setdefault((row["scenario"], row.get("trial")), row) != row:
                raise FormatError(
                    f"{describe_row(row)} appears twice with different results; "
                    "give each its own name or trial number, and check `aliases`"
                )
        rows[:] = unique.values()


def check_tokens(run: Run) -> None:
    rows = rows_of(run)
    for row in compress(rows, _column(rows, "cached_tokens")):
        if (total := row.get("input_tokens")) is not None and row["cached_tokens"] > total:
            raise FormatError(
                f"{describe_row(row)} has more cached_tokens than input_tokens; "
                "input_tokens must include the cached ones"
            )


def describe_row(row: Record) -> str:
    return f"scenario {row['scenario']!r}" + (f", trial {row['trial']}," if "trial" in row else "")
