"""From a table of referrals to its report."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from ..coding.term_files import load_coder
from ..formats.tables import Table, TableOptions, names
from ..models import NestedTagger
from ..pipeline.tagging import tagger_of
from ..runtime.errors import InputError, Losses, log
from .batches import Read, read_referrals, referral_reader
from .indicators import indicator_tables
from .page import Example, ModelNotes, shown
from .report import Report
from .tally import Tally


def report(
    table: Any,
    model: str | Path | NestedTagger = "es-referrals",
    *,
    column: str | None = None,
    id_column: str | None = None,
    by: str | None = None,
    date_column: str | None = None,
    month_first: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    corrections: str | Path | None = None,
    examples: bool = True,
    workers: int | None = None,
) -> Report:
    """Count what the referrals in a file, or in a pandas or Polars frame, say. A column that is None is looked for."""
    source, text = TableOptions(column, sheet=sheet, encoding=encoding).open(table)
    found = {
        "group": source.choose(by, names.GROUP, "--by"),
        "date": source.choose(date_column, names.DATE, "--date-column"),
    }
    columns = {"text": text} | {name: index for name, index in found.items() if index is not None}
    given_id = source.choose(id_column, names.ID, "--id-column")
    coder = load_coder(terminology, abbreviations, corrections, column)
    tagger, tally = tagger_of(model, coder), Tally(for_sharing=not examples)
    with referral_reader(tagger, coder, workers) as read:
        _count(source, columns, read, tally)
        tables = indicator_tables(tally, month_first, source.name)
        texts = {"text": text} | ({} if given_id is None else {"id": given_id})
        chosen = dict(_examples(source, texts, shown(tables).values(), read)) if examples else None
    group = source.columns[columns["group"]] if "group" in columns else None
    title = Path(table).name if isinstance(table, str | Path) else ""
    return Report(tables, title, ModelNotes.of(tagger), chosen, group)


def _count(table: Table, columns: Mapping[str, int], read: Read, tally: Tally) -> None:
    losses = Losses()
    for batch in read_referrals(table, columns, read, losses):
        tally.add(*batch)
    losses["rows whose date could not be read, and so have no month"] += tally.unread_dates
    losses.report(table.name)
    if not table.size:
        raise InputError(f"{table.name}: has no rows below its header")
    if ("summary", "no_disease") not in tally.facts and ("summary", "with_disease") not in tally.facts:
        log.warning("%s: every text is blank; if they are formulas, save the file from a spreadsheet", table.name)


def _examples(
    table: Table, columns: Mapping[str, int], counts: Iterable[pl.DataFrame], read: Read
) -> Iterator[tuple[int, Example]]:
    """Read the table again for the few rows that are shown, since keeping every candidate would keep most of it."""
    wanted = {row for frame in counts for rows in frame["examples"].drop_nulls().to_list() for row in rows}
    for batch in table.batches(columns, Losses()):
        rows = batch.filter(pl.col("row").is_in(wanted))
        for row, referral in zip(rows.to_dicts(), read(rows["text"]), strict=True):
            yield row["row"], Example(row["row"], row.get("id"), referral.text, referral.mentions)
        if batch["row"][-1] >= max(wanted):
            return
