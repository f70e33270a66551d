"""A tally as the tables of a report."""

from collections import Counter
from typing import Any

import polars as pl

from ..formats.tables import MonthKey, date_order
from .facts import MEASURES, TERM_TABLES
from .sharing import FEWEST_SHARED_ROWS, is_shipped_wording
from .tally import Tally, merged

_FIGURES = ("rows", "share", "examples")


def indicator_tables(tally: Tally, month_first: bool | None, source: str) -> dict[str, pl.DataFrame]:
    """Every table has `rows`, their `share`, and `examples`.

    For sharing, a term without a code is left out if it is rare, or has a word that we do not ship.
    """
    facts = pl.DataFrame(
        [(number, *fact, None)[:4] for fact, number in tally.facts.items()],
        {"fact": pl.Int64, "table": pl.String, "key": pl.String, "other_key": pl.String},
        orient="row",
    )
    terms = _commonest(tally.term_names, "key", "term", "code")
    overall = tally.counts[()].join(facts, on="fact")
    total = overall.filter(table="summary", key="rows")["rows"].sum()
    overall = overall.with_columns(share=pl.col("rows") / total)
    if tally.for_sharing:
        coded = terms.drop_nulls()["key"].implode()
        plain = [key for key, name, _ in terms.iter_rows() if is_shipped_wording(name)]
        is_common = pl.col("key").is_in(coded) | ((pl.col("rows") >= FEWEST_SHARED_ROWS) & pl.col("key").is_in(plain))
        overall = overall.filter(is_common | ~pl.col("table").is_in(list(TERM_TABLES.values())))
    diseases = terms.join(overall.filter(table="diseases"), on="key", how="semi")
    others = diseases.select(other_key="key", other_term="term", other_code="code")
    pairs = overall.filter(table="disease_pairs").join(diseases, on="key").join(others, on="other_key")
    tables = {
        "summary": _measures(overall),
        **{name: _ranked(overall.filter(table=name).join(terms, on="key")) for name in TERM_TABLES.values()},
        "disease_pairs": _ranked(pairs, "other_term", "other_code"),
        **{
            name: overall.filter(table=name).select(pl.col("key").alias(counted), *_FIGURES).sort(counted)
            for name, counted in (("comorbidity", "diseases"), ("polypharmacy", "medications"))
        },
    }
    for name, counts in _views(tally, month_first, source).items():
        counts = counts.join(facts, on="fact")
        totals = counts.filter(table="summary", key="rows").select(name, total="rows")
        counts = counts.join(totals, on=name, nulls_equal=True).with_columns(share=pl.col("rows") / pl.col("total"))
        order = totals.sort(-pl.col("total") if name == "group" else name, name, nulls_last=True).select(name)
        views = {
            "summary": _measures(counts, name),
            "diseases": _ranked(counts.filter(table="diseases").join(diseases, on="key"), by=name),
        }
        for table, frame in views.items():
            tables[f"{table}_by_{name}"] = order.join(frame, on=name, nulls_equal=True, maintain_order="left_right")
    return tables


def _views(tally: Tally, month_first: bool | None, source: str) -> dict[str, pl.DataFrame]:
    """The counts by `group` and by `month`, where the table has these; an empty or unreadable value is null."""
    views = {}
    if (counts := tally.counts.get(("group",))) is not None:
        names = _commonest(tally.group_names, "group", "name")
        views["group"] = (
            counts.join(names, on="group").with_columns(group=pl.col("name").replace("", None)).drop("name")
        )
    if (counts := tally.counts.get(MonthKey._fields)) is not None:
        keys = [MonthKey(*key) for key in counts.select(MonthKey._fields).unique().iter_rows()]
        views["month"] = merged(
            counts.with_columns(month=pl.col(date_order(keys, month_first, source))), "month", "fact"
        )
    return views


def _commonest(spellings: Counter[Any], *columns: str) -> pl.DataFrame:
    """The commonest spelling of each key; of equals, the first in order, so that the order of rows does not matter."""
    rows = [(*spelling, count) for spelling, count in spellings.items()]
    frame = pl.DataFrame(rows, {**dict.fromkeys(columns, pl.String), "count": pl.Int64}, orient="row")
    return frame.sort(-pl.col("count"), columns[1]).unique(columns[0], keep="first", maintain_order=True).drop("count")


def _measures(counts: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Every measure, also one that no row has."""
    grid = pl.DataFrame({"key": MEASURES})
    grid = counts.select(by).unique().join(grid, how="cross", maintain_order="left_right") if by else grid
    found = grid.join(
        counts.filter(table="summary"), on=[*by, "key"], how="left", nulls_equal=True, maintain_order="left"
    )
    return found.select(*by, pl.col("key").alias("measure"), pl.col("rows", "share").fill_null(0), "examples")


def _ranked(counts: pl.DataFrame, *more: str, by: str | None = None) -> pl.DataFrame:
    names = ["term", "code", *more]
    return counts.select(*filter(None, [by]), *names, *_FIGURES, "key", "other_key").sort(-pl.col("rows"), *names)
