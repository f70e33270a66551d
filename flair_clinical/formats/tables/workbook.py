"""Excel workbooks. A sheet is read whole; Excel limits it to about a million rows."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import fastexcel
import polars as pl

from ...errors import InputError, Losses
from .names import HEAD_ROWS, Tiers, find_header, plain
from .padding import zero_padded_widths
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
            frames = {name: workbook.load_sheet(name, header_row=None, dtypes="string").to_polars() for name in names}
        except fastexcel.FastExcelError:
            raise InputError(
                f"{path}: not a {path.suffix} workbook, or one that is damaged or has a password; "
                "open it in a spreadsheet and save it as .xlsx"
            ) from None
        headers = {name: find_header(frame.head(HEAD_ROWS).rows(), wanted) for name, frame in frames.items()}
        holding = [name for name, header in headers.items() if header.has_wanted_column]
        if len(holding) > 1:
            raise InputError(f"{path}: the sheets {', '.join(holding)} all have the column; choose with --sheet")
        self._sheet = max(headers, key=headers.__getitem__)
        self.name = f"{path}, sheet {self._sheet}" if len(workbook.sheet_names) > 1 else str(path)
        frame, above = frames[self._sheet], headers[self._sheet].rows_above
        self.columns = [(name or "").strip() for name in frame.row(above)] if len(frame) else []
        self._body = frame.slice(above + 1)
        self.size = len(self._body)

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        frame = without_furniture(self._body, self.columns, True, losses).select(pl.nth(indices))
        widths = zero_padded_widths(self.path, self._sheet)
        for name, index in zip(frame.columns, indices, strict=True):
            if width := widths.get(self.columns[index]):
                value = pl.col(name)
                frame = frame.with_columns(
                    pl.when(value.str.contains(r"^\d+$")).then(value.str.zfill(width)).otherwise(value)
                )
        return frame.iter_slices(BATCH_ROWS)
