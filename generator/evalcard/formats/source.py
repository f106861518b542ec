"""One input file, as a reader sees it."""

import os
import re
from collections.abc import Callable, Container
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError
from pydantic_core import from_json

from evalcard.formats import limits, non_results
from evalcard.formats.reading import Reading
from evalcard.formats.scoring import Reported, Scoring
from evalcard.model.config import Config, Settings
from evalcard.model.run import Run
from evalcard.support.errors import FormatError
from evalcard.support.paths import holds_a_date, series_of, time_in_path
from evalcard.support.validation import explain

Record = dict[str, Any]
Fact = TypeVar("Fact")
FolderFacts = dict[tuple[Callable[[Path], Any], str], Any]

DEFAULT_SUITE = "table"
"""For a table or a query that names none."""
DEFAULT_CANDIDATE = "default"

# Output cut in the middle of an emoji leaves half a surrogate pair, which strict JSON refuses.
_SURROGATES = re.compile(
    r"(\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})|\\u[dD][89a-fA-F][0-9a-fA-F]{2}"
)
_TWO_LINES = re.compile(r"\s*+(.*+)\s*+[\[{]")
_OPENS_AS_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")


class Source:
    """One input file with its settings. It is parsed at most once, however many readers look at it."""

    def __init__(
        self,
        path: Path,
        config: Config,
        fallback_time: datetime | None = None,
        *,
        is_named: bool = False,
        names: dict[str, str] | None = None,
        inputs: Container[str] = (),
        keeps_text: Callable[[str], bool] = lambda _suite: True,
        folder_facts: FolderFacts | None = None,
    ) -> None:
        """`names` holds a suite or candidate from the command line; `inputs`, every input's real path."""
        self.path = path
        self.config = config
        self.is_named = is_named
        """Given by name, not met inside a folder."""
        settings = config.source_settings(path)
        self.settings = settings.model_copy(update=names) if names else settings
        self.warnings: list[str] = []
        self.notices: set[tuple[str, str]] = set()
        """Warnings that readers of the site need too, each with its suite."""
        self.reading = Reading()
        self.time_is_inferred = False
        self.own_names: dict[str, set[str]] = {"suite": set(), "candidate": set()}
        """As the file gives them, before any renaming."""
        self.absorbed_id: str | None = None
        """The id that its run would have, if another input holds those results as part of a larger run."""
        self.origins = [path]
        """The files that its runs were made from, by which `add` knows an undated run again."""
        self._fallback_time = fallback_time
        self._inputs = inputs
        self._keeps_text = keeps_text
        self._folder_facts = {} if folder_facts is None else folder_facts

    @cached_property
    def name(self) -> str:
        """The file's name, less any .gz."""
        return self.path.stem if self.path.suffix.lower() == ".gz" else self.path.name

    @cached_property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def data(self) -> bytes:
        """The content, unpacked if it is gzipped."""
        return limits.read_file(self.path)

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    @cached_property
    def pattern(self) -> str:
        """A glob for this file and the others of its series."""
        return series_of(Path(os.path.relpath(self.path, self.config.resolve("."))).as_posix())

    @cached_property
    def label(self) -> str:
        """How a message names the [[sources]] entry whose query reads this file."""
        return f"the `sql` of source {[each.glob for each in self.config.sources_of(self.path) if each.sql][-1]!r}"

    def other(self, path: Path) -> "Source | None":
        """Another file of the same result, gzipped or not; None if it is absent."""
        return next((Source(each, self.config) for each in _spellings(path) if each.is_file()), None)

    def about_folder(self, question: Callable[[Path], Fact]) -> Fact:
        """Call `question` on the file's folder, caching the answer for the folder's other files."""
        key = question, os.path.dirname(self.path)  # noqa: PTH120
        if key not in self._folder_facts:
            self._folder_facts[key] = question(Path(os.path.normpath(self.path.absolute())).parent)
        fact: Fact = self._folder_facts[key]
        return fact

    def is_input(self, path: Path) -> bool:
        """Whether that file, gzipped or not, is among the command's inputs."""
        return any(os.path.realpath(each) in self._inputs for each in _spellings(path))

    def keeps_text(self, suite: str) -> bool:
        """Whether inputs and outputs will be kept. If not, a reader need not extract them."""
        return self._keeps_text(self.settings.suite or suite)

    def rules(self, suite: str) -> Settings:
        """The configured settings of a suite, by the name that the file itself gives it."""
        return self.config.settings(self.settings.suite or suite)

    def scoring(self, suite: str) -> Scoring:
        """The scoring settings for a suite, by the name that the file itself gives it."""
        own, rules = self.settings, self.rules(suite)
        return Scoring(
            scorer=own.scorer or rules.scorer,
            pass_at=rules.pass_at if own.pass_at is None else own.pass_at,
            notice=lambda message: self.notices.add((suite, message)),
            has_rule=bool(rules.pass_when),
        )

    @cached_property
    def json(self) -> Any:
        """The JSON document, a list for JSON Lines, or None if the file is of another kind."""
        if self.suffix in (".eval", ".xml", ".csv", ".tsv"):
            return None
        if self.suffix not in (".json", ".jsonl", ".ndjson") and not _OPENS_AS_JSON.match(self.data):
            return None
        if not self.text or self.text.isspace():
            raise FormatError("the file is empty; write it again or remove it")
        if not _is_json_lines(self.text):
            return parse_json(self.text)
        lines = enumerate(self.text.split("\n"), start=1)
        return [parse_json(line, line_number=number) for number, line in lines if line.strip()]

    @cached_property
    def document(self) -> Record:
        """The top-level JSON object, or an empty one if the file holds something else."""
        return self.json if isinstance(self.json, dict) else {}

    @cached_property
    def records(self) -> list[Record]:
        """The objects of a JSON array or of JSON Lines. A lone object is one record."""
        values = self.json if isinstance(self.json, list) else [self.json]
        return values if all(isinstance(value, dict) for value in values) else []

    def has_keys(self, *keys: str) -> bool:
        """Whether the first record holds all of `keys`."""
        return bool(self.records) and all(key in self.records[0] for key in keys)

    def each_record(self, convert: Callable[[Record], Run]) -> list[Run]:
        """One run per record. Where there are several, a fault names its record."""
        runs = []
        for number, record in enumerate(self.records, start=1):
            try:
                runs.append(convert(record))
            except (ValidationError, FormatError) as error:
                fault = explain(error) if isinstance(error, ValidationError) else str(error)
                raise FormatError(f"record {number}: {fault}" if len(self.records) > 1 else fault) from None
        return runs

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def run(self, *, suite: object, candidate: object = None, at: object = None, **fields: Any) -> Run:
        """Validate a run, filling in what the format does not say about itself.

        A trial whose outcome is `Reported` is `measured` until it is decided, and keeps that report under `reported`.
        """
        identity = {
            "suite": suite,
            "candidate": candidate or DEFAULT_CANDIDATE,
            "at": at or self._inferred_time(candidate, fields.get("model")),
        }
        given = fields.get("trials") or ()
        if given:
            fields["trials"] = [
                each | {"outcome": "measured"} if isinstance(each["outcome"], Reported) else each
                for each in given
            ]
        run = Run.model_validate(identity | fields)
        for trial, each in zip(cast("list[Record]", run.trials or ()), given, strict=True):
            if isinstance(each["outcome"], Reported):
                trial["reported"] = each["outcome"]
        self.scoring(run.suite).compare_scorers(run.params.get("scorer"), given)
        return run

    @property
    def given_time(self) -> datetime | None:
        """The time that the configuration or the path gives the file."""
        return self.settings.at or time_in_path(self.path)

    @property
    def outside_time(self) -> datetime | None:
        """The time to use if the file holds none: `given_time`, else that of the command."""
        return self.given_time or self._fallback_time

    def _inferred_time(self, *names: object) -> datetime:
        self.time_is_inferred = True
        given = self.settings.at or time_in_path(
            self.path, (*names, self.settings.model, self.settings.candidate)
        )
        if moment := given or self._fallback_time:
            return moment
        if holds_a_date(self.path):
            raise FormatError(
                "it holds no time, and the date in its path may be a model's version; "
                "set the run's date apart, as in gpt-4o_2026-03-01, or pass --at TIME"
            )
        raise FormatError("it holds no time; put a date such as 2026-03-01 in its path, or pass --at TIME")


def _spellings(path: Path) -> tuple[Path, Path]:
    return path, path.with_name(f"{path.name}.gz")


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError(f"not UTF-8 text at line {line}; save it as UTF-8") from None


def parse_json(text: str, line_number: int | None = None) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        if (mended := _SURROGATES.sub(lambda match: match[1] or "\\ufffd", text)) != text:
            return parse_json(mended, line_number)
        if "recursion limit" in str(error):
            raise limits.too_deep() from None
        non_results.refuse(text)
        place = str(error).replace("at line 1 ", f"at line {line_number or 1} ")
        fix = "it looks cut off, so write it again or remove it" if "EOF" in place else "correct it there"
        raise FormatError(f"not valid JSON: {place}; {fix}") from None


def _is_json_lines(text: str) -> bool:
    """Whether the first line closes a value and the next opens one, which no single JSON document can do.

    The file's name does not settle it: harnesses such as BFCL write JSON Lines as .json.
    """
    match = _TWO_LINES.match(text)
    return match is not None and match[1].rstrip().endswith(("}", "]"))
