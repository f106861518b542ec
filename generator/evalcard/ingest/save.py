"""Write a run file: compact, stably ordered, and one row to a line so that diffs read well."""

import json
from pathlib import Path

from evalcard.formats.source import Record
from evalcard.ingest import clean
from evalcard.model.redaction import Redactor
from evalcard.model.run import Run, Tally, Trial
from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole
from evalcard.support.slugs import slug

_FIRST = ("scenario", "trial", "outcome", "passed", "scored", "errored", "skipped")
_ROW_ORDER = tuple(dict.fromkeys((*_FIRST, *Tally.__annotations__, *Trial.__annotations__)))


def save_run(run: Run, folder: Path, redactor: Redactor, *, replacing: bool = False) -> Path:
    """Redact a run and write it into `folder`.

    Saving the same run again changes nothing. A different run under the same name is refused unless
    `replacing`.
    """
    clean.trim_long_texts(run, None)
    clean.redact(run, redactor)
    clean.shorten_notes(run)
    if run.shards is None:
        clean.number_trials(run)
        clean.drop_repeats(run)
    clean.check_tokens(run)
    path, text = run_path(run, folder), run_text(run)
    if replacing or not path.exists():
        write_whole(path, text)
    elif path.read_text(encoding="utf-8-sig") != text:
        raise EvalcardError(
            f"{path}: holds other results for this run; give the new run its own `id` or time"
        )
    return path


def run_path(run: Run, folder: Path) -> Path:
    parts = [run.at.strftime("%Y-%m-%dT%H-%M-%SZ"), slug(run.candidate)]
    parts += [slug(run.id)] if run.id else []
    parts += [f"shard-{run.shard}"] if run.shards else []
    return folder / slug(run.suite) / f"{'.'.join(parts)}.json"


def run_text(run: Run) -> str:
    listed = {"trials", "tallies"}
    header = {"schema": run.format} | run.model_dump(mode="json", exclude_defaults=True, exclude=listed)
    header = {key: value for key, value in header.items() if value != {}}
    if run.metrics:
        header["metrics"] = _plain(run.metrics)
    if not run.has_rows:
        return _compact(header) + "\n"
    rows = sorted(clean.rows_of(run), key=lambda row: (row["scenario"], row.get("trial") or 0))
    lines = ",\n".join(_compact(_tidy(row)) for row in rows)
    return f'{_compact(header)[:-1]},"{run.grain}":[\n{lines}\n]}}\n'


def _tidy(row: Record) -> Record:
    return {key: _plain(row[key]) for key in _ROW_ORDER if row.get(key) not in (None, [], {})}


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(value[key]) for key in sorted(value)}
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
