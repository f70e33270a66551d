"""A table that people lay out, in a sheet or a text file, and which has more in it than records."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import polars as pl

from ...runtime.errors import Losses
from .furniture import Furniture
from .layout import Layout
from .table import Table

# In place of a column's index, this reads each record's row in its file, from 0.
FILE_ROW = -1


class GridTable(Table):
    def __init__(self, name: str, layout: Layout) -> None:
        super().__init__(name, layout.columns, layout.list_columns, layout.header.is_found)
        self.layout = layout

    @abstractmethod
    def _rows(self, losses: Losses) -> Iterator[pl.DataFrame]:
        """Every row below the header, with every column."""

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        furniture, first_row = Furniture(self.layout, indices[0], self.name), self.layout.header.stop + 1
        for frame in self._rows(losses):
            file_rows = (pl.int_range(pl.len()) + first_row - 1).cast(pl.String).alias("file row")
            columns = (file_rows if index == FILE_ROW else pl.nth(index) for index in indices)
            yield frame.select(columns).filter(furniture.records(frame, first_row, losses))
            first_row += len(frame)

    def _reading(self) -> list[str]:
        start, stop = self.layout.header.start + 1, self.layout.header.stop
        parts = [f"header in row {stop}" if start == stop else f"header in rows {start} to {stop}", *super()._reading()]
        if beside := sum(
            bool(name) for index, name in enumerate(self.columns) if index not in self.layout.list_columns
        ):
            parts.append(f"columns of a table beside the list: {beside}")
        return parts
