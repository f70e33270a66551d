"""Excel workbooks. A sheet is read whole; Excel limits it to about a million rows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import fastexcel
import polars as pl

from ...errors import InputError, Losses
from .appearance import merged_down, zero_padded_widths
from .names import HEAD_ROWS, Tiers, find_header, plain
from .table import BATCH_ROWS, Table, without_furniture


class WorkbookTable(Table):
    """The sheet that is named, or else the one that has the wanted column."""

    def __init__(self, path: Path, wanted: Tiers, sheet: str | None) -> None:
        self.path = path
        try:
            workbook = fastexcel.read_excel(path)
            names = [name for name in workbook.sheet_names if sheet is None or plain(name) == plain(sheet)]
            if not names:
                raise InputError(f"{path}: has no sheet {sheet!r}; its sheets are: {', '.join(workbook.sheet_names)}")
            sheets = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in names]
            frames = {each.name: _as_shown(each, path) for each in sheets if sheet or each.visible == "visible"}
        except fastexcel.FastExcelError:
            raise InputError(
                f"{path}: not a {path.suffix} workbook, or one that is damaged or has a password; "
                "open it in a spreadsheet and save it as .xlsx"
            ) from None
        headers = {name: find_header(frame.head(HEAD_ROWS).rows(), wanted) for name, frame in frames.items()}
        holding = [name for name, header in headers.items() if header.has_wanted_column]
        # A sheet that lists the columns has the name below a header of its own.
        holding = [name for name in holding if headers[name].is_first_so_wide] or holding
        if len(holding) > 1:
            raise InputError(f"{path}: the sheets {', '.join(holding)} all have the column; choose with --sheet")
        self._sheet = holding[0] if holding else max(headers, key=headers.__getitem__)
        self.name = f"{path}, sheet {self._sheet}" if len(workbook.sheet_names) > 1 else str(path)
        frame, above = frames[self._sheet], headers[self._sheet].rows_above
        self.columns = [(name or "").strip() for name in frame.row(above)] if len(frame) else []
        self._body = frame.slice(above + 1)
        self.size = len(self._body)

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        frame = without_furniture(self._body, self.columns, indices[0], losses).select(pl.nth(indices))
        widths = zero_padded_widths(self.path, self._sheet)
        for name, index in zip(frame.columns, indices, strict=True):
            if width := widths.get(self.columns[index]):
                value = pl.col(name)
                frame = frame.with_columns(
                    pl.when(value.str.contains(r"^\d+$")).then(value.str.zfill(width)).otherwise(value)
                )
        return frame.iter_slices(BATCH_ROWS)


def _as_shown(sheet: fastexcel.ExcelSheet, path: Path) -> pl.DataFrame:
    """A cell that is merged over several rows holds for each of them."""
    frame = sheet.to_polars()
    ranges = merged_down(path, sheet.name)
    for column, info in zip(frame.get_columns(), sheet.selected_columns, strict=True):
        sources = {
            row: top for top, stop in ranges.get(info.absolute_index, ()) for row in range(top, min(stop, len(frame)))
        }
        if sources:
            frame = frame.with_columns(column.clone().scatter(list(sources), column.gather(list(sources.values()))))
    return frame
