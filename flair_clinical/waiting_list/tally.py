"""Counts of rows by fact, overall, by group and by month, gathered a batch at a time."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from ..formats.tables import MonthKey, month_keys
from ..tokenization import unaccented
from .facts import Fact, facts_of
from .referrals import Referral

EXAMPLES = 3
# Groups and months get these tables; the others would be large there, and are not shown.
_BROKEN_DOWN = ("summary", "diseases")


class Tally:
    """Keeps counts, and row numbers for examples; it keeps no referral.

    `facts` numbers the facts. `counts` has a frame for each view (overall, by `group`, by month), with the view's
    columns, `fact`, `rows` and `examples`.
    """

    def __init__(self, for_sharing: bool) -> None:
        self.for_sharing = for_sharing
        self.facts: dict[Fact, int] = {}
        self.counts: dict[tuple[str, ...], pl.DataFrame] = {}
        self.term_names: Counter[tuple[str, str, str | None]] = Counter()
        self.group_names: Counter[tuple[str, str]] = Counter()
        self.unread_dates = 0

    def add(self, rows: pl.DataFrame, distinct: pl.DataFrame, referrals: Iterable[Referral]) -> None:
        """The arguments are a `Batch`, whose rows have `row` and `text`, and may have `group` and `date`."""
        numbers, facts, broken_down = [], [], []
        for number, (referral, repeats) in enumerate(zip(referrals, distinct["count"], strict=True)):
            for mention in filter(None, [referral.principal and referral.principal.mention, *referral.mentions]):
                self.term_names[mention.term[:3]] += repeats
            own = facts_of(referral)
            numbers += [number] * len(own)
            facts += [self.facts.setdefault(fact, len(self.facts)) for fact in own]
            broken_down += [fact[0] in _BROKEN_DOWN for fact in own]
        said = pl.DataFrame({"number": numbers, "fact": facts, "broken_down": broken_down})
        rows = rows.join(distinct.select("text", number=pl.int_range(pl.len())), on="text")
        self._count(rows, said, ())
        if "group" in rows.columns:
            self._count(rows.with_columns(group=self._groups(rows["group"])), said.filter("broken_down"), ("group",))
        if "date" in rows.columns:
            rows = rows.hstack(month_keys(rows["date"]))
            is_unread = pl.col("date").str.contains(r"\w") & pl.coalesce(MonthKey._fields).is_null()
            self.unread_dates += len(rows.filter(is_unread))
            self._count(rows, said.filter("broken_down"), MonthKey._fields)

    def _groups(self, values: pl.Series) -> pl.Series:
        """`Oftalmología` and `OFTALMOLOGIA ` are one group."""
        keys = {}
        for value, count in values.value_counts().iter_rows():
            name = " ".join(value.split())
            keys[value] = unaccented(name).casefold().rstrip(".")
            self.group_names[keys[value], name] += count
        return values.replace(keys)

    def _count(self, rows: pl.DataFrame, said: pl.DataFrame, view: tuple[str, ...]) -> None:
        # By text first, so that the examples of a fact are different texts.
        texts = rows.group_by("number", *view).agg(rows=pl.len().cast(pl.Int64), examples=pl.col("row").min())
        counts = texts.join(said, on="number").select(*view, "fact", "rows", pl.concat_list("examples"))
        self.counts[view] = merged(pl.concat([self.counts.get(view, counts.clear()), counts]), *view, "fact")


def merged(counts: pl.DataFrame, *keys: str) -> pl.DataFrame:
    grouped = counts.group_by(keys).agg(pl.col("rows").sum(), pl.col("examples").list.explode())
    return grouped.with_columns(pl.col("examples").list.sort().list.head(EXAMPLES))
