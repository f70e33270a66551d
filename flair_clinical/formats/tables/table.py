"""A table that is read in batches, with every value as text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import polars as pl

from ...errors import InputError, Losses
from ...limits import MAX_TEXT_CHARACTERS, check_text_length
from .names import Tiers, plain

BATCH_ROWS = 50_000
_VALUE = re.compile(r"[\d\W]{3,}[kK]?|.{45,}")
_TOTAL = r"(?i)^(total(es)?( general)?|grand total) ?:?$"
_FOOTNOTE = r"(?i)^((sub)?total(es)?\b|suma\b|(fuente|nota|source|note)s? ?:)"
_GARBLED = "Ã[¡©\xad³º±]"


class Table(ABC):
    """`size` is the number of rows, or while a text file is being read, an estimate of it."""

    name: str
    columns: list[str]
    size: int | None = None

    @abstractmethod
    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        """The rows below the header, in frames of text with these columns in this order."""

    def batches(self, columns: Mapping[str, int], losses: Losses) -> Iterator[pl.DataFrame]:
        """Frames with a `row` number from 1 and the columns under these names. The first column is the text."""
        indices, done = list(dict.fromkeys(columns.values())), 0
        for frame in self._frames(indices, losses):
            named = frame.select(
                pl.nth(indices.index(index)).fill_null("").alias(name) for name, index in columns.items()
            )
            garbled = frame.to_series().str.contains(_GARBLED).sum()
            losses["rows with garbled accents, as in Ã³; save the table again as UTF-8"] += int(garbled)
            too_long = (named.to_series().str.len_chars() > MAX_TEXT_CHARACTERS).index_of(True)
            if len(good := named[:too_long]):
                yield good.with_row_index("row", done + 1)
            if too_long is not None:
                check_text_length(named.item(too_long, 0), f"{self.name}, row {done + too_long + 1}")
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
        name = str(name)
        index = self.columns.index(name) if self.columns.count(name) == 1 else self.find([[name]], option)
        if index is None:
            raise self.lacks(f"has no column {name!r} for {option}")
        return index

    def choose(self, name: str | None, usual: Tiers, option: str) -> int | None:
        return self.find(usual, option) if name is None else self.column(name, option)

    def lacks(self, problem: str) -> InputError:
        names = ["".join(filter(str.isprintable, " ".join(name.split()))) for name in self.columns if name.strip()]
        if any(map(_VALUE.fullmatch, names)):
            # Then these are a patient's values, which a message must not quote.
            return InputError(f"{self.name}: {problem}; it seems to have no header, so add a row of column names")
        return InputError(
            f"{self.name}: {problem}; its columns are: {', '.join(names)}" if names else f"{self.name}: is empty"
        )


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """The libraries that read binary formats raise errors of every kind for a damaged file."""
    try:
        yield
    except (InputError, MemoryError, PermissionError):
        raise
    except Exception:
        raise InputError(message) from None


def without_furniture(frame: pl.DataFrame, header: Sequence[str], text: int, losses: Losses) -> pl.DataFrame:
    """Drop what a sheet has besides its records. `text` is the index of the text column."""
    cells = [pl.col(name).str.strip_chars().replace("", None) for name in frame.columns]
    first, has_no_text = pl.coalesce(cells), cells[text].is_null()
    own_names = pl.sum_horizontal(cell == name for cell, name in zip(cells, header, strict=True))
    kinds = {
        "empty rows": first.is_null(),
        "repeats of the header": (own_names >= 2) & (cells[text] == header[text]),
        "totals and footnotes": first.str.contains(_TOTAL) | (has_no_text & first.str.contains(_FOOTNOTE)),
    }
    marks = frame.select(**kinds).fill_null(False)
    for kind in marks:
        losses[f"{kind.name} passed over"] += int(kind.sum())
    return frame.filter(~marks.select(pl.any_horizontal(pl.all())).to_series())
