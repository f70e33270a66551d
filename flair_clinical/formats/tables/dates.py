"""Dates, from a column that mixes spellings."""

import re

import polars as pl

from ...runtime.errors import InputError, log

DATE_ORDERS = ("day_first", "month_first")
_MONTHS = re.findall(
    r"\w+", "ene feb mar abr may jun jul ago sep oct nov dic jan feb mar apr may jun jul aug set oct nov dec"
)
_MONTH_NUMBERS = {name: index % 12 + 1 for index, name in enumerate(_MONTHS)}
_SEPARATOR = r"(?:\s+de\s+|[-/., ]+)"
_SPELLINGS = (
    r"^(?P<year>\d{4})[-/. ](?P<month>\d{1,2})(?:[-/. ](?P<day>\d{1,2})(?:\D|$)|$)",
    r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)?$",
    r"^(?P<first>\d\d)(?P<second>\d\d)(?P<year>(?:19|20)\d\d)$",
    r"^(?P<day>\d{1,2})?(?P<name>[a-z]{3})[-/ ]?(?P<year>\d{4}|\d\d)$",
    r"^(?P<first>\d{1,2})[-/. ](?P<second>\d{1,2})[-/. ](?P<year>\d{4}|\d\d)(?:\D|$)",
    r"^(?P<month>\d{1,2})[-/.](?P<year>\d{4})$",
    rf"(?:^|\s)(?P<day>\d{{1,2}}){_SEPARATOR}(?P<name>[a-z]{{3}})[a-z]*(?:\s+del\s+|{_SEPARATOR})(?P<year>\d{{4}}|\d\d)(?:\D|$)",
    rf"(?P<name>[a-z]{{3}})[a-z]*{_SEPARATOR}(?:(?P<day>\d{{1,2}})[, ]+)?(?P<year>\d{{4}})(?:\D|$)",
    r"^(?P<serial>[2-6]\d{4})(?:[.,]\d+)?$",
)
# As POSIX and Excel have it, give or take: a year of two digits is in this century unless that is far ahead.
_FIRST_YEAR_OF_1900S = 69


def date_readings(dates: pl.Series) -> pl.DataFrame:
    """Each date as it reads in each of `DATE_ORDERS`, or null. A month alone is its first day."""
    distinct = dates.unique().to_frame("date")
    text = pl.col("date").str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    readings = [distinct.select(text.str.extract_groups(pattern).struct.unnest()) for pattern in _SPELLINGS]
    keys = distinct.with_columns(
        **{
            order: pl.coalesce(reading.select(_date(reading.columns, order)).to_series() for reading in readings)
            for order in DATE_ORDERS
        }
    )
    return dates.to_frame("date").join(keys, on="date", how="left", maintain_order="left").drop("date")


def date_order(readings: pl.DataFrame, month_first: bool | None, subject: str) -> str:
    """The one of `DATE_ORDERS` that holds for a whole column: as given, or else as a date such as 25/03 shows."""
    if month_first is None:
        by_day, by_month = (readings[order] for order in DATE_ORDERS)
        shows_day_first = (by_day.is_not_null() & by_month.is_null()).any()
        month_first = (by_month.is_not_null() & by_day.is_null()).any()
        if month_first and shows_day_first:
            raise InputError(
                f"{subject}: some dates have the day first and others the month; fix them, or choose with "
                "--day-first or --month-first"
            )
        if not (month_first or shows_day_first) and (by_day != by_month).any():
            log.warning("%s: no date shows its order, so 01/02 is read as 1 February; else give --month-first", subject)
    return "month_first" if month_first else "day_first"


def _date(parts: list[str], order: str) -> pl.Expr:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int32, strict=False) if name in parts else pl.lit(None, pl.Int32)

    if "serial" in parts:
        return pl.date(1899, 12, 30) + pl.duration(days=number("serial"))
    day, month = ("first", "second") if order == "day_first" else ("second", "first")
    named = pl.col("name").replace_strict(_MONTH_NUMBERS, default=None) if "name" in parts else number("month")
    year, of_year, of_month = (
        number("year"),
        pl.coalesce(named, number(month)),
        pl.coalesce(number("day"), number(day), 1),
    )
    year = year + pl.when(year >= 100).then(0).when(year >= _FIRST_YEAR_OF_1900S).then(1900).otherwise(2000)
    written = pl.when(year.is_between(1901, 2099)).then(pl.format("{}-{}-{}", year, of_year, of_month))
    return written.str.to_date("%Y-%m-%d", strict=False)
