"""Excel workbooks. A sheet is read whole; Excel limits it to about a million rows."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import fastexcel
import polars as pl

from ...errors import InputError, Losses
from ...limits import MAX_SHEET_CELLS, MAX_UNPACKED_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES, check_limit
from .appearance import outline, zero_padded_widths
from .names import HEAD_ROWS, Tiers, find_header, plain
from .table import BATCH_ROWS, Table, refusing_damage, without_furniture

# The reader takes several times the room of the table, and only a process that ends gives that back.
_BYTES_WORTH_A_PROCESS = 10_000_000


class WorkbookTable(Table):
    """The sheet that is named, or else the one that has the wanted column."""

    def __init__(self, path: Path, wanted: Tiers, sheet: str | None) -> None:
        self.path = path
        if path.stat().st_size < _BYTES_WORTH_A_PROCESS:
            frames = _read_sheets(path, sheet)
        else:
            from loky import ProcessPoolExecutor

            with ProcessPoolExecutor(1) as pool:
                frames = pool.submit(_read_sheets, path, sheet).result()
        headers = {name: find_header(frame.head(HEAD_ROWS).rows(), wanted) for name, frame in frames.items()}
        holding = [name for name, header in headers.items() if header.has_wanted_column]
        # A sheet that lists the columns has the name below a header of its own.
        holding = [name for name in holding if headers[name].is_first_so_wide] or holding
        if len(holding) > 1:
            raise InputError(f"{path}: the sheets {', '.join(holding)} all have the column; choose with --sheet")
        self._sheet = holding[0] if holding else max(headers, key=headers.__getitem__)
        self.name = f"{path}, sheet {self._sheet}" if len(frames) > 1 else str(path)
        frame, above = frames[self._sheet], headers[self._sheet].rows_above
        self.columns = [(name or "").strip() for name in frame.row(above)] if len(frame) else []
        self._body = frame.slice(above + 1)
        self.size = len(self._body)

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        with _refusing_damage(self.path):
            widths = zero_padded_widths(self.path, self._sheet)
        values = [_padded(pl.nth(index), widths.get(self.columns[index])) for index in indices]
        for frame in self._body.iter_slices(BATCH_ROWS):
            yield without_furniture(frame, self.columns, indices[0], losses).select(values)


def _padded(value: pl.Expr, width: int | None) -> pl.Expr:
    return pl.when(value.str.contains(r"^\d+$")).then(value.str.zfill(width)).otherwise(value) if width else value


def _read_sheets(path: Path, sheet: str | None) -> dict[str, pl.DataFrame]:
    """The sheet that is named, or else all that are visible."""
    with _refusing_damage(path):
        _check_size(path)
        workbook = fastexcel.read_excel(path)
        names = [name for name in workbook.sheet_names if sheet is None or plain(name) == plain(sheet)]
        if not names:
            raise InputError(f"{path}: has no sheet {sheet!r}; its sheets are: {', '.join(workbook.sheet_names)}")
        return {name: frame for name in names if (frame := _as_shown(workbook, name, path, bool(sheet))) is not None}


def _refusing_damage(path: Path) -> AbstractContextManager[None]:
    return refusing_damage(
        f"{path}: not a {path.suffix} workbook, or one that is damaged or has a password; "
        "open it in a spreadsheet and save it as .xlsx"
    )


def _check_size(path: Path) -> None:
    advice = "save it as CSV, which has no such limit"
    check_limit(path.stat().st_size, MAX_WORKBOOK_BYTES, "bytes in a workbook", path, advice)
    if is_zipfile(path):
        with ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        check_limit(unpacked, MAX_UNPACKED_WORKBOOK_BYTES, "bytes in an unpacked workbook", path, advice)


def _as_shown(workbook: fastexcel.ExcelReader, name: str, path: Path, even_hidden: bool) -> pl.DataFrame | None:
    """A cell that is merged over several rows holds for each of them."""
    ranges, cells = outline(path, name)
    # The library makes room for every cell up to the farthest, and ends the process if there is none.
    advice = "delete any stray value far below or right of the table, or save it as CSV"
    check_limit(cells, MAX_SHEET_CELLS, "cells", f"{path}, sheet {name}", advice)
    sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    if sheet.visible != "visible" and not even_hidden:
        return None
    frame = sheet.to_polars()
    for column, info in zip(frame.get_columns(), sheet.selected_columns, strict=True):
        sources = {
            row: top for top, stop in ranges.get(info.absolute_index, ()) for row in range(top, min(stop, len(frame)))
        }
        if sources:
            frame = frame.with_columns(column.clone().scatter(list(sources), column.gather(list(sources.values()))))
    return frame
