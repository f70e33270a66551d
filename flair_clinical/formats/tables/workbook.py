"""Choosing a workbook's sheet, and reading it as a table. A sheet is read whole."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import polars as pl

from ...records.limits import MAX_UNPACKED_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES, check_limit
from ...runtime.errors import InputError, Losses
from ...runtime.processes import worker_pool
from ..files import suffix_of
from .grid import GridTable
from .header import HEAD_ROWS
from .layout import Layout
from .names import ID, TEXT, Tiers, is_usual, plain
from .ods import read_ods
from .sheet import Sheet, sheet_place
from .stored import Cell, stored_ods, stored_xls, stored_xlsx, with_merges
from .table import BATCH_ROWS, refusing_damage
from .xls import read_xls
from .xlsx import read_xlsx

_READERS = {".xlsx": read_xlsx, ".xlsm": read_xlsx, ".xls": read_xls, ".ods": read_ods}
_STORED = {".xlsx": stored_xlsx, ".xlsm": stored_xlsx, ".xls": stored_xls, ".ods": stored_ods}
# The reader takes several times the room of the table, and only a process that ends gives that back.
_BYTES_WORTH_A_PROCESS = 10_000_000


class WorkbookTable(GridTable):
    """The sheet that is named, or else the one that has the wanted column."""

    def __init__(self, path: Path, wanted: Tiers, sheet: str | None) -> None:
        if path.stat().st_size < _BYTES_WORTH_A_PROCESS:
            sheets = _read_sheets(path, sheet)
        else:
            with worker_pool(1) as pool:
                sheets = pool.submit(_read_sheets, path, sheet).result()
        layouts = {name: Layout(read.cells.head(HEAD_ROWS).rows(), wanted) for name, read in sheets.items()}
        chosen = _choose_sheet(path, layouts, wanted)
        super().__init__(sheet_place(path, chosen), layouts[chosen])
        self._path, self._sheet = path, chosen
        cells, hidden_rows, self._places, self._merges = sheets[chosen]
        above = self.layout.header.stop
        self._body = cells.slice(above)
        self._hidden = [
            row - above for rows in hidden_rows for row in range(max(rows.start, above), min(rows.stop, len(cells)))
        ]
        self.size = len(self._body)

    def _rows(self, losses: Losses) -> Iterator[pl.DataFrame]:
        hidden = self._body[self._hidden].filter(pl.any_horizontal(pl.all().is_not_null()))
        losses["hidden rows, read like the others"] += len(hidden)
        return self._body.iter_slices(BATCH_ROWS)

    @contextmanager
    def stored_cells(self) -> Iterator[Callable[[Iterable[str]], pl.DataFrame]]:
        """A function from values of `FILE_ROW`, which must keep rising, to those rows with a `Cell` for each value."""
        stored = _STORED[suffix_of(self._path)](self._path, self._sheet)
        rows, places = with_merges(stored, self._merges), self._places[: len(self.columns)]

        def cells_of(file_row: int) -> dict[int, Cell]:
            return next((cells for number, cells in rows if number == file_row), {})

        def read(file_rows: Iterable[str]) -> pl.DataFrame:
            with _refusing_damage(self._path):
                found = [cells_of(int(file_row)) for file_row in file_rows]
            return pl.DataFrame(
                [pl.Series(str(place), [cells.get(place) for cells in found], pl.Object) for place in places]
            )

        with closing(stored):
            yield read


def _choose_sheet(path: Path, layouts: Mapping[str, Layout], wanted: Tiers) -> str:
    holding = [name for name, layout in layouts.items() if layout.header.is_found and layout.find(wanted)]
    holding = [name for name in holding if _has_records(layouts[name], wanted)] or holding
    if len(holding) > 1:
        raise InputError(f"{path}: the sheets {', '.join(holding)} all have the column; choose with --sheet")
    if not holding:
        return max(layouts, key=lambda name: layouts[name].header.rank)
    (chosen,) = holding
    # A summary has a column `Diagnóstico` too, while the list may call its text something else.
    if wanted is TEXT and (rivals := [name for name in layouts if _is_likelier_list(layouts[name], layouts[chosen])]):
        raise InputError(
            f"{path}: the sheet {chosen} has a text column, but the list may be in {' or '.join(rivals)}; "
            "choose with --sheet, and if need be --column"
        )
    return chosen


def _has_records(layout: Layout, wanted: Tiers) -> bool:
    """A template has none, and a sheet that describes the columns has their names below each other."""
    index = layout.find(wanted)[0]
    cells = {row[index] for row in layout.body} - {"", layout.columns[index].name}
    return bool(layout.body) and 2 * sum(map(is_usual, cells)) <= len(cells)


def _is_likelier_list(other: Layout, chosen: Layout) -> bool:
    if other is chosen or not other.body or other.is_summary or chosen.find(ID):
        return False
    may_be_summary = chosen.is_summary or (
        bool(chosen.numeric) and len(other.list_columns) > len(chosen.list_columns) - len(chosen.numeric)
    )
    return may_be_summary or len(other.roles(other.list_columns)) > len(chosen.roles(chosen.list_columns))


def _refusing_damage(path: Path) -> AbstractContextManager[None]:
    return refusing_damage(
        f"{path}: not a {path.suffix} workbook, or one that is damaged or has a password; "
        "open it in a spreadsheet and save it as .xlsx"
    )


def _read_sheets(path: Path, sheet: str | None) -> dict[str, Sheet]:
    with _refusing_damage(path):
        _check_size(path)
        return _READERS[suffix_of(path)](path, partial(_named_or_visible, path, sheet))


def _named_or_visible(path: Path, sheet: str | None, visibility: Mapping[str, bool]) -> list[str]:
    if sheet is None:
        names = [name for name, is_visible in visibility.items() if is_visible]
    else:
        names = [sheet] if sheet in visibility else [name for name in visibility if plain(name) == plain(sheet)]
    if not names:
        missing = "visible sheet" if sheet is None else f"sheet {sheet!r}"
        raise InputError(f"{path}: has no {missing}; its sheets are: {', '.join(visibility)}")
    return names


def _check_size(path: Path) -> None:
    advice = "save it as CSV, which has no such limit"
    check_limit(path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes in a workbook", path, advice)
    if is_zipfile(path):
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(unpacked, MAX_UNPACKED_WORKBOOK_BYTES, "bytes in an unpacked workbook", path, advice)
