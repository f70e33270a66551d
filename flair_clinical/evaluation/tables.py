"""Results as Polars frames, which is imported only once one is asked for."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from ..records.notebook import ShownInNotebooks

if TYPE_CHECKING:
    from polars import DataFrame

ALL, NONE = "(all)", "(none)"


class Tabular(ShownInNotebooks, ABC):
    """A result that shows itself in a notebook. Its floats are fractions, except in the columns named in `amounts`."""

    amounts: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def tables(self) -> dict[str, DataFrame]:
        """What a person is shown, by title."""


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
