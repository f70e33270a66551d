"""A report as a workbook, in which a count is a link to its referrals."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import polars as pl

from ..formats.tables import SheetStyle, rows_link, write_sheets
from ..runtime.errors import Losses
from .about import About
from .facts import TERM_TABLES
from .indicators import LEVELS
from .lists import marked_parts
from .wording import Words, worded

_WIDTHS = {"term": 55, "other_term": 55, "chapter": 45, "text": 110, "id": 14, "code": 11, "category": 13, "month": 12}
# For each table whose referrals stand together in a list: that list, the mentions' table, and the columns to match.
_LINKS: dict[str, tuple[str, str | None, list[str]]] = {
    **{name: ("referrals", None, keys) for name, keys in LEVELS.items()},
    **{name: ("mentions", name, ["key"]) for name in TERM_TABLES},
    "diseases_by_group": ("mentions", "diseases", ["key", "group"]),
}


def write_workbook(
    tables: Mapping[str, pl.DataFrame],
    lists: Mapping[str, pl.DataFrame],
    about: About,
    words: Words,
    path: Path,
    losses: Losses,
) -> None:
    columns = words["columns"]
    widths = {name: max(12, len(name) + 4) for name in map(columns.get, _narrow(tables, lists))}
    widths |= {columns[name]: width for name, width in _WIDTHS.items()}
    sheets: dict[str, Iterable[pl.DataFrame]] = {}
    styles = {}
    # The words have the sheets in the order in which a reader wants them.
    for name, title in words["tables"].items():
        if name in tables:
            sheets[title] = [worded(tables[name], words, about.for_sharing)]
            links = {columns["rows"]: _links(name, tables[name], lists, words)} if lists and name in _LINKS else {}
            styles[title] = SheetStyle([columns["share"]], widths, links, words["withheld"] * about.for_sharing)
    for name, referrals in lists.items():
        sheets[words["lists"][name]] = (worded(part, words) for part in marked_parts(referrals))
        styles[words["lists"][name]] = SheetStyle(widths=widths)
    notes = [about.source, about.cut_off_note(words)]
    notes += [words["has_no_text"]] if about.for_sharing else [words["workbook_has_text"], words["workbook_links"]]
    notes += [f"{words['tables'][name]}: {note}" for name, note in words["notes"].items() if name in tables]
    title = words["about"]
    sheets[title] = [pl.DataFrame({title: [*filter(None, notes), words["caution"]]})]
    styles[title] = SheetStyle(widths={title: 200})
    write_sheets(sheets, path, losses, styles=styles)


def _narrow(tables: Mapping[str, pl.DataFrame], lists: Mapping[str, pl.DataFrame]) -> set[str]:
    schemas = (frame.schema for frame in (*tables.values(), *lists.values()))
    return {name for schema in schemas for name, dtype in schema.items() if dtype != pl.String} - {"start", "end"}


def _links(name: str, table: pl.DataFrame, lists: Mapping[str, pl.DataFrame], words: Words) -> list[str | None]:
    target, mentions_table, keys = _LINKS[name]
    lines = lists[target].with_row_index("first")
    lines = lines.filter(table=mentions_table) if mentions_table else lines
    firsts = lines.group_by(keys).agg(pl.col("first").min())
    found = table.join(firsts, on=keys, how="left", nulls_equal=True, maintain_order="left")
    return [rows_link(words["lists"][target], *place) for place in found.select("first", "rows").iter_rows()]
