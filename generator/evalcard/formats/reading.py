"""What a reader made of a file's columns, for `preview` and `init` to show."""

from dataclasses import dataclass, field
from typing import NamedTuple

from evalcard.formats.asking import Choice, source_lines
from evalcard.formats.scoring import Direction


class Proposal(NamedTuple):
    """A suggested `records` and `fields` mapping, which the file's values support."""

    records: str | None
    fields: tuple[tuple[str, str], ...]

    @property
    def settings(self) -> Choice:
        settings: Choice = {"records": self.records or "", "fields": dict(self.fields)}
        return {key: value for key, value in settings.items() if value}

    def block(self, glob: str) -> str:
        return "\n".join(source_lines(glob, self.settings)) + "\n"


class Stated(NamedTuple):
    """A total that a file gives for its own results."""

    name: str
    kind: str
    """`passes`, `size` or `rate`."""
    value: float


@dataclass(kw_only=True)
class Reading:
    columns: dict[str, str] = field(default_factory=dict)
    """For each field, the column that it was taken from."""
    unread: list[str] = field(default_factory=list)
    proposal: Proposal | None = None
    """For a table that was not read."""
    directions: dict[str, Direction] = field(default_factory=dict)
    """Which way is good for each metric, as the harness's own thresholds and verdicts show."""
    is_in_place_of_results: bool = False
    """It is a workbook, or holds only an error."""
    totals: list[Stated] = field(default_factory=list)
    """Those of a sheet or an XML report. `preview` finds a JSON file's by itself."""
