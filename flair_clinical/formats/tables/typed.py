"""Columns that were read as text, as the numbers and dates that a workbook can sort and filter."""

from pathlib import Path

import polars as pl

# Only what a spreadsheet shows just as it was written: no leading or trailing zero, and no more than 11 digits.
_NUMBER = r"^(?:0|-?[1-9]\d{0,10}|-?(?:0|[1-9]\d{0,5})\.\d{0,4}[1-9])$"
# In Chile, 15.995 is nearly sixteen thousand.
_MAYBE_THOUSANDS = r"^-?[1-9]\d{0,2}\.\d{3}$"
_DATE = r"^(?:19|2\d)\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d)?$"


def with_types(frame: pl.DataFrame, parquet: Path | None = None) -> pl.DataFrame:
    """A column changes only if all its values can. If they come from `parquet`, its texts and floats stay so."""
    if parquet is None:
        return pl.DataFrame([_typed(column) for column in frame])
    from pyarrow.parquet import read_schema

    kinds = (pl.Series(column).dtype for column in read_schema(parquet).empty_table().columns)
    return pl.DataFrame([_restored(column, kind) for column, kind in zip(frame, kinds, strict=True)])


def _restored(column: pl.Series, kind: pl.DataType) -> pl.Series:
    if kind == pl.Boolean:
        return column == "true"
    if kind.is_float() and (numbers := column.cast(pl.Float64)).is_finite().all():
        return numbers
    return _typed(column) if kind.is_numeric() or kind.is_temporal() else column


def _typed(column: pl.Series) -> pl.Series:
    if column.str.contains(_NUMBER).all() and not column.str.contains(_MAYBE_THOUSANDS).any():
        return column.cast(pl.Float64)
    if column.str.contains(_DATE).all():
        dates = (column + " 00:00:00").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
        return dates if dates.null_count() == column.null_count() else column
    return column
