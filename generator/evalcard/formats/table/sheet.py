"""Find the table in a saved sheet: below its title, and without totals, footnotes or repeated headers."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from evalcard.formats.limits import MOST_BYTES
from evalcard.formats.table.cells import Table, as_outcome, is_unknown
from evalcard.formats.table.names import FAILURE_FLAGS, NAMES, PASSES, RATES, better, first_named, fold
from evalcard.formats.table.numbers import as_measure, is_number
from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

_MOST_TITLE_ROWS = 50
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_TOTALS = re.compile(
    r"(?i)(?:(?:grand |sub-? ?)?totals?|sum|average|avg|mean|overall|summary|pass rate)(?: ?\(.*\))? ?:?"
)
# How exporters keep a spreadsheet from turning 007 into 7.
_AS_TEXT = re.compile(r'="([^"]*)"')
_HEADINGS = {name for names in NAMES.values() for name in names if not as_outcome(name)}

csv.field_size_limit(MOST_BYTES)


class _Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""


def read_sheet(text: str, fields: dict[str, str]) -> Table:
    """Read delimited text, taking the separator and the line that give the likeliest header."""
    declared = _DECLARED.match(text)
    text = text[declared.end() if declared else 0 :].removesuffix("\x1a")
    headers = [
        (_rank(line, fields, is_first=index == 0), separator, line.number)
        for separator in (declared[1] if declared else ",;\t|")
        for index, line in zip(range(_MOST_TITLE_ROWS), _lines(text, separator), strict=False)
    ]
    if not headers:
        raise FormatError("the file is empty; write it again or remove it")
    _, separator, start = max(headers, key=lambda header: header[0])
    unpadded = re.sub(rf'" +(?=[{re.escape(separator)}\r\n]|$)', '"', text)
    lines = list(_lines(unpadded, separator, strict=True))
    header, *rows = [line for line in lines if line.number >= start]
    sheet = _Sheet(header, separator)
    sheet.warn(
        [line for line in lines if line.number < start and line.filled > 1],
        "left out above the header",
    )
    return sheet.table(rows, *_key_positions(header.cells, fields))


def _lines(text: str, separator: str, *, strict: bool = False) -> Iterator[_Line]:
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield _Line(number, [m[1] if (m := _AS_TEXT.fullmatch(cell)) else cell for cell in cells])
            number = reader.line_num + 1
    except csv.Error:
        raise FormatError(
            f'line {number}: a quoted cell is not closed properly; close it, and write a quote inside it as "". '
            "If the file quotes in another way, as with backslashes, read it with a `sql` source and read_csv($files)"
        ) from None


def _rank(line: _Line, fields: dict[str, str], *, is_first: bool) -> tuple[int, ...]:
    """Rank a line by how much it looks like the header.

    A row may also say "test" and "exact_match", but beside numbers.
    """
    is_text = is_first or not any(map(is_number, line.cells))
    if is_text and None not in _key_positions(line.cells, fields, exact=True):
        return 2, -line.number
    known = set(map(fold, line.cells)) & {*_HEADINGS, *map(fold, filter(None, fields.values()))}
    return line.filled > 1, is_text, len(known), -line.number


def _key_positions(
    cells: list[str], fields: dict[str, str], *, exact: bool = False
) -> tuple[int | None, int | None]:
    """Where a row's name and its result are. Unless `exact`, whatever may stand in for them counts."""

    def position(*wanted: str, others: Collection[str]) -> int | None:
        names = [fold(fields[field]) for field in wanted if fields.get(field)]
        names = names or [name for field in wanted for name in NAMES[field]]
        name = first_named(cells, [*names, *(() if exact else others)])
        return None if name is None else cells.index(name)

    scores = (
        [] if exact else [*FAILURE_FLAGS, *PASSES, *RATES, *(fold(cell) for cell in cells if better(cell))]
    )
    return (
        position("scenario", others=NAMES["input"] + NAMES["at"] + NAMES["candidate"] + NAMES["model"]),
        position("outcome", "score", others=scores),
    )


class _Sheet:
    def __init__(self, header: _Line, separator: str) -> None:
        self._header = header.cells
        self._names = [name for name in header.cells if name]
        self._named_width = max(index for index, name in enumerate(header.cells, start=1) if name)
        self._positions: dict[str, list[int]] = {}
        for index, name in enumerate(header.cells):
            self._positions.setdefault(fold(name), []).extend([index] * bool(name))
        self._separator = separator
        self._warnings: list[str] = []
        self._totals: dict[str, object] = {}

    def table(self, lines: list[_Line], scenario: int | None, result: int | None) -> Table:
        if scenario is not None and result is not None:
            lines = self._without_totals(self._without_comments(lines), scenario, result)
            lines = [line for line in lines if not self._repeats_header(line)]
            self._check_widths(lines, max(scenario, result) + 1, result)
        return Table(
            names=self._names,
            places=[f"line {line.number}" for line in lines],
            cells=lambda name: self._cells(lines, name),
            separator=self._separator,
            totals=self._totals,
            warnings=self._warnings,
            fault=self._too_wide(lines),
        )

    def warn(self, lines: Collection[_Line], message: str) -> None:
        if numbers := [str(line.number) for line in lines]:
            self._warnings.append(f"line{'s' * (len(lines) > 1)} {listed(numbers)}: {message}")

    def _cells(self, lines: list[_Line], name: str) -> list[Any]:
        alike = self._positions.get(fold(name), [])
        exact = [index for index in alike if self._header[index] == name]
        columns = [[line.cell(index) for line in lines] for index in exact or alike]
        if any(column != columns[0] for column in columns):
            raise FormatError(f"several columns are named {name!r}; rename all but one")
        return columns[0] if columns else [None] * len(lines)

    def _repeats_header(self, line: _Line) -> bool:
        if fold(line.cell(self._named_width - 1)) not in self._positions:
            return False
        own, header = ([fold(cell) for cell in cells if cell] for cells in (line.cells, self._header))
        if own != header and sorted(own) == sorted(header):
            raise FormatError(
                f"line {line.number}: the columns change order; save each table as its own file"
            )
        return own == header

    def _without_comments(self, lines: list[_Line]) -> list[_Line]:
        """Drop comments, and lone cells that an empty row sets off below the table."""
        end = len(lines)
        while end and lines[end - 1].filled == 1:
            end -= 1
        while 0 < end < len(lines) and (
            lines[end].number == lines[end - 1].number + "".join(lines[end - 1].cells).count("\n") + 1
        ):
            end += 1
        comments = {
            line.number: line
            for index, line in enumerate(lines)
            if 0 < end <= index or (line.cells[0].startswith("#") and line.filled == 1)
        }
        self.warn(comments.values(), "left out as a comment or footnote")
        return [line for line in lines if line.number not in comments]

    def _without_totals(self, lines: list[_Line], scenario: int, result: int) -> list[_Line]:
        """Drop rows of totals. A scenario may be called "sum", so the row's result must look like a total too."""
        kept: list[_Line] = []
        totals: list[_Line] = []
        labelled = [
            _TOTALS.fullmatch(line.cell(scenario) or next(filter(None, line.cells))) for line in lines
        ]
        end = max((index for index, label in enumerate(labelled) if not label), default=len(lines))
        for index, line in enumerate(lines):
            is_total = labelled[index] and (
                not line.cell(scenario)
                or _sums_up(line.cell(result), [row.cell(result) for row in kept], is_last=index > end)
            )
            (totals if is_total else kept).append(line)
        self.warn(totals, "left out as totals")
        self._totals = dict(zip(self._header, totals[-1].cells, strict=False)) if totals else {}
        doubtful = [line for line in lines[end + 1 :] if line not in totals]
        self.warn(doubtful, "read as a scenario; remove it if it holds totals")
        return kept

    def _too_wide(self, lines: list[_Line]) -> str | None:
        """Describe the first line that has a cell beyond the header, since its other cells may have shifted."""
        for number, cells in lines:
            if len(cells) > len(self._header) and any(cells[self._named_width :]):
                return (
                    f"line {number} has {len(cells)} cells but the header has {len(self._header)}; "
                    f"put quotes around any cell that holds {self._separator!r}"
                )
        return None

    def _check_widths(self, lines: list[_Line], needed: int, result: int) -> None:
        width, separator = len(self._header), self._separator
        for number, cells in lines:
            if len(cells) < needed:
                raise FormatError(
                    f"line {number} has {len(cells)} of the header's {width} cells; complete it or remove it"
                )
        if fault := self._too_wide(lines):
            raise FormatError(fault)

        def holds_rows(cell: str) -> bool:
            inner = (part.split(separator) for part in cell.split("\n")[1:])
            return any(len(cells) == width and as_outcome(cells[result]) for cells in inner)

        short = [line for line in lines if len(line.cells) < self._named_width]
        self.warn(short, "fewer cells than the header; the last ones are read as blank")
        if len(long := [line for line in lines if len(line.cells) > width]) < len(lines):
            self.warn(long, f"more cells than the header; check for an unquoted {separator!r}")
        joined = [line for line in lines if any("\n" in cell and holds_rows(cell) for cell in line.cells)]
        self.warn(joined, "a quoted cell seems to hold whole rows; check for a stray quote")


def _sums_up(cell: str, above: list[str], *, is_last: bool) -> bool:
    """Whether a result is unlike those above it, or is the closing sum or mean of them."""
    value, values = _plain_number(cell), [_plain_number(other) for other in above if not is_unknown(other)]
    if value is None:
        return as_outcome(cell) is None and bool(above)
    numbers = [number for number in values if number is not None]
    if not numbers:
        return bool(values)
    rounding = 0.51 * 10 ** -len(re.split("[.,]", cell)[-1]) if re.search("[.,]", cell) else 0.005
    figures = (sum(numbers), sum(numbers) / len(numbers))
    return is_last and len(numbers) > 1 and any(abs(value - each) <= rounding + 1e-9 for each in figures)


def _plain_number(cell: str) -> float | None:
    return as_measure(cell) if is_number(cell) else None
