"""Tables with typed columns and nothing but records: Parquet files, and Polars and pandas frames."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ...runtime.errors import InputError, Losses
from .header import Column
from .table import BATCH_ROWS, Table, refusing_damage


class FrameTable(Table):
    # Whoever has a frame at hand sees its columns.
    _is_reading_logged = True

    def __init__(self, frame: Any) -> None:
        if isinstance(frame, pl.DataFrame | pl.LazyFrame):
            self._frame: Any = frame.lazy().collect()
        else:
            # Rows are joined back by their index, so unless it merely counts from 0, it can serve as the id.
            counts_rows = frame.index.name is None and list(frame.index) == list(range(len(frame)))
            self._frame = frame if counts_rows or set(frame.index.names) & set(frame.columns) else frame.reset_index()
        super().__init__("the data frame", [Column(str(name)) for name in self._frame.columns])
        self.size = len(self._frame)

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        if isinstance(self._frame, pl.DataFrame):
            frame = self._frame.select(pl.nth(indices))
        else:
            columns = {str(index): self._frame.iloc[:, index] for index in indices}
            # A pandas column of objects may mix texts, numbers and dates, and Polars lacks its periods and bands.
            frame = pl.DataFrame(
                pl.Series(name, values.astype("string") if values.dtype.kind in "Om" else values)
                for name, values in columns.items()
            )
        return (as_text(part, indices, self.name) for part in frame.iter_slices(BATCH_ROWS))


class ColumnNames(Table):
    """The header of a table whose rows are elsewhere, as on Spark, where a join leaves several columns of one name."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__("the data frame", [Column(name) for name in names])

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        return iter(())


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        from pyarrow.parquet import ParquetFile

        self._damage = f"{path}: not a Parquet file, or one that is damaged or cut off"
        with refusing_damage(self._damage):
            self._file = ParquetFile(path)
            super().__init__(str(path), [Column(name) for name in self._file.schema_arrow.names])
            self.size = self._file.metadata.num_rows

    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        names = [self.columns[index] for index in indices]
        # Only a position tells two columns of one name apart, and it holds only when all are read.
        by_name = len(set(self.columns)) == len(self.columns)
        with refusing_damage(self._damage):
            for batch in self._file.iter_batches(BATCH_ROWS, columns=names if by_name else None):
                chosen = batch.select(names if by_name else indices).rename_columns(list(map(str, indices)))
                yield as_text(pl.DataFrame(chosen), indices, self.name)


def as_text(frame: pl.DataFrame, indices: Sequence[int], source: str) -> pl.DataFrame:
    """An id of 7 stays "7" in a column of floats, which is what pandas makes of whole numbers with a gap."""
    columns = []
    for index, column in zip(indices, frame, strict=True):
        try:
            if column.dtype.is_float():
                columns.append(column.fill_nan(None).cast(pl.String).str.strip_suffix(".0"))
            else:
                columns.append(column.cast(pl.String))
        except pl.exceptions.PolarsError:
            raise InputError(f"{source}: column {index + 1} does not hold texts, numbers or dates") from None
    return pl.DataFrame(columns)
