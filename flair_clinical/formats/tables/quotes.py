"""Telling a quoted value of several lines from a stray quote that has swallowed rows."""

import re
from collections.abc import Sequence

from .cells import CODE


class QuoteCheck:
    """`coded` columns hold ids, dates or numbers. In an `is_spaced` file, a space follows each separator."""

    def __init__(self, separator: str, width: int, coded: Sequence[int], is_spaced: bool) -> None:
        self._separator, self._width, self._coded = separator, width, coded
        # Otherwise a comma with a space after it is prose.
        self._split = re.compile(re.escape(separator) + ("" if is_spaced else r"(?! \S)")).split

    def swallowed(self, row: list[str]) -> tuple[int, bool]:
        """How many further lines of this row would be rows without the quotes, and whether that is past doubt."""
        if self._width == 1:
            return len(row[0].splitlines()[1:]), False
        for column, value in enumerate(row):
            if self._separator in value and len(lines := value.splitlines()) > 1:
                first, *others = map(self._split, lines)
                others[-1] += row[column + 1 :]
                count = sum(self._is_row(cells, column) for cells in others)
                if count and self._is_row(row[:column] + first, column):
                    has_keys = any(index != column for index in self._coded)
                    # With no ids or dates to go by, one separator in one line may well be part of a text.
                    return count, has_keys or (count == sum(map(any, others)) and count * (self._width - 1) > 1)
        return 0, False

    def _is_row(self, cells: list[str], quoted: int) -> bool:
        if len(cells) < self._width:
            return False
        # Any separators too many are in the quoted column, so the columns after it count from the right.
        keys = [cells[index if index < quoted else index - self._width] for index in self._coded if index != quoted]
        return not keys or 2 * sum(bool(CODE.match(key.strip())) for key in keys) > sum(map(bool, keys))
