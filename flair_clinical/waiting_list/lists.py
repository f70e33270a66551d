"""The referrals behind a report's counts."""

from collections.abc import Iterator

import polars as pl
import polars.selectors as cs

from ..formats.tables.table import BATCH_ROWS
from .indicators import LEVELS
from .register import Register

PRIORITY_LISTS = ("suspected_cancer", "pending_procedures")
_LONGEST_WAITS = 100
_ROW = ("row", "id", "group", "date", "days", "change")
_DIAGNOSIS = ("chapter", "category", "code", "term", "status", "score", "review")
_PLACE = ("text", "start", "end")


def referral_lists(register: Register) -> dict[str, pl.LazyFrame]:
    """Each list has a `text`, and the `start` and `end` of the mention that it is about.

    In `referrals` and `mentions`, the rows of each count stand together. Otherwise the longest wait comes first.
    """
    texts, mentions = register.texts.lazy(), register.mentions.lazy()
    rows, diagnoses = _by_wait(register.rows), texts.select("text_id", *_DIAGNOSIS, *_PLACE)

    def named(table: str, column: pl.Expr) -> pl.LazyFrame:
        found = mentions.filter(table=table).group_by("text_id")
        return found.agg(column.str.join("; ").alias(table), pl.col("start", "end").first())

    def beside(rows: pl.LazyFrame, details: pl.LazyFrame) -> pl.LazyFrame:
        return (
            rows.join(details, on="text_id", maintain_order="left").drop("text_id").cast({cs.categorical(): pl.String})
        )

    diseases = named("diseases", pl.coalesce("code", "term")).drop("start", "end")
    details = texts.select("text_id", *_DIAGNOSIS, "disease_count", "medication_count", *_PLACE)
    details = details.join(diseases, on="text_id", how="left")
    lists = {
        name: beside(rows, diagnoses.drop("start", "end").join(named(name, pl.col("term")), on="text_id"))
        for name in PRIORITY_LISTS
    }
    if "days" in register.rows.columns:
        lists["longest_waits"] = beside(rows.drop_nulls("days").head(_LONGEST_WAITS), diagnoses)
    if register.previous is not None:
        lists["entered"] = beside(rows.filter(change="entered"), diagnoses)
        lists["left"] = beside(_by_wait(register.previous).filter(change="left"), diagnoses)
    lists["referrals"] = beside(rows, details).sort(LEVELS["codes"], nulls_last=True, maintain_order=True)
    counted = mentions.select("text_id", "table", "key", "term", "code", "start", "end")
    lists["mentions"] = beside(rows, counted.join(texts.select("text_id", "text"), on="text_id")).sort(
        "table", "term", "key", *({"group"} & {*register.rows.columns}), maintain_order=True
    )
    return lists


def pieces(around: int | None = None) -> list[pl.Expr]:
    """A text as `before`, `mention` and `after`, with at most `around` characters on each side."""
    text, start, end = (pl.col(name) for name in _PLACE)
    before, after = text.str.head(start), text.str.slice(end)
    if around:
        before = (
            pl.when(start > around)
            .then("…" + before.str.tail(around).str.replace(r"^\S{1,20}\s", " "))
            .otherwise(before)
        )
        after = (
            pl.when(after.str.len_chars() > around)
            .then(after.str.head(around).str.replace(r"\s\S{1,20}$", " ") + "…")
            .otherwise(after)
        )
    return [before.alias("before"), text.str.slice(start, end - start).alias("mention"), after.alias("after")]


def marked(referrals: pl.DataFrame) -> pl.DataFrame:
    """A list as users get it, with its mention between « and ». A list of mentions has only the words around each."""
    before, mention, after = pieces(80 if "table" in referrals.columns else None)
    text = (
        pl.when(mention == "").then("text").otherwise(pl.concat_str(before, pl.lit("«"), mention, pl.lit("»"), after))
    )
    return referrals.select(pl.exclude("key", *_PLACE), text.alias("text"))


def marked_parts(referrals: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """At least one part. Rows share their texts until these are marked, so a long list is not marked whole."""
    for start in range(0, len(referrals) or 1, BATCH_ROWS):
        yield marked(referrals.slice(start, BATCH_ROWS))


def _by_wait(rows: pl.DataFrame) -> pl.LazyFrame:
    kept = rows.lazy().select("text_id", *(name for name in _ROW if name in rows.columns))
    return kept.sort("days", descending=True, nulls_last=True, maintain_order=True) if "days" in rows.columns else kept
