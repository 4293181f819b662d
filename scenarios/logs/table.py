"""A log's text as named columns, however it was saved, with errors that name the file and the line."""

import csv
import io
import re
import reprlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats

MAX_LINES = 2_000_000
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t| "
CELL_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")  # a spreadsheet's #REF! is a bad value, not a comment
MISSING = re.compile(r"|[-+]?nan(\(ind\))?|n/?a|#n/a|#nv|null|none|[-\N{EN DASH}\N{EM DASH}]+", re.IGNORECASE)
SUMMARIES = {"total", "sum", "mean", "average", "min", "max"}  # rows that a spreadsheet adds
FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
SPACING = re.compile(r"(?<=\d)[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3})")
GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Header:
    """Where a table starts, and how its rows are split."""

    names: list[str]  # in lower case
    delimiter: str  # a space stands for any run of white space
    line: int  # of the header, from 1; the rows come after it


def first_lines(text: str) -> list[str]:
    return list(islice(io.StringIO(text[:2_000_000], newline=None), MAX_TITLE_LINES))


def split_line(line: str, delimiter: str) -> list[str]:
    cells = re.split(r"\s+(?![(\[\s])", line.strip()) if delimiter == " " else line.split(delimiter)
    if '"' in line and delimiter != " ":
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip().strip('"').strip() for cell in cells]


def headers(text: str) -> Iterator[Header]:
    """Every way in which one of the first lines could be a header."""
    for number, line in enumerate(first_lines(text), start=1):
        for delimiter in DELIMITERS:
            yield Header(split_line(line.removeprefix("#").lower(), delimiter), delimiter, number)


class Table:
    """The rows below a header. Blank rows and those that start with # are left out.

    An `untidy` table may repeat its header, have remarks among its rows, and end in the middle of one.
    """

    def __init__(
        self,
        source: str,
        text: str,
        header: Header,
        wanted: Collection[int],
        *,
        untidy: bool = False,
        decimal_mark: str | None = None,
    ) -> None:
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise InputError(f"{source}: more than the limit of {MAX_LINES:,} lines")
        self.source, self.header, self.decimal_mark = source, header, decimal_mark
        self.lines: list[int] = []
        self._cells: dict[int, list[str]] = {column: [] for column in wanted}
        keepers = [(column, cells.append) for column, cells in self._cells.items()]
        width, first = len(header.names), min(wanted)
        lines: Iterator[str] = islice(io.StringIO(text, newline=None), header.line, None)
        if header.delimiter == " ":
            lines = (" ".join(line.split()) for line in lines)
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        before: list[str] = []
        last: list[str] = []
        try:
            for row in reader:
                if not "".join(row).strip() or (row[0].startswith("#") and not CELL_ERROR.fullmatch(row[0])):
                    continue
                if untidy and self._is_remark(row, first):
                    continue
                self.lines.append(header.line + reader.line_num)
                before, last = last, row
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise self.fault(-1, f"has {len(row)} values for {width} columns")
                    row = row + [""] * (width - len(row))
                for column, keep in keepers:
                    keep(row[column])
        except csv.Error as error:
            opened = text.rstrip().rpartition("\n")[2].count('"') % 2  # a quote, in the last line
            if not (untidy and opened and next(lines, None) is None):
                raise InputError(f"{source}, line {header.line + reader.line_num}: {error}") from error
        if not self.lines:
            raise InputError(f"{source}: no samples below the header")
        if untidy and _is_cut_short(last, before, width, ended=text.endswith(("\n", "\r"))):
            for column, cells in self._cells.items():
                cells[-1] = cells[-1] if column == 0 and len(last) > 1 else ""

    def _is_remark(self, row: list[str], column: int) -> bool:
        """The header again, a row of totals, or words such as "End of log" on a line of their own."""
        if len(row) > column and row[column].strip().lower() == self.header.names[column] != "":
            return True
        return row[0][:1].isalpha() and (row[0].lower() in SUMMARIES or not "".join(row[2:]).strip())

    def fault(self, row: int, message: str) -> InputError:
        return InputError(f"{self.source}, line {self.lines[row]}: {message}")

    def keep(self, rows: Sequence[int]) -> None:
        """Forget the other rows."""
        self.lines = [self.lines[row] for row in rows]
        self._cells = {column: [cells[row] for row in rows] for column, cells in self._cells.items()}

    def texts(self, column: int) -> list[str]:
        return [cell.strip() for cell in self._cells[column]]

    def is_blank(self, column: int) -> bool:
        return not "".join(self._cells[column]).strip()

    def numbers(self, column: int, *, infinite: bool = False, missing: bool = False) -> Floats:
        """Finite numbers, or also +inf, or also NaN for a cell that is empty or says so."""
        cells = self._plain(column)
        values = _floats(cells)
        valid = np.isfinite(values) | (infinite & (values > 0))
        if missing:
            valid[~valid] = [bool(MISSING.fullmatch(cells[row].strip())) for row in np.flatnonzero(~valid)]
        self._require(column, valid, "a finite number")
        return values

    def readings(self, column: int) -> Floats:
        """For a column that the verdict can do without: NaN for whatever is not a number, true or false."""
        cells = self._plain(column)
        return _floats(cells, lambda cell: _number(FLAGS.get(cell.strip().lower(), cell)))

    def flags(self, column: int, *, missing: bool = False) -> NDArray[np.bool_]:
        """With `missing`, an empty cell repeats the one above."""
        values = self.readings(column)
        if missing and np.isnan(values).any():
            given = np.array([not MISSING.fullmatch(cell.strip()) for cell in self._cells[column]])
            values = values[np.maximum.accumulate(np.where(given, np.arange(len(given)), given.argmax()))]
        self._require(column, (values == 0) | (values == 1), "0 or 1")
        return values == 1

    def _require(self, column: int, valid: NDArray[np.bool_], expected: str) -> None:
        for row in np.flatnonzero(~valid)[:1]:
            cell = self._cells[column][row].strip()
            found = reprlib.repr(cell) if cell else "empty"
            raise self.fault(row, f"{self.header.names[column]} is {found}, but should be {expected}")

    def _plain(self, column: int) -> list[str]:
        """The cells with a decimal point and no separator of thousands."""
        cells = self._cells[column]
        joined = "\n".join(cells)
        if not joined.isascii() or " " in joined or "'" in joined:
            cells = [SPACING.sub("", cell.strip()).replace("\N{MINUS SIGN}", "-").lstrip("'") for cell in cells]
        mark = self.decimal_mark or _decimal_mark(cells) or self._usual_mark
        if mark is None and "," in joined:
            for row in (row for row, cell in enumerate(cells) if GROUPED[","].fullmatch(cell)):
                value = f"{self.header.names[column]} is {cells[row]!r}"
                advice = "give --decimal-mark point or --decimal-mark comma"
                raise self.fault(row, f"{value}, where the comma could mark thousands or decimals; {advice}")
        if mark != "," and "," not in joined:
            return cells
        return [_with_point(cell, mark or ".") for cell in cells]

    @cached_property
    def _usual_mark(self) -> str | None:
        marks = {_decimal_mark(cells) for cells in self._cells.values()} - {None}
        return marks.pop() if len(marks) == 1 else None


def _decimal_mark(cells: list[str]) -> str | None:
    """By the first number that can be read in only one way. "5,000" can be read in two."""
    for cell in cells:
        mark = "." if cell.rfind(".") > cell.rfind(",") else "," if "," in cell else None
        if mark is None or not re.fullmatch(r"[-+]?[\d.,]*\d([eE][-+]?\d+)?", cell):
            continue
        if not GROUPED[mark].fullmatch(cell):
            if cell.count(mark) == 1:
                return mark
        elif cell.count(mark) > 1:
            return OTHER_MARK[mark]
    return None


def _with_point(cell: str, mark: str) -> str:
    whole, found, fraction = cell.partition(mark)
    if OTHER_MARK[mark] in whole:
        if not GROUPED[OTHER_MARK[mark]].fullmatch(whole):
            return cell if mark == "," and not found else "?"
        whole = whole.replace(OTHER_MARK[mark], "")
    return f"{whole}.{fraction}" if found else whole


def _is_cut_short(last: list[str], before: list[str], width: int, ended: bool) -> bool:
    """Whether the writer stopped within the last row, whose last number may then be only part of one."""
    if len(last) < min(len(before), width):
        return True
    if ended or len(last) != len(before):
        return False
    cell, above = last[-1].strip(), before[-1].strip()
    unfinished = bool(re.fullmatch(r"[-+]?(\d*\.|[\d.]+[eE][-+]?)?", cell)) and bool(above)
    # A writer that pads with zeros gives every number the same count of decimals.
    return unfinished or bool(re.fullmatch(r".*\.\d*0", above) and _decimals(cell) < _decimals(above))


def _decimals(cell: str) -> int:
    return len(cell.partition(".")[2])


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def _floats(cells: Sequence[str], careful: Callable[[str], float] = _number) -> Floats:
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:  # slower, but goes on past a cell that is no number
        return np.fromiter((careful(cell) if cell else np.nan for cell in cells), float, len(cells))
