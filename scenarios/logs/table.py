"""A log's text as named columns, however it was saved, with errors that name the file and the line."""

import csv
import io
import re
import reprlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from flyproof.core.errors import InputError
from flyproof.core.frames import Floats

MAX_LINES = 2_000_000
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t| "
CELL_ERROR = re.compile(r"#(N/A|NV|[A-Z/0]+[!?])")  # a spreadsheet's #REF! is a bad value, not a comment
FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
FULL_WIDTH_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")  # as East Asian keyboards type them


@dataclass(frozen=True)
class Header:
    """Where a table starts, and how its rows are split."""

    names: list[str]  # in lower case
    delimiter: str  # a space stands for any run of white space
    line: int  # of the header, from 1; the rows come after it


def headers(text: str) -> Iterator[Header]:
    """Every way in which one of the first lines could be a header."""
    for number, line in enumerate(islice(io.StringIO(text[:1_000_000], newline=None), MAX_TITLE_LINES), start=1):
        for delimiter in DELIMITERS:
            cells = line.removeprefix("#").split(None if delimiter == " " else delimiter)
            yield Header([cell.strip().strip('"').strip().lower() for cell in cells], delimiter, number)


class Table:
    """The rows below a header. Blank rows and those that start with # are left out."""

    def __init__(self, source: str, text: str, header: Header, wanted: Collection[int]) -> None:
        if max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise InputError(f"{source}: more than the limit of {MAX_LINES:,} lines")
        self.source, self.header = source, header
        self.lines: list[int] = []
        self._cells: dict[int, list[str]] = {column: [] for column in wanted}
        keepers = [(column, cells.append) for column, cells in self._cells.items()]
        width = len(header.names)
        lines: Iterator[str] = islice(io.StringIO(text, newline=None), header.line, None)
        if header.delimiter == " ":
            lines = (" ".join(line.split()) for line in lines)
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                if not "".join(row).strip() or (row[0].startswith("#") and not CELL_ERROR.fullmatch(row[0])):
                    continue
                self.lines.append(header.line + reader.line_num)
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise self.fault(-1, f"has {len(row)} values for {width} columns")
                    row += [""] * (width - len(row))
                for column, keep in keepers:
                    keep(row[column])
        except csv.Error as error:
            raise InputError(f"{source}, line {header.line + reader.line_num}: {error}") from error
        if not self.lines:
            raise InputError(f"{source}: no samples below the header")

    def fault(self, row: int, message: str) -> InputError:
        return InputError(f"{self.source}, line {self.lines[row]}: {message}")

    def texts(self, column: int) -> list[str]:
        return [cell.strip() for cell in self._cells[column]]

    def is_blank(self, column: int) -> bool:
        return not "".join(self._cells[column]).strip()

    def numbers(self, column: int, *, infinite: bool = False) -> Floats:
        """Finite numbers, or also +inf. A comma is the decimal mark in a column that has no decimal point."""
        cells = self._cells[column]
        joined = "".join(cells)
        if "," in joined and "." not in joined:
            cells = [cell.replace(",", ".") for cell in cells]
        if "\N{MINUS SIGN}" in joined:
            cells = [cell.replace("\N{MINUS SIGN}", "-") for cell in cells]
        return self._converted(column, cells, "a finite number", lambda x: np.isfinite(x) | (infinite & (x > 0)))

    def flags(self, column: int) -> NDArray[np.bool_]:
        spellings = {cell: FLAGS.get(cell.strip().lower(), cell.replace(",", ".")) for cell in set(self._cells[column])}
        cells = [spellings[cell] for cell in self._cells[column]]
        return self._converted(column, cells, "0 or 1", lambda x: (x == 0) | (x == 1)) == 1

    def _converted(
        self, column: int, cells: Sequence[str], expected: str, valid: Callable[[Floats], NDArray[np.bool_]]
    ) -> Floats:
        try:
            values = np.fromiter(map(float, cells), float, len(cells))
        except ValueError:  # slower, but shows which cell it was
            values = np.fromiter(map(_number, cells), float, len(cells))
        bad = np.flatnonzero(~valid(values))
        if len(bad):
            cell = self._cells[column][bad[0]].strip()
            found = reprlib.repr(cell) if cell else "empty"
            raise self.fault(bad[0], f"{self.header.names[column]} is {found}, but should be {expected}")
        return values


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan


def name_and_unit(cell: str) -> tuple[str, str]:
    """Splits a column's title such as "yaw (deg)" or "yaw [deg]". Spaces and hyphens in the name become _."""
    bracketed = re.fullmatch(r"(.*?)[ _]*[(\[](.*)[)\]]", cell[:200].translate(FULL_WIDTH_BRACKETS))
    name, unit = bracketed.groups() if bracketed else (cell, "")
    return re.sub(r"[ -]", "_", name), unit.strip()
