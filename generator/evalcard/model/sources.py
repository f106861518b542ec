"""[[sources]]: what a format cannot say about itself."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePath
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from evalcard.model.section import Section
from evalcard.model.values import Name, Number
from evalcard.support.times import Time

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class SourceSettings(Section):
    """Applies to the files that `glob` matches. Where several entries do, the later one wins key by key."""

    glob: Name
    """Files or a folder. `*` and `?` stay within a name, and `**` crosses folders. It may name hidden files."""
    suite: Name | None = None
    """Replaces the suite's name. Where a file holds several, each becomes `NAME/own name`."""
    candidate: Name | None = None
    """Replaces the candidate's name, in the same way."""
    model: Name | None = None
    """Replaces the model's name."""
    at: Time | None = None
    """The time of a file that holds none."""
    scorer: Name | None = None
    """Overrides the suite's `scorer`."""
    pass_at: Number | None = None
    """Overrides the suite's `pass_at`."""
    total: Annotated[int, Field(ge=1, le=10**9)] | None = None
    """How many scenarios were attempted, for a SWE-bench id list or an lm-eval 0.3 file."""
    sql: Name | None = None
    """One DuckDB `SELECT` over `$files`, whose columns are named as in the `trials` view."""
    records: str | None = None
    """Where the rows are in a home-made JSON file, as a dotted path."""
    fields: dict[str, str] = {}
    """evalcard's field = your column or dotted path."""
    labels: list[str] = []
    """Further columns, or keys of a harness's metadata, to publish as labels."""
    ignore: list[str] = []
    """Columns of a home-made table, or properties of a JUnit report, that are not to be read."""
    repeats: Literal["trials", "runs"] | None = None
    """What it means in a table with no run id when a scenario comes again: another trial, or another run."""

    @model_validator(mode="after")
    def _check_one_way(self) -> Self:
        if self.sql and (
            others := self.model_fields_set & {"records", "fields", "labels", "ignore", "repeats"}
        ):
            raise ValueError(f"`sql` and `{min(others)}` cannot be used together; keep one of them")
        return self

    @property
    def is_mapped(self) -> bool:
        """The files are home-made tables, whatever else they may look like."""
        return self.records is not None or bool(self.fields)

    def asks_for(self, name: str) -> bool:
        """Whether the glob spells out this hidden name or this kind of file, which a search would pass over."""
        steps = self.glob.replace("\\", "/").split("/")
        if name.startswith("."):
            return any(step.startswith(".") and fnmatchcase(name, step) for step in steps)
        return bool(PurePath(steps[-1]).suffix.strip(".*")) and fnmatchcase(
            name.removesuffix(".gz"), steps[-1].removesuffix(".gz")
        )

    def matches(self, path: PurePath, folder: PurePath) -> bool:
        """Both paths are absolute; `folder` holds the configuration."""
        pattern = self.glob.replace("\\", "/")
        while pattern.startswith(("./", "../")):
            step, _, pattern = pattern.partition("/")
            folder = folder.parent if step == ".." else folder
        prefix = "" if PurePath(pattern).is_absolute() else re.escape(folder.as_posix().rstrip("/") + "/")
        pieces = re.split(r"(\*\*/|\*\*|[*?])", pattern.rstrip("/"))
        regex = prefix + "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
        below = "" if "*" in pieces[-2:][0] else "|/.*"
        return re.fullmatch(rf"(?s){regex}(?:|\.gz{below})", path.as_posix()) is not None
