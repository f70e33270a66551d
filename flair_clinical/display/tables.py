"""A frame's cells as text, and as HTML."""

from collections.abc import Callable, Collection, Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from .html import NO_FORMULAS

if TYPE_CHECKING:
    from polars import DataFrame

# Headings for the columns whose names do not read well with spaces for underscores.
_HEADINGS = {
    "f1": "F1",
    "strict_f1": "Strict F1",
    "relaxed_f1": "Relaxed F1",
    "p_value": "p-value",
    "sd_tokens": "SD of tokens",
    "sd_entities": "SD of entities",
    "entity_tokens": "Tokens summed over entities",
}


def cell_texts(header: Sequence[str], rows: Iterable[Sequence[object]], amounts: Collection[str]) -> list[list[str]]:
    """Format each cell. Floats become percentages, except in the columns named in `amounts`."""
    styles = [".4g" if name in amounts else ".1%" for name in header]
    return [list(map(_cell, row, styles, strict=False)) for row in rows]


def _cell(value: object, style: str) -> str:
    return format(value, style) if isinstance(value, float) else "" if value is None else str(value)


def table_html(
    table: DataFrame, amounts: Collection[str], title: str = "", error_of: Callable[[str, str], str] | None = None
) -> str:
    """Polars' own HTML leaves out rows and columns, cuts texts short and puts them in quotes.

    `error_of` takes a count's row and column by name, and gives the key of the errors that it leads to, if any.
    """
    sides = ["right" if kind.is_numeric() else "left" for kind in table.dtypes]

    def line(cells: Iterable[str], tag: str) -> str:
        tagged = (f'<{tag} style="text-align:{side}">{cell}</{tag}>' for cell, side in zip(cells, sides, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    def cell_html(cell: str, row: str, column: str) -> str:
        if error_of and column != table.columns[0] and cell != "0" and (key := error_of(row, column)):
            return f'<button class="count" data-error="{escape(key)}">{escape(cell)}</button>'
        return escape(cell)

    body = "".join(
        line((cell_html(cell, cells[0], column) for cell, column in zip(cells, table.columns, strict=True)), "td")
        for cells in cell_texts(table.columns, table.rows(), amounts)
    )
    head = line(map(escape, _headings(table.columns)), "th")
    html = f'<div class="scrolls"><table class="dataframe"><thead>{head}</thead><tbody>{body}</tbody></table></div>'
    heading = f"<h4>{escape(title)}</h4>" if title else ""
    return f'<div class="{NO_FORMULAS}">{heading}{html}</div>'


def side_by_side(parts: Iterable[str]) -> str:
    return f'<div class="tables">{"".join(parts)}</div>'


def _headings(columns: Sequence[str]) -> list[str]:
    """A matrix, whose corner reads "rows / columns", is headed by a corpus's own types. Those stay as they are."""
    ours = columns[:1] if columns and " / " in columns[0] else columns
    return [
        *(_HEADINGS.get(name) or name[:1].upper() + name[1:].replace("_", " ") for name in ours),
        *columns[len(ours) :],
    ]
