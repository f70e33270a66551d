"""Frames to files in which every text stays a text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import cache
from io import BytesIO
from itertools import chain
from math import isfinite
from pathlib import Path
from typing import Any

import polars as pl

from ...runtime.errors import Losses
from .stored import DAY, MOMENT, Cell

_SHEET_ROWS = 1_048_576
_SHEET_LINKS = 65_530
_NEGATIVE_NUMBER = r"^-\d+(?:[.,]\d+)?$"
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}


@dataclass(frozen=True)
class SheetStyle:
    """Columns go by name. `links` has a `rows_link`, or None, for each row; `missing` stands in for a null number."""

    percentages: Collection[str] = ()
    widths: Mapping[str, int] = field(default_factory=dict)
    links: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    missing: str | None = None


class _OpenBuffer(BytesIO):
    """After a failure, the library's archive still writes its end whenever it is collected."""

    def close(self) -> None:
        pass


class _Exact(float):
    """The library writes 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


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
    For a workbook, a column may hold a `Cell` for each value.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_sheets({sheet: frames}, path, losses, header)
    elif suffix == ".parquet":
        _write_parquet(frames, path)
    else:
        _write_delimited(frames, path, separator or ("\t" if suffix == ".tsv" else ","), header, losses)


def _write_delimited(
    frames: Iterable[pl.DataFrame], path: Path, separator: str, header: Sequence[str] | None, losses: Losses
) -> None:
    # A spreadsheet would run such a value as a formula; and without the mark, Excel garbles accents.
    texts = pl.col(pl.String)
    is_formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_NEGATIVE_NUMBER)
    as_text = pl.when(~is_formula).then(texts).otherwise(texts.str.replace(_FORMULA, "'$1"))
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, frame in enumerate(frames):
            names = (
                []
                if number
                else [pl.DataFrame([[name or None for name in header or frame.columns]], orient="row").cast(pl.String)]
            )
            for part in (*names, frame):
                formulas = sum(int(column.sum()) for column in part.select(is_formula))
                losses["values with an apostrophe put before them, so that Excel takes them for text"] += formulas
                # Given the file, Polars would report a full disk without its error number.
                file.write(part.with_columns(as_text).write_csv(separator=separator, include_header=False))


def write_sheets(
    sheets: Mapping[str, Iterable[pl.DataFrame]],
    path: Path,
    losses: Losses,
    header: Sequence[str] | None = None,
    styles: Mapping[str, SheetStyle] | None = None,
) -> None:
    """Write a workbook whose sheets are ready to filter. One that is too long for Excel goes on in another."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    packed = _OpenBuffer()
    # Its temporary files hold the same text as the output, so they go beside it.
    workbook = Workbook(packed, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    try:
        for name, frames in sheets.items():
            _write_sheet(workbook, name, frames, losses, header, (styles or {}).get(name, SheetStyle()))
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


def rows_link(sheet: str, first: int, count: int) -> str | None:
    """A link that selects rows of a table, counted from 0. There is none to the rows that go on in another sheet."""
    if not count or first + 1 >= _SHEET_ROWS:
        return None
    return f"internal:'{sheet}'!A{first + 2}:Z{min(first + count + 1, _SHEET_ROWS)}"


@contextmanager
def _whole_or_not_at_all(path: Path) -> Iterator[None]:
    """For formats of which a part does not open."""
    try:
        yield
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _write_sheet(
    workbook: Any,
    name: str,
    frames: Iterable[pl.DataFrame],
    losses: Losses,
    header: Sequence[str] | None,
    look: SheetStyle,
) -> None:
    number_format = cache(lambda form: workbook.add_format({"num_format": form}) if form else None)
    bold, sheet, line, parts = workbook.add_format({"bold": True}), None, _SHEET_ROWS, 0

    percentage, absent = (
        workbook.add_format({"num_format": "0.0%"}),
        workbook.add_format({"italic": True, "align": "right"}),
    )

    def write(values: Iterable[Any], row_style: Any = None) -> None:
        assert sheet
        for column, value in enumerate(values):
            style = row_style
            if isinstance(value, Cell):
                cell, value, style = value, value.value, number_format(value.number_format)
                if cell.is_error and value in _ERRORS:
                    # The library writes an error only as a formula's result. This formula is the error itself.
                    sheet.write_formula(line, column, value, style, value)
                    continue
                if isinstance(value, float):
                    value = _Exact(value) if isfinite(value) else str(value)
            if isinstance(value, str) and value.startswith("<r>") and value.endswith("</r>"):
                # The library would copy this into the file as XML.
                sheet.write_rich_string(line, column, value[0], value[1], value[2:])
            elif isinstance(value, str):
                losses["values cut to the 32,767 characters of a cell"] += (
                    sheet.write_string(line, column, value, style) < 0
                )
            elif isinstance(value, bool):
                sheet.write_boolean(line, column, value, style)
            elif isinstance(value, date):
                has_time = isinstance(value, datetime) and value.time() != time()
                sheet.write_datetime(line, column, value, style or number_format(MOMENT if has_time else DAY))
            elif value is not None:
                if column in links and line <= _SHEET_LINKS and (link := links[column][line - 1]):
                    # The cell keeps the link when the number takes the place of its text.
                    sheet.write_url(line, column, link)
                    sheet.write_number(line, column, value, workbook.get_default_url_format())
                else:
                    sheet.write_number(line, column, value, percentage if column in shares else style)
            elif look.missing and column in numbers:
                sheet.write_string(line, column, look.missing, absent)

    for frame in frames:
        links = {frame.get_column_index(name): targets for name, targets in look.links.items()}
        shares = {column for column, name in enumerate(frame.columns) if name in look.percentages}
        numbers = {column for column, dtype in enumerate(frame.dtypes) if dtype.is_numeric()}
        for row in chain([None], frame.iter_rows()):
            if line == _SHEET_ROWS and (row or not sheet):
                if sheet:
                    sheet.autofilter(0, 0, line - 1, frame.width - 1)
                parts += 1
                sheet, line = workbook.add_worksheet(name if parts == 1 else f"{name} {parts}"), 0
                sheet.freeze_panes(1, 0)
                for column, values in enumerate(frame):
                    sheet.set_column(column, column, look.widths.get(values.name, _width(values)))
                write(header or frame.columns, bold)
                line = 1
            if row:
                write(row)
                line += 1
    if sheet:
        sheet.autofilter(0, 0, line - 1, frame.width - 1)


def _width(column: pl.Series) -> int:
    if column.dtype == pl.Object:
        return 30 if any(cell and isinstance(cell.value, str) for cell in column.to_list()) else 19
    return 30 if column.dtype == pl.String else 19 if column.dtype == pl.Datetime else 12


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with _whole_or_not_at_all(path), ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
