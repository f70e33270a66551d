"""Find what a BRAT entity's offsets mean, from the text that it quotes."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...records import Fragments


class Quotation(NamedTuple):
    fragments: Fragments
    quoted: str


def locate(text: str, quotations: Sequence[Quotation]) -> list[Fragments | None]:
    """Return each entity's offsets in `text`, or None where no way of counting leads to its quoted text.

    Short quotes can fit in two ways by chance, so the way that fits most of the document is tried first.
    """
    attempts = []
    for convert in _offset_conversions(text):
        attempts.append([_matching_fragments(text, quotation, convert) for quotation in quotations])
        if None not in attempts[-1]:
            return attempts[-1]
    attempts.sort(key=lambda attempt: attempt.count(None))
    return [next(filter(None, choices), None) for choices in zip(*attempts, strict=True)]


def _offset_conversions(text: str) -> list[Callable[[int], int]]:
    """Maps from a file's offsets to ours: CRLF as two characters or one, after a byte order mark or not."""
    breaks = [match.start() - number for number, match in enumerate(re.finditer("\r\n", text))]

    def conversion(crlf_as_one: bool, mark: int) -> Callable[[int], int]:
        return lambda offset: offset - mark + (bisect_left(breaks, offset - mark) if crlf_as_one else 0)

    return [conversion(crlf_as_one, mark) for mark in (0, 1) for crlf_as_one in ((False, True) if breaks else (False,))]


def _matching_fragments(text: str, quotation: Quotation, convert: Callable[[int], int]) -> Fragments | None:
    fragments = tuple((convert(start), convert(end)) for start, end in quotation.fragments)
    if any(start < 0 or end > len(text) for start, end in fragments):
        return None
    # White space is no evidence: tools turn line breaks into spaces, and editors trim the ends of lines.
    found = "".join(text[start:end] for start, end in fragments)
    return fragments if "".join(found.split()) == "".join(quotation.quoted.split()) else None
