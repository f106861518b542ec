"""Read one file into runs, under the names that the user gave them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from pydantic import ValidationError

from evalcard.formats import limits, non_results, run_file
from evalcard.formats.query import runs as sql
from evalcard.formats.registry import is_side_file, reader_for
from evalcard.formats.source import Source
from evalcard.model.run import Run
from evalcard.support.disk_space import NO_ROOM
from evalcard.support.errors import FormatError
from evalcard.support.validation import explain

if TYPE_CHECKING:
    from evalcard.formats.query.database import Query

_FIRST_LINE = 100
_OPENING = 64 * 1024


def read(source: Source) -> tuple[str | None, list[Run]]:
    """Read a file, and return its format's name, or None if that is unknown, and its runs.

    A file that a source's `sql` reads gives none yet: `read_by_query` takes all of that source's files at once.
    """
    reader = None
    try:
        if not source.settings.sql and is_side_file(source):
            return "side file", []
        if source.suffix != ".eval":
            non_results.refuse(source.data[:_FIRST_LINE].partition(b"\n")[0].decode(errors="replace"))
        # `add` may store its run files where the glob matches them too.
        if source.settings.sql and not source.data.startswith(limits.STORED_OPENING):
            return sql.NAME, []
        if (reader := reader_for(source)) is None:
            _refuse_non_results(source)
            return _skip_error_file(source) if non_results.is_an_error(source.document) else None, []
        runs = list(reader.read(source))
    except ValidationError as error:
        raise FormatError(explain(error)) from None
    except OSError as error:
        # Some readers use the temporary folder; a full one is no fault of the file's.
        if error.errno in NO_ROOM:
            raise
        raise FormatError(f"cannot be read: {error.strerror or error}") from None
    # Readers index freely into foreign documents; a shape they do not expect is the file's fault.
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        kind = f"{reader.NAME} results" if reader else "results"
        raise FormatError(f"looks like {kind}, but {_describe(error)}") from None
    source.own_names = {key: {getattr(run, key) for run in runs} for key in source.own_names}
    for run in runs:
        _rename(run, source, is_ours=reader.NAME == run_file.NAME)
    source.notices = {(_new_name(source, "suite", suite), notice) for suite, notice in source.notices}
    return reader.NAME, runs


def read_by_query(source: Source) -> Iterator[Run]:
    """The runs that the source's `sql` finds in all of `source.origins`."""
    try:
        with _query(source) as query:
            for run in sql.runs_from(query, source):
                yield _rename(run, source)
    except FormatError as error:
        raise FormatError(f"{source.label}: {error}") from None


def query_columns(source: Source) -> list[str]:
    with _query(source) as query:
        return query.columns


def _query(source: Source) -> AbstractContextManager["Query"]:
    # Loading DuckDB would slow every `add`.
    from evalcard.formats.query.database import users_query

    return users_query(str(source.settings.sql), source.origins, source.config.resolve("."))


def _refuse_non_results(source: Source) -> None:
    opening = source.data[:_OPENING].decode("utf-8-sig", errors="replace")
    non_results.refuse(opening)
    if source.suffix == ".xml" and not opening.lstrip("\ufffd\0 \t\r\n").startswith("<"):
        raise FormatError("it opens with plain text, not XML; write it again or remove it")


def _skip_error_file(source: Source) -> str:
    """Skip a dated file that holds only an error, and refuse an undated or named one, which may be the latest run."""
    fault = "it holds only an error, not results"
    if not source.given_time or source.is_named:
        raise FormatError(f"{fault}; run the evaluation again or remove it")
    source.reading.is_in_place_of_results = True
    source.warn(f"skipped: {fault}")
    return "error"


def _describe(error: Exception) -> str:
    if isinstance(error, KeyError):
        fault = f"the key {error} is missing"
    elif isinstance(error, TypeError | AttributeError):
        fault = f"a value is missing or of the wrong type ({error})"
    else:
        fault = str(error).partition("; ")[0]
    return f"{fault}; write it again from its source"


def _rename(run: Run, source: Source, *, is_ours: bool = False) -> Run:
    for key in source.own_names:
        name, given = getattr(run, key), getattr(source.settings, key)
        # `add` wrote these under the same setting, one to a file; renaming them again would merge them.
        if not (is_ours and name.startswith(f"{given}/")):
            setattr(run, key, _new_name(source, key, name))
    run.model = source.settings.model or run.model
    return run


def _new_name(source: Source, key: str, name: str) -> str:
    """Apply the user's name for a suite or candidate. Where the file holds several, it prefixes each."""
    given: str | None = getattr(source.settings, key)
    return name if not given else given if len(source.own_names[key]) <= 1 else f"{given}/{name}"
