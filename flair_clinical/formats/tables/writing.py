"""Frames to files in which every text stays a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime, time
from io import BytesIO
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from ...runtime.errors import Losses

_SHEET_ROWS = 1_048_576
_NEGATIVE_NUMBER = r"^-\d+(?:[.,]\d+)?$"
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


class _OpenBuffer(BytesIO):
    """After a failure, the library's archive still writes its end whenever it is collected."""

    def close(self) -> None:
        pass


def write_table(
    frames: Iterable[pl.DataFrame],
    path: Path,
    losses: Losses,
    sheet: str = "entities",
    separator: str | None = None,
    header: Sequence[str] | None = None,
) -> None:
    """Write one or more frames with the same columns, a frame at a time, in the format of the extension.

    A `header` takes the place of the frames' names, and may repeat one. Parquet cannot, and so ignores it.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_sheets({sheet: frames}, path, losses, header)
    elif suffix == ".parquet":
        _write_parquet(frames, path)
    else:
        _write_delimited(frames, path, separator or ("\t" if suffix == ".tsv" else ","), header)


def _write_delimited(frames: Iterable[pl.DataFrame], path: Path, separator: str, header: Sequence[str] | None) -> None:
    # A spreadsheet would run such a value as a formula; and without the mark, Excel garbles accents.
    texts = pl.col(pl.String)
    as_text = pl.when(texts.str.contains(_NEGATIVE_NUMBER)).then(texts).otherwise(texts.str.replace(_FORMULA, "'$1"))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, frame in enumerate(frames):
            names = (
                []
                if number
                else [pl.DataFrame([[name or None for name in header or frame.columns]], orient="row").cast(pl.String)]
            )
            for part in (*names, frame):
                # Given the file, Polars would report a full disk without its error number.
                file.write(part.with_columns(as_text).write_csv(separator=separator, include_header=False))


def write_sheets(
    sheets: Mapping[str, Iterable[pl.DataFrame]], path: Path, losses: Losses, header: Sequence[str] | None = None
) -> None:
    """Write a workbook whose sheets are ready to filter. One that is too long for Excel goes on in another."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = _OpenBuffer()
    # Its temporary files hold the same text as the output, so they go beside it.
    workbook = Workbook(packed, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    try:
        for name, frames in sheets.items():
            _write_sheet(workbook, name, frames, losses, header)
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


def _write_sheet(
    workbook: Any, name: str, frames: Iterable[pl.DataFrame], losses: Losses, header: Sequence[str] | None
) -> None:
    day, moment = (workbook.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))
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
            elif isinstance(value, bool):
                sheet.write_boolean(line, column, value)
            elif isinstance(value, date):
                has_time = isinstance(value, datetime) and value.time() != time()
                sheet.write_datetime(line, column, value, moment if has_time else day)
            elif value is not None:
                sheet.write_number(line, column, value)

    for frame in frames:
        for row in chain([None], frame.iter_rows()):
            if line == _SHEET_ROWS and (row or not sheet):
                if sheet:
                    sheet.autofilter(0, 0, line - 1, frame.width - 1)
                parts += 1
                sheet, line = workbook.add_worksheet(name if parts == 1 else f"{name} {parts}"), 0
                sheet.freeze_panes(1, 0)
                for column, dtype in enumerate(frame.dtypes):
                    sheet.set_column(column, column, 30 if dtype == pl.String else 19 if dtype == pl.Datetime else 12)
                write(header or frame.columns, bold)
                line = 1
            if row:
                write(row)
                line += 1
    if sheet:
        sheet.autofilter(0, 0, line - 1, frame.width - 1)


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with _whole_or_not_at_all(path), ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
