"""A waiting list in three frames: its rows, its distinct texts, and the mentions that are counted in those."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import polars as pl

from ..coding.coder import Coder
from ..formats.tables import DATE_ORDERS, Table, date_order, date_readings
from ..runtime.errors import InputError, Losses, log
from ..tokenization import unaccented
from .batches import Read, read_referrals
from .facts import MEASURES, facts_of
from .referrals import Referral
from .sharing import shareable_term

_TEXTS: dict[str, Any] = {
    "text_id": pl.UInt64,
    **dict.fromkeys(("text", "status", "chapter", "category", "code", "term"), pl.String),
    "score": pl.Float64,
    **dict.fromkeys(("start", "end", "disease_count", "medication_count"), pl.Int32),
    **dict.fromkeys(MEASURES, pl.Boolean),
}
_MENTIONS: dict[str, Any] = {
    "text_id": pl.UInt64,
    **dict.fromkeys(("table", "key", "term", "code"), pl.String),
    **dict.fromkeys(("start", "end"), pl.Int32),
}


class Register(NamedTuple):
    """The frames are joined by `text_id`. `previous` has the rows of an earlier list.

    A row has `row` and `text_id`; and, as far as the table has them, `id`, `group`, `date`, `month`, `days`, `band`
    and `change`. A text has its `Principal` and whether each measure holds. A mention has its `table` and its term.
    In rows, which may be millions, the names that repeat are categorical.
    """

    rows: pl.DataFrame
    texts: pl.DataFrame
    mentions: pl.DataFrame
    previous: pl.DataFrame | None = None


class Registrar:
    """Reads tables into one register, and keeps each distinct text once. For sharing, it keeps no text at all."""

    def __init__(self, read: Read, coder: Coder, for_sharing: bool) -> None:
        self._read, self._coder, self._for_sharing = read, coder, for_sharing
        self._known: set[int] = set()
        self._texts: list[pl.DataFrame] = []
        self._mentions: list[pl.DataFrame] = []

    def rows_of(self, table: Table, columns: Mapping[str, int], month_first: bool | None) -> pl.DataFrame:
        """`columns` has `text`, and may have `id`, `group`, `date` and `exit`."""
        losses, parts = Losses(), []
        for rows, distinct, referrals in read_referrals(table, columns, self._read, losses):
            self._add(zip(distinct["text"].hash(), referrals, strict=True))
            rows = rows.with_columns(text_id=pl.col("text").hash()).drop("text")
            rows = rows.with_columns(
                pl.col("^id$").str.strip_chars().replace("", None), pl.col("^group$").cast(pl.Categorical)
            )
            rows = rows.with_columns(pl.col("^(date|exit)$").str.contains(r"\w").name.prefix("has_"))
            if "date" in columns:
                rows = rows.hstack(date_readings(rows["date"]))
            parts.append(rows.drop("date", "exit", strict=False))
        if not table.size:
            raise InputError(f"{table.name}: has no rows below its header")
        rows = pl.concat(parts)
        if "group" in columns:
            rows = rows.with_columns(group=_one_spelling(rows["group"]))
        if "date" in columns:
            rows = rows.with_columns(date=date_order(rows, month_first, table.name))
            unread = len(rows.filter("has_date", pl.col("date").is_null()))
            losses["rows whose date could not be read, and so have no month and no wait"] += unread
        if "exit" in columns:
            losses["rows with a date of exit, which count as waiting all the same"] += int(rows["has_exit"].sum())
        losses.report(table.name)
        if pl.concat(self._texts).join(rows, on="text_id", how="semi")["blank"].all():
            log.warning("%s: every text is blank; if they are formulas, save the file from a spreadsheet", table.name)
        return rows.drop(*DATE_ORDERS, "has_date", "has_exit", strict=False)

    def register(self, rows: pl.DataFrame, previous: pl.DataFrame | None) -> Register:
        """Each term gets the spelling that most rows have."""
        mentions = pl.concat(self._mentions)
        uses = mentions.join(rows.group_by("text_id").len(), on="text_id", how="left")
        names = _commonest(uses.group_by("key", "term").agg(pl.col("len").sum()), "key", "term")
        mentions = mentions.drop("term").join(names, on="key", maintain_order="left")
        return Register(rows, pl.concat(self._texts), mentions, previous)

    def _add(self, referrals: Iterable[tuple[int, Referral]]) -> None:
        texts, mentions = [], []
        for text_id, referral in referrals:
            if text_id in self._known:
                continue
            self._known.add(text_id)
            principal, named, measures = facts_of(referral, self._coder)
            text = None if self._for_sharing else referral.text
            sizes = len(named["diseases"]), len(named["medications"])
            texts.append((text_id, text, *principal, *sizes, *(measure in measures for measure in MEASURES)))
            for table, counted in named.items():
                for entity, _, term in counted:
                    if shown := shareable_term(term) if self._for_sharing else term:
                        mentions.append((text_id, table, shown.key, shown.name, shown.code, entity.start, entity.end))
        self._texts.append(pl.DataFrame(texts, _TEXTS, orient="row"))
        # For sharing, two terms of a text may have become one.
        frame = pl.DataFrame(mentions, _MENTIONS, orient="row")
        self._mentions.append(frame.unique(["text_id", "table", "key"], keep="first", maintain_order=True))


def _one_spelling(groups: pl.Series) -> pl.Series:
    """`Oftalmología` and `OFTALMOLOGIA ` are one group. An empty value is null."""
    values = groups.value_counts(name="len")
    names = [" ".join(value.split()) for value in values["group"]]
    values = values.with_columns(
        name=pl.Series(names), key=pl.Series([unaccented(name).casefold().rstrip(".") for name in names])
    )
    chosen = _commonest(values.group_by("key", "name").agg(pl.col("len").sum()), "key", "name")
    values = values.drop("name").join(chosen, on="key")
    return groups.replace_strict(values["group"], values["name"].replace("", None).cast(pl.Categorical))


def _commonest(counts: pl.DataFrame, key: str, name: str) -> pl.DataFrame:
    """Of equally common names, the first in order, so that the order of rows does not matter."""
    return counts.sort("len", name, descending=[True, False]).unique(key, keep="first").select(key, name)
