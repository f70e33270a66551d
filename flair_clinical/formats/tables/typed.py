"""Columns that were read as text, as the numbers and dates that a workbook can sort and filter."""

from collections.abc import Sequence

import polars as pl

# Only what a spreadsheet shows just as it was written: no leading or trailing zero, and no more than 11 digits.
_NUMBER = r"^(?:0|-?[1-9]\d{0,10}|-?(?:0|[1-9]\d{0,5})\.\d{0,4}[1-9])$"
_DATE = r"^(?:19|2\d)\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d)?$"


def with_types(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Each of these columns changes only if all its values can."""
    return pl.DataFrame(_typed(column) if column.name in names else column for column in frame)


def _typed(column: pl.Series) -> pl.Series:
    if column.str.contains(_NUMBER).all():
        return column.cast(pl.Float64)
    if column.str.contains(_DATE).all():
        dates = (column + " 00:00:00").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
        return dates if dates.null_count() == column.null_count() else column
    return column
