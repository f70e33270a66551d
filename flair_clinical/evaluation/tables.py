"""Results as Polars frames, which is imported only once one is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from polars import DataFrame

ALL, NONE = "(all)", "(none)"
# These classes keep a notebook from reading text between dollar signs as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


class Tabular(ABC):
    """A result that shows itself in a notebook. Its floats are fractions, but for those in the columns `amounts`."""

    amounts: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def tables(self) -> dict[str, DataFrame]:
        """What a person is shown, by title."""

    def _repr_html_(self) -> str:
        return "".join(table_html(table, self.amounts, title) for title, table in self.tables().items())


def cell_texts(header: Sequence[str], rows: Iterable[Sequence[object]], amounts: Collection[str]) -> list[list[str]]:
    """Floats are percentages, but for those in the columns `amounts`."""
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


def frame(rows: Iterable[Sequence[Any]], /, **columns: type) -> DataFrame:
    import polars as pl

    # Polars refuses the halves of emoji that JSON can hold.
    cells = [
        [cell.encode(errors="replace").decode() if isinstance(cell, str) else cell for cell in row] for row in rows
    ]
    return pl.DataFrame(cells, schema=columns, orient="row")


def matrix(counts: Mapping[tuple[str, str], int], corner: str, names: Sequence[str]) -> DataFrame:
    """A row and a column for each name. The first column, `corner`, says what they stand for."""
    rows = ([row, *(counts.get((row, column), 0) for column in names)] for row in names)
    return frame(rows, **{corner: str, **dict.fromkeys(names, int)})
