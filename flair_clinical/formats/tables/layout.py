"""What the first rows of a sheet or a text file show: the header, the list's own columns, and what they hold."""

import re
from collections.abc import Iterable, Sequence

from more_itertools import split_at

from .cells import CODE, NUMBER
from .header import Column, Row, find_header, matching
from .names import DATE, GROUP, ID, Tiers, is_usual, names_a_count


class Layout:
    """`list_columns` are all but the empty ones and those of tables beside the list.

    Of those, `coded` mostly hold ids, dates or numbers, and `numeric` numbers.
    """

    def __init__(self, head: Iterable[Iterable[str | None]], wanted: Tiers) -> None:
        rows = [[(cell or "").strip() for cell in row] for row in head]
        self.header, self._wanted = find_header(rows, wanted), wanted
        self.header_rows = rows[self.header.start : self.header.stop]
        width = max(map(len, self.header_rows), default=0)
        self.columns = (self.header.columns + [Column("")] * width)[:width]
        self.body = [(row + [""] * width)[:width] for row in rows[self.header.stop :] if any(row)]
        self.list_columns = self._find_list_columns()
        records = [self.body[number] for number in self._full_rows(self.list_columns)]
        self.coded = self._mostly(CODE, records)
        # Subtotals may be as many as the records, but none comes first.
        self.numeric = [index for index in self._mostly(NUMBER, records) if NUMBER.match(records[0][index])]

        self.is_summary = self._is_summary(self.list_columns)

    def find(self, tiers: Tiers) -> list[int]:
        return matching(self.columns, tiers, self.list_columns)

    def roles(self, among: Sequence[int]) -> set[int]:
        """Which of an id, a group and a date these columns have."""
        return {role for role, tiers in enumerate((ID, GROUP, DATE)) if matching(self.columns, tiers, among)}

    def _find_list_columns(self) -> list[int]:
        """Empty columns cut a sheet into blocks. One is the list, and each other is more of it or a table apart."""
        parts = split_at(range(len(self.columns)), lambda index: not (self._names([index]) or self._rows([index])))
        blocks = [block for part in parts if self._names(part) for block in self._split_off_summary(part)]
        main = max(blocks, key=self._likeness_to_list, default=[])
        return [index for block in blocks if block is main or not self._is_apart(block, main) for index in block]

    def _split_off_summary(self, block: list[int]) -> list[list[int]]:
        """A summary, a column of labels and then counts, may touch the list on either side."""
        labels = [place for place, index in enumerate(block) if not names_a_count(self.columns[index].name)]
        if len(labels) > 2:
            for summary in (block[: labels[1]], block[labels[-1] :]):
                rest = [index for index in block if index not in summary]
                if self._is_summary(summary) and self._stands_alone(summary, rest):
                    return sorted([summary, rest])
        return [block]

    def _likeness_to_list(self, block: list[int]) -> tuple[int, ...]:
        has_wanted = bool(matching(self.columns, self._wanted, block))
        names = self._names(block)
        is_list = (has_wanted or len(names) > 1) and not self._is_summary(block)
        return is_list, has_wanted, sum(map(is_usual, names)), len(names)

    def _is_apart(self, block: list[int], main: list[int]) -> bool:
        if self._is_summary(block):
            return True
        # A second text column is a tie for the user to settle, and one column is no table.
        if matching(self.columns, self._wanted, block) or len(block) == 1:
            return False
        return self._stands_alone(block, main)

    def _stands_alone(self, block: list[int], main: list[int]) -> bool:
        """Whether it ends above or below the list, or has an id, a group or a date where the list has its own."""
        rows = self._rows(block)
        ends_above = 0 < len(rows) <= max(self._full_rows(main), default=0) and max(rows) == len(rows) - 1
        return ends_above or rows > self._rows(main) or bool(self.roles(block) & self.roles(main))

    def _is_summary(self, block: list[int]) -> bool:
        # A first column `N` numbers the rows.
        return any(map(names_a_count, self._names(block[1:]))) and not matching(self.columns, ID, block)

    def _names(self, block: list[int]) -> list[str]:
        return [name for index in block if (name := self.columns[index].name)]

    def _rows(self, block: list[int]) -> set[int]:
        return {number for number, row in enumerate(self.body) if any(row[index] for index in block)}

    def _full_rows(self, block: list[int]) -> list[int]:
        """The rows with over half as many values as the fullest."""
        counts = [sum(bool(row[index]) for index in block) for row in self.body]
        most = max(counts, default=0)
        return [number for number, count in enumerate(counts) if 2 * count > most]

    def _mostly(self, pattern: re.Pattern[str], rows: Sequence[Row]) -> list[int]:
        return [
            index
            for index in self.list_columns
            if 2 * sum(bool(pattern.match(row[index])) for row in rows) >= len(rows) > 0
        ]
