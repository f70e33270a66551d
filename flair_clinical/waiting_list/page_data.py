"""The referrals that a page carries for its script, `templates/referrals.js`."""

from typing import Any

import polars as pl

from .register import Register

# Beyond these, a browser on an office computer would be slow to open the page.
MOST_ROWS = 50_000
MOST_CHARACTERS = 20_000_000


def page_data(register: Register) -> dict[str, Any] | None:
    """The register's frames by column, with each `text_id` as a place in `texts`. None if there is too much."""
    lists = [register.rows] if register.previous is None else [register.rows, register.previous]
    if sum(map(len, lists)) > MOST_ROWS or register.texts["text"].str.len_chars().sum() > MOST_CHARACTERS:
        return None
    rows = pl.concat((rows.with_columns(previous=bool(number)) for number, rows in enumerate(lists)), how="diagonal")
    place = pl.col("text_id").replace_strict(register.texts["text_id"], range(len(register.texts)))
    return {
        "rows": _columns(rows.with_columns(place, pl.col(pl.Date).cast(pl.String))),
        "texts": _columns(register.texts.drop("text_id", "score")),
        "mentions": _columns(register.mentions.with_columns(place)),
    }


def _columns(frame: pl.DataFrame) -> dict[str, Any]:
    """Most values repeat, so a column is its distinct values and each row's place among them."""
    columns = {}
    for column in frame:
        places: dict[Any, int] = {}
        indices = [places.setdefault(value, len(places)) for value in column.to_list()]
        columns[column.name] = [list(places), indices]
    return columns
