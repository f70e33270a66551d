"""The days that each referral has waited."""

from datetime import date, datetime

import polars as pl

from ..runtime.errors import InputError, log

# Each band's name, by its first day.
BANDS = {0: "0-29", 30: "30-89", 90: "90-179", 180: "180-364", 365: "365-729", 730: "730+"}
_MOST_DAYS_BEYOND_THE_OTHERS = 180


def cut_off_date(given: date | str | None) -> date | None:
    """Only one spelling is taken, since a date alone cannot show whether its day or its month comes first."""
    if not isinstance(given, str):
        return given.date() if isinstance(given, datetime) else given
    try:
        return date.fromisoformat(given.strip())
    except ValueError:
        raise InputError("--cut-off takes a date as year-month-day, such as 2024-03-31") from None


def latest_date(rows: pl.DataFrame) -> date | None:
    """The latest that is no typing error: not in the future, nor far beyond all but a hundredth of the others."""
    if "date" not in rows.columns:
        return None
    dates = pl.col("date").filter(pl.col("date") <= date.today())
    usual_end = dates.to_physical().quantile(0.99, "higher")
    return rows.select(dates.filter(dates.to_physical() <= usual_end + _MOST_DAYS_BEYOND_THE_OTHERS).max()).item()


def with_waits(rows: pl.DataFrame, cut_off: date | None, source: str) -> pl.DataFrame:
    """Add `month`, `days` and `band`. A row that entered after the cut-off has no wait."""
    if "date" not in rows.columns:
        return rows
    days = (pl.lit(cut_off, pl.Date) - pl.col("date")).dt.total_days().cast(pl.Int32)
    dates = rows["date"].unique()
    month = pl.col("date").replace_strict(dates, dates.dt.strftime("%Y-%m").cast(pl.Categorical))
    rows = rows.with_columns(month=month, days=pl.when(days >= 0).then(days))
    if late := rows["date"].count() - rows["days"].count():
        log.warning("%s: rows dated after the cut-off or in the future, which have no wait: %d", source, late)
    if cut_off:
        log.info("%s: waits are counted up to %s; name another day with --cut-off", source, cut_off)
    band = pl.col("days").bin_intervals(list(BANDS)[1:], labels=list(BANDS.values()))
    return rows.with_columns(band=band)
