"""A workbook's sheet as it is shown, whatever its format."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ...records.limits import check_sheet_size

# A number format that gives leading zeros.
ZEROS = re.compile("0{2,}")
# From each sheet's name and whether it is visible, the names of those to read.
SheetChoice = Callable[[Mapping[str, bool]], list[str]]


class Merge(NamedTuple):
    column: int
    rows: range


class Sheet(NamedTuple):
    """Every cell is text or null. Rows count from 0, here and below. `places` has each column's index in the file."""

    cells: pl.DataFrame
    hidden_rows: Sequence[range]
    places: Sequence[int]
    merges: Sequence[Merge]


def sheet_place(path: Path, name: str) -> str:
    return f"{path}, sheet {name}"


def number_text(number: float) -> str:
    return str(int(number)) if number.is_integer() else f"{number:.15g}"


def shown_sheet(columns: Mapping[int, pl.Series], merges: Sequence[Merge], hidden_rows: Sequence[range]) -> Sheet:
    """`columns` have values. A merged cell holds for each of its rows, and a run of empty columns becomes one."""
    sources: dict[int, dict[int, int]] = defaultdict(dict)
    for column, rows in merges:
        if column in columns:
            sources[column] |= dict.fromkeys(range(rows.start, min(rows.stop, len(columns[column]))), rows.start)
    shown: dict[int, pl.Series] = {}
    for index, values in sorted(columns.items()):
        if shown and index - 1 not in columns:
            shown[index - 1] = values.clear(len(values))
        if tops := sources[index]:
            values = values.clone().scatter(list(tops), values.gather(list(tops.values())))
        shown[index] = values
    cells = pl.DataFrame({str(index): values for index, values in enumerate(shown.values())})
    return Sheet(cells, hidden_rows, list(shown), merges)


class SparseColumns:
    """Collects values, and makes room for the cells between them only while the sheet stays within its limits."""

    def __init__(self, place: str) -> None:
        self._place, self._values, self._height, self._width = place, 0, 0, 0
        self._columns: dict[int, list[str | None]] = defaultdict(list)

    def add_row(self, row: int, values: Mapping[int, str], repeats: int = 1) -> None:
        """Rows come in order. Repeats take no room in a file, so they count as one value."""
        if values:
            self._values += len(values)
            self._height, self._width = row + repeats, max(self._width, max(values) + 1)
            check_sheet_size(self._height * self._width, self._values, self._place)
            for index, value in values.items():
                column = self._columns[index]
                column += [None] * (row - len(column)) + [value] * repeats

    def columns(self) -> dict[int, pl.Series]:
        return {
            index: pl.Series(values, dtype=pl.String).extend_constant(None, self._height - len(values))
            for index, values in self._columns.items()
        }
