"""A table that is read in batches, with every value as text."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import polars as pl

from ...records.limits import MAX_TEXT_CHARACTERS, check_text_length
from ...runtime.errors import InputError, Losses, log
from .header import Column, matching
from .names import Tiers, is_usual, plain

BATCH_ROWS = 50_000
_ROLES = {"--column": "text", "--id-column": "id", "--by": "group", "--date-column": "date"}
_GARBLED = "Ã[¡©\xad³º±]"


class Table(ABC):
    """`columns` names every column, so some names may be empty or alike; `batches` reads any of them by index.

    `size` is the number of rows, or while a text file is being read, an estimate of it. A text file has a `separator`.
    """

    size: int | None = None
    separator: str | None = None
    _is_reading_logged = False

    def __init__(
        self, name: str, header: Sequence[Column], list_columns: Sequence[int] | None = None, has_header: bool = True
    ) -> None:
        """Columns are found by their usual names only among the `list_columns`."""
        self.name, self._header, self._list_columns, self._has_header = name, header, list_columns, has_header
        uses = Counter(column.name for column in header)
        self.columns = [
            column.full_name if uses[column.name] > 1 and column.heading else column.name for column in header
        ]
        self._choices: dict[str, str] = {}

    @abstractmethod
    def _frames(self, indices: Sequence[int], losses: Losses) -> Iterator[pl.DataFrame]:
        """The rows below the header, in frames of text with these columns in this order."""

    def batches(self, columns: Mapping[str, int], losses: Losses) -> Iterator[pl.DataFrame]:
        """Frames with a `row` number from 1 and the columns under these names. The first column is the text."""
        if not self._is_reading_logged:
            log.info("%s: %s", self.name, "; ".join(self._reading()))
            self._is_reading_logged = True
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
        return self._only(matching(self._header, tiers, self._list_columns), tiers, option)

    def column(self, name: str, option: str) -> int:
        """The index of the column that a user named, in the list or else beside it."""
        name = str(name)
        found = matching(self._header, [[name]], self._list_columns) or matching(self._header, [[name]])
        exact = [index for index in found if self.columns[index] == name]
        index = self._only(exact or found, [[name]], option)
        if index is None:
            raise self.lacks(f"has no column {name!r} for {option}")
        return index

    def choose(self, name: str | None, usual: Tiers, option: str) -> int | None:
        """The column that is named, or else found. The choice is logged when reading starts."""
        index = self.find(usual, option) if name is None else self.column(name, option)
        role = _ROLES.get(option, usual[0][0])
        shown = None if index is None else self._shown(index, usual if name is None else [[str(name)]])
        self._choices[role] = f"{role} from {shown}" if shown else f"no {role} column"
        return index

    def lacks(self, problem: str) -> InputError:
        """An error that goes on to describe the header, quoting only its usual names."""
        names = [name for name in self.columns if name.strip()]
        usual = [_one_line(name) for name in names if is_usual(name)] if self._has_header else []
        if not names:
            return InputError(f"{self.name}: is empty")
        if not usual:
            found = f"it seems to have no header, or none with usual names (columns: {len(names)})"
            return InputError(f"{self.name}: {problem}; {found}; if it has none, add a row of column names")
        others = f", and {len(names) - len(usual)} more with other names" if len(usual) < len(names) else ""
        return InputError(f"{self.name}: {problem}; its columns are: {', '.join(usual)}{others}")

    def _only(self, found: list[int], tiers: Tiers, option: str) -> int | None:
        if len(found) > 1:
            rivals = list(dict.fromkeys(self._shown(index, tiers) for index in found))
            tie = f"both {' and '.join(rivals)}" if len(rivals) > 1 else f"{len(found)} columns ({rivals[0]})"
            raise InputError(f"{self.name}: {tie} could be meant; rename one, or choose with {option}")
        return found[0] if found else None

    def _shown(self, index: int, tiers: Tiers) -> str:
        """What to call a column that `tiers` found: its own name if that is usual, and else the one in `tiers`."""
        column = self._header[index]
        if is_usual(column.name):
            return _one_line(column.name)
        asked = {plain(name): name for tier in tiers for name in tier}
        own_name = asked.get(plain(column.name)) or asked.get(plain(column.full_name))
        return own_name or f"under {asked[plain(column.heading)]}"

    def _reading(self) -> list[str]:
        """The parts of the note on what is read."""
        return list(self._choices.values())


def _one_line(name: str) -> str:
    return "".join(filter(str.isprintable, " ".join(name.split())))


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """The libraries that read binary formats raise errors of every kind for a damaged file."""
    try:
        yield
    except InputError, MemoryError, PermissionError:
        raise
    except Exception:
        raise InputError(message) from None
