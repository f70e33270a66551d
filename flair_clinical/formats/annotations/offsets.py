"""Find what another tool's offsets mean. Tools count characters in different ways."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from ...records import Fragments, Offsets

# From a file's offset to ours.
type Counting = Callable[[int], int]

_TWO_UTF16_UNITS = re.compile("[\U00010000-\U0010ffff]")
_LONG_GRAPHEME = regex.compile(r"\r\n|[\p{M}\u200d\U00010000-\U0010ffff]")


class Quotation(NamedTuple):
    fragments: Fragments
    quoted: str


def locate(text: str, quotations: Sequence[Quotation]) -> list[Fragments | None]:
    """Return each entity's offsets in `text`, or None where no way of counting leads to its quoted text.

    Short quotes can fit in two ways by chance, so the way that fits most of the document is tried first.
    """
    attempts = []
    for counting in _countings(text):
        attempts.append([_matching_fragments(text, quotation, counting) for quotation in quotations])
        if None not in attempts[-1]:
            return attempts[-1]
    attempts.sort(key=lambda attempt: attempt.count(None))
    return [next(filter(None, choices), None) for choices in zip(*attempts, strict=True)]


def locate_unquoted(text: str, spans: Sequence[Offsets], usual: Counting) -> list[Offsets]:
    """Without quotes, the counting that puts most entities on whole words decides, and the `usual` one in a tie."""
    countings = [usual, in_code_points, in_utf16(text), _in_graphemes(text)] if _LONG_GRAPHEME.search(text) else [usual]
    attempts = [[(counting(start), counting(end)) for start, end in spans] for counting in countings]
    return max(attempts, key=lambda attempt: sum(_word_edges(text, *span) for span in attempt))


def in_code_points(offset: int) -> int:
    return offset


def in_utf16(text: str) -> Counting:
    """As JavaScript counts: an emoji is two units."""
    pairs = [match.start() + number for number, match in enumerate(_TWO_UTF16_UNITS.finditer(text))]
    return lambda offset: offset - bisect_left(pairs, offset)


def to_utf16(text: str) -> Callable[[int], int]:
    pairs = [match.start() for match in _TWO_UTF16_UNITS.finditer(text)]
    return lambda offset: offset + bisect_left(pairs, offset)


def _in_graphemes(text: str) -> Counting:
    starts = [match.start() for match in regex.finditer(r"\X", text)]
    return lambda offset: starts[offset] if 0 <= offset < len(starts) else len(text) + offset - len(starts)


def _countings(text: str) -> list[Counting]:
    """CRLF as two characters or one, after a byte order mark or not; and UTF-16 units."""
    breaks = [match.start() - number for number, match in enumerate(re.finditer("\r\n", text))]

    def counting(crlf_as_one: bool, mark: int) -> Counting:
        return lambda offset: offset - mark + (bisect_left(breaks, offset - mark) if crlf_as_one else 0)

    plain, *others = (counting(as_one, mark) for mark in (0, 1) for as_one in ((False, True) if breaks else (False,)))
    return [plain, *([in_utf16(text)] if _TWO_UTF16_UNITS.search(text) else []), *others]


def _matching_fragments(text: str, quotation: Quotation, counting: Counting) -> Fragments | None:
    fragments = tuple((counting(start), counting(end)) for start, end in quotation.fragments)
    if any(start < 0 or end > len(text) for start, end in fragments):
        return None
    # White space is no evidence: tools turn line breaks into spaces, and editors trim the ends of lines.
    found = "".join(text[start:end] for start, end in fragments)
    return fragments if "".join(found.split()) == "".join(quotation.quoted.split()) else None


def _word_edges(text: str, start: int, end: int) -> float:
    """How many of a span's two edges are those of a word. A span outside the text rules its counting out."""
    if not 0 <= start < end <= len(text):
        return float("-inf")
    starts_word = not text[start].isspace() and not (start and text[start - 1 : start + 1].isalnum())
    ends_word = not text[end - 1].isspace() and not (end < len(text) and text[end - 1 : end + 1].isalnum())
    return starts_word + ends_word
