"""A frame's cells as text, and as HTML."""

from collections.abc import Collection, Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from .html import NO_FORMULAS

if TYPE_CHECKING:
    from polars import DataFrame


def cell_texts(header: Sequence[str], rows: Iterable[Sequence[object]], amounts: Collection[str]) -> list[list[str]]:
    """Format each cell. Floats become percentages, except in the columns named in `amounts`."""
    styles = [".4g" if name in amounts else ".1%" for name in header]
    return [list(map(_cell, row, styles, strict=False)) for row in rows]


def _cell(value: object, style: str) -> str:
    return format(value, style) if isinstance(value, float) else "" if value is None else str(value)


def table_html(table: DataFrame, amounts: Collection[str], title: str = "") -> str:
    """Polars' own HTML leaves out rows and columns, cuts texts short and puts them in quotes."""
    sides = ["right" if kind.is_numeric() else "left" for kind in table.dtypes]

    def line(cells: Sequence[str], tag: str) -> str:
        tagged = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for c, s in zip(cells, sides, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    body = "".join(line(cells, "td") for cells in cell_texts(table.columns, table.rows(), amounts))
    html = f'<table class="dataframe"><thead>{line(table.columns, "th")}</thead><tbody>{body}</tbody></table>'
    heading = f"<h4>{escape(title)}</h4>" if title else ""
    return f'<div class="{NO_FORMULAS}">{heading}{html}</div>'
