"""A register as the tables of a report."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import polars.selectors as cs

from ..coding.catalogue import title_of
from .changes import CHANGES
from .facts import CODED_STATUSES, MEASURES, ROW_STATUSES, TERM_TABLES
from .register import Register
from .sharing import FEWEST_SHARED_ROWS, withheld
from .waits import BANDS

type Tables = Iterator[tuple[str, pl.LazyFrame]]

VIEWS = ("group", "month")
# The columns that tell the lines of each table of principal diagnoses apart.
LEVELS = {
    "chapters": ["chapter"],
    "categories": ["chapter", "category"],
    "codes": ["chapter", "category", "code", "term"],
}
SIZE_TABLES = {"comorbidity": ("diseases", "disease_count"), "polypharmacy": ("medications", "medication_count")}
_TERM = ("term", "code", "key")
_FIXED_ORDERS = {"measure": MEASURES, "status": ROW_STATUSES, "band": (*BANDS.values(), None), "change": CHANGES}


def indicator_tables(register: Register, for_sharing: bool) -> dict[str, pl.DataFrame]:
    """Every table has `rows`. Those of terms also have the terms' keys, which lead to the referrals."""
    texts = register.texts.drop("text").cast({cs.string(): pl.Categorical}).lazy()
    rows = register.rows.lazy().join(texts, on="text_id")
    queries = (
        *_summaries(rows, register.rows.columns, for_sharing),
        *_principal_diagnoses(rows, register.rows.columns),
        *(_waits(rows) if "days" in register.rows.columns else ()),
        *(() if register.previous is None else _changes(rows, register.previous.lazy().join(texts, on="text_id"))),
        *_terms(register),
    )
    tables = {
        name: query.collect().cast({cs.integer(): pl.Int64, cs.categorical(): pl.String}) for name, query in queries
    }
    if for_sharing:
        tables = {name: withheld(name, table) for name, table in tables.items()}
    return {name: _finished(name, tables, for_sharing) for name in tables}


def _summaries(rows: pl.LazyFrame, columns: Sequence[str], for_sharing: bool) -> Tables:
    sums = pl.col(MEASURES).sum()
    yield "summary", rows.select(sums).rename({"rows": "all"}).pipe(_by_measure)
    for view in VIEWS:
        if view in columns:
            yield f"summary_by_{view}", rows.group_by(view).agg(sums).rename({"rows": "all"}).pipe(_by_measure, view)
    # Rounding can fail to hide the parts of a total that has exactly five, as `with_disease` would.
    most = 4 if for_sharing else 5
    for name, (counted, column) in SIZE_TABLES.items():
        size = pl.when(pl.col(column) < most).then(pl.col(column).cast(pl.String)).otherwise(pl.lit(f"{most}+"))
        sizes = rows.filter(~pl.col("blank")).group_by(column).len("rows")
        yield name, sizes.group_by(size.alias(counted)).agg(pl.col("rows").sum())


def _by_measure(sums: pl.LazyFrame, *view: str) -> pl.LazyFrame:
    counts = sums.unpivot(index=view, variable_name="measure", value_name="rows")
    return counts.with_columns(pl.col("measure").replace("all", "rows"))


def _principal_diagnoses(rows: pl.LazyFrame, columns: Sequence[str]) -> Tables:
    """Each table has every row once. The rows without a code make up the line whose chapter is null."""
    figures = [
        pl.len().alias("rows"),
        *((pl.col("status") == status).sum().alias(status) for status in CODED_STATUSES),
        pl.col("review").sum(),
        *(_wait_figures() if "days" in columns else ()),
    ]
    yield "statuses", _every_value(rows.group_by("status").len("rows"), "status")
    for name, keys in LEVELS.items():
        yield name, rows.group_by(keys).agg(figures)
    if "group" in columns:
        yield "groups", rows.group_by("group").agg(figures)
        yield "categories_by_group", rows.group_by("group", "category").agg(figures)


def _wait_figures() -> list[pl.Expr]:
    """The percentile is interpolated, as in Excel and R."""
    days = pl.col("days")
    return [
        days.count().alias("dated"),
        days.median().alias("median_days"),
        days.quantile(0.9, "linear").round(1).alias("p90_days"),
    ]


def _waits(rows: pl.LazyFrame) -> Tables:
    figures = pl.col("days").count().alias("rows"), *_wait_figures(), pl.col("days").max().alias("longest_days")
    measures = ("rows", "suspected_cancer", "pending_procedures")
    yield "waits", pl.concat(rows.filter(name).select(pl.lit(name).alias("measure"), *figures) for name in measures)
    yield "wait_bands", _every_value(rows.group_by("band").len("rows"), "band")


def _changes(rows: pl.LazyFrame, previous: pl.LazyFrame) -> Tables:
    events = pl.concat(
        [
            rows.select("category", "change"),
            previous.filter(change="left").select("category", "change"),
            previous.select("category", change=pl.lit("previous")),
        ]
    )
    yield "changes", _every_value(events.group_by("change").len("rows"), "change")
    change = pl.col("change")
    yield (
        "changes_by_category",
        events.group_by("category").agg(
            (~change.is_in(["previous", "left"])).sum().alias("rows"),
            *((change == name).sum().alias(name) for name in ("previous", "entered", "left")),
        ),
    )


def _terms(register: Register) -> Tables:
    def rows_by_text(*view: str) -> pl.LazyFrame:
        return register.rows.lazy().group_by("text_id", *view).len("rows")

    mentions, rows = register.mentions.lazy(), pl.col("rows").sum()
    counted = register.mentions.join(rows_by_text().collect(), on="text_id").lazy()
    for name in TERM_TABLES:
        yield name, counted.filter(table=name).group_by(_TERM).agg(rows)
    diseases = mentions.filter(table="diseases").select("text_id", *_TERM)
    others = diseases.select("text_id", pl.col(_TERM).name.prefix("other_"))
    pairs = counted.filter(table="diseases").join(others, on="text_id").filter(pl.col("key") < pl.col("other_key"))
    yield "disease_pairs", pairs.group_by(*_TERM, cs.starts_with("other_")).agg(rows)
    for view in VIEWS:
        if view in register.rows.columns:
            yield (
                f"diseases_by_{view}",
                diseases.join(rows_by_text(view), on="text_id").group_by(view, *_TERM).agg(rows),
            )


def _every_value(counts: pl.LazyFrame, column: str) -> pl.LazyFrame:
    values = pl.LazyFrame({column: _FIXED_ORDERS[column]})
    counts = counts.cast({column: pl.String})
    return values.join(counts, on=column, how="left", nulls_equal=True).with_columns(pl.col("rows").fill_null(0))


def _finished(name: str, tables: dict[str, pl.DataFrame], for_sharing: bool) -> pl.DataFrame:
    """Add what follows from the counts: titles, the `share` of all rows or of the group's or month's, and the order."""
    table = tables[name].drop("dated", strict=False)
    if "category" in table.columns and "term" not in table.columns:
        titles = pl.Series("term", [title_of(code) if code else None for code in table["category"]], pl.String)
        table = table.insert_column(table.get_column_index("category") + 1, titles)
    labels = [column for column in table.select(cs.string()).columns if not column.endswith("key")]
    order: list[Any] = [-pl.col("rows"), *labels, *table.select(cs.ends_with("key")).columns]
    if fixed := _FIXED_ORDERS.keys() & labels:
        (column,) = fixed
        order = [pl.col(column).replace_strict({value: at for at, value in enumerate(_FIXED_ORDERS[column])})]
    elif name in SIZE_TABLES:
        order = list(labels)
    if (view := name.partition("_by_")[2]) in VIEWS:
        totals = tables[f"summary_by_{view}"].filter(measure="rows").select(view, total="rows")
        table = table.join(totals, on=view, nulls_equal=True)
        order = [-pl.col("total") if view == "group" else view, view, *order]
    else:
        table = table.with_columns(total=tables["summary"].filter(measure="rows")["rows"].first())
    if name == "changes_by_category":
        growth = pl.col("rows").fill_null(0) - pl.col("previous").fill_null(0)
        # Between rounded counts, a step of five may be a single row.
        table = table.with_columns(
            growth=pl.when(growth.abs() > FEWEST_SHARED_ROWS).then(growth) if for_sharing else growth
        )
        order = [-pl.col("growth"), *order]
    share = [] if name.startswith("changes") else [(pl.col("rows") / pl.col("total")).cast(pl.Float64).alias("share")]
    return table.sort(order, nulls_last=True).select(*labels, "rows", *share, pl.exclude(*labels, "rows", "total"))
