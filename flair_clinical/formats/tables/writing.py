"""Frames to files in which every text stays a text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from ...runtime.errors import Losses

_SHEET_ROWS = 1_048_576
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


class _OpenBuffer(BytesIO):
    """After a failure, the library's archive still writes its end whenever it is collected."""

    def close(self) -> None:
        pass


def write_table(frames: Iterable[pl.DataFrame], path: Path, losses: Losses) -> None:
    """Write one or more frames with the same columns, a frame at a time, in the format of the extension."""
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_sheets({"entities": frames}, path, losses)
    elif suffix == ".parquet":
        _write_parquet(frames, path)
    else:
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            for number, frame in enumerate(frames):
                # A spreadsheet would run such a value as a formula; and without the mark, Excel garbles accents.
                safe = frame.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
                safe.columns = pl.Series(frame.columns).str.replace(_FORMULA, "'$1").to_list()
                separator = "\t" if suffix == ".tsv" else ","
                # Given the file, Polars would report a full disk without its error number.
                file.write(safe.write_csv(separator=separator, include_header=not number))


def write_sheets(sheets: Mapping[str, Iterable[pl.DataFrame]], path: Path, losses: Losses) -> None:
    """Write a workbook. A sheet that is too long for Excel goes on in another."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = _OpenBuffer()
    # Its temporary files hold the same text as the output, so they go beside it.
    workbook = Workbook(packed, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    try:
        for name, frames in sheets.items():
            _write_sheet(workbook, name, frames, losses)
        workbook.close()
    except FileCreateError as error:
        raise error.args[0] from None
    finally:
        # After a failure the library leaves them open, to fail again at the exit.
        for sheet in workbook.worksheets():
            for file in (sheet.row_data_fh, sheet.fh):
                with suppress(OSError):
                    file.close()
    with _whole_or_not_at_all(path):
        path.write_bytes(packed.getvalue())


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[None]:
    """For formats of which a part does not open."""
    try:
        yield
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _write_sheet(workbook: Any, name: str, frames: Iterable[pl.DataFrame], losses: Losses) -> None:
    bold, sheet, line, parts = workbook.add_format({"bold": True}), None, _SHEET_ROWS, 0

    def write(values: Iterable[Any], style: Any = None) -> None:
        assert sheet
        for column, value in enumerate(values):
            if isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
                # The library would copy this into the file as XML.
                sheet.write_rich_string(line, column, value[0], value[1], value[2:])
            elif isinstance(value, str):
                losses["values cut to the 32,767 characters of a cell"] += (
                    sheet.write_string(line, column, value, style) < 0
                )
            elif value is not None:
                sheet.write_number(line, column, value)

    for frame in frames:
        for row in chain([None], frame.iter_rows()):
            if line == _SHEET_ROWS and (row or not sheet):
                parts += 1
                sheet, line = workbook.add_worksheet(name if parts == 1 else f"{name} {parts}"), 0
                sheet.freeze_panes(1, 0)
                for column, dtype in enumerate(frame.dtypes):
                    sheet.set_column(column, column, 30 if dtype == pl.String else 12)
                write(frame.columns, bold)
                line = 1
            if row:
                write(row)
                line += 1


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with _whole_or_not_at_all(path), ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
