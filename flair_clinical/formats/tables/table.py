"""A table that is read in batches, with every value as text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from ...errors import InputError, Losses
from .names import Tiers, plain

BATCH_ROWS = 100_000
_LONGEST_SHOWN_NAME = 30
_TOTAL = re.compile(r"(total(es)?( general)?|grand total|suma) ?:?", re.IGNORECASE)


class Table(ABC):
    """`size` is the number of rows, or while a text file is being read, an estimate of it."""

    name: str
    columns: list[str]
    size: int | None = None

    @abstractmethod
    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        """The rows below the header, in frames of text with these columns in this order."""

    def batches(self, columns: Mapping[str, int], losses: Losses) -> Iterator[pl.DataFrame]:
        """Frames with a `row` number from 1 and the columns under these names. An empty cell is an empty string."""
        indices, done = list(dict.fromkeys(columns.values())), 0
        for frame in self._frames(indices, losses):
            named = frame.select(
                pl.nth(indices.index(index)).fill_null("").alias(name) for name, index in columns.items()
            )
            if len(frame):
                yield named.with_row_index("row", done + 1)
            done += len(frame)
        self.size = done

    def find(self, tiers: Tiers, option: str) -> int | None:
        """The index of the column with one of the usual names. `option` is how a user would choose another."""
        for tier in tiers:
            names = set(map(plain, tier))
            found = [index for index, column in enumerate(self.columns) if plain(column) in names]
            if len(found) > 1:
                rivals = " and ".join(self.columns[index] for index in found)
                raise InputError(f"{self.name}: both {rivals} could be meant; rename one, or choose with {option}")
            if found:
                return found[0]
        return None

    def column(self, name: str, option: str) -> int:
        """The index of the column that a user named."""
        index = self.columns.index(name) if self.columns.count(name) == 1 else self.find([[name]], option)
        if index is None:
            raise self.lacks(f"has no column {name!r} for {option}")
        return index

    def choose(self, name: str | None, usual: Tiers, option: str) -> int | None:
        return self.find(usual, option) if name is None else self.column(name, option)

    def lacks(self, problem: str) -> InputError:
        # Cut short, because in a table without a header these are a patient's values.
        names = ("".join(filter(str.isprintable, " ".join(name.split()))) for name in self.columns)
        shown = ", ".join(name[:_LONGEST_SHOWN_NAME] for name in names if name)
        return InputError(f"{self.name}: {problem}; its columns are: {shown}" if shown else f"{self.name}: is empty")


def without_furniture(frame: pl.DataFrame, header: Sequence[str], is_last: bool, losses: Losses) -> pl.DataFrame:
    """Drop what a sheet has besides its records: empty rows, the header again, and a last row of totals."""
    cells = [pl.col(name).fill_null("").str.strip_chars() for name in frame.columns]
    is_empty = pl.all_horizontal(cell == "" for cell in cells)
    is_header = pl.all_horizontal(cell == name.strip() for cell, name in zip(cells, header, strict=True))
    kept = frame.filter(~is_empty)
    losses["empty rows passed over"] += len(frame) - len(kept)
    records = kept.filter(~is_header) if frame.width > 1 else kept
    losses["repeats of the header passed over"] += len(kept) - len(records)
    if is_last and len(records):
        first, *others = (cell for cell in records.row(-1) if cell and cell.strip())
        if _TOTAL.fullmatch(first.strip()) and not any(map(str.isalpha, "".join(others))):
            losses["rows of totals passed over"] += 1
            return records.head(-1)
    return records
