"""Which codes of a terminology stand above which, judged from the codes and titles alone."""

import re
from collections.abc import Iterator, Mapping

from .words import Words

_RANGE = re.compile(r"(\w{3,})\s*[-\u2013]\s*(\w{3,})")


class Hierarchy:
    """A code stands under the codes that it starts with, and under the ranges (A00-B99) that hold it."""

    def __init__(self, titles: Mapping[str, Words]) -> None:
        self._codes = frozenset(titles)
        self.ranges = {
            code: (match[1], match[2])
            for code in titles
            if (match := _RANGE.fullmatch(code)) and len(match[1]) == len(match[2]) and match[1] <= match[2]
        }
        # Serial numbers start with each other by chance, and then their titles have nothing in common.
        alike = [not set(titles[code]).isdisjoint(titles[parent]) for code in titles for parent in self._prefixes(code)]
        self._prefixes_are_parents = 2 * sum(alike) > len(alike)

    def _prefixes(self, code: str) -> Iterator[str]:
        if code not in self.ranges:
            yield from (code[:length] for length in range(1, len(code)) if code[:length] in self._codes)

    def ancestors(self, code: str) -> frozenset[str]:
        first, last = self.ranges.get(code, (code, code))
        holders = [
            other
            for other, (low, high) in self.ranges.items()
            if low <= first and last[: len(high)] <= high and other != code
        ]
        parents = [other for other in self._prefixes(code) if self._prefixes_are_parents or code[len(other)] == "."]
        return frozenset(holders + parents)
