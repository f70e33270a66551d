"""A text as the status model reads it: whole, with its line breaks and its entities marked."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...records import Offsets
from ...records.statuses import TYPES_WITH_STATUS
from ...tokenization import LINE_BREAK, TokenSpan

# Any other span that is asked about, such as a finding, is of the last kind.
KINDS = {name: kind for kind, name in enumerate(TYPES_WITH_STATUS)}
OTHER_KIND = len(KINDS)
# A token's mark says whether it starts or continues an entity of some kind, and whether it starts a line.
_STARTS_LINE = 1 + 2 * len(KINDS)
MARKS = 2 * _STARTS_LINE
# A longer text is read in overlapping passages.
_STRIDE, _MARGIN = 512, 128


class Passage(NamedTuple):
    """Words with a mark each, and the spans to answer for, as (kind, first, stop)."""

    words: Sequence[str]
    marks: bytearray
    asked: list[tuple[int, int, int]]


def passages(words: Sequence[str], marks: bytearray, asked: Sequence[TokenSpan]) -> Iterator[Passage]:
    """The passages ask about the spans in `asked`, in their order."""
    for stride, group in groupby(asked, lambda span: span.first // _STRIDE):
        first, stop = max(stride * _STRIDE - _MARGIN, 0), (stride + 1) * _STRIDE + _MARGIN
        places = [
            (KINDS.get(span.type, OTHER_KIND), span.first - first, min(span.stop, stop) - first) for span in group
        ]
        yield Passage(words[first:stop], marks[first:stop], places)


def token_marks(text: str, tokens: Sequence[Offsets], spans: Sequence[TokenSpan]) -> bytearray:
    """`spans` are all the text's entities, outer ones first."""
    marks = bytearray(len(tokens))
    marked_until = 0
    for first, stop, name, _, _ in spans:
        if first >= marked_until and name in KINDS:
            marks[first:stop] = bytes((2 * KINDS[name] + 2,)) * (stop - first)
            marks[first] -= 1
            marked_until = stop
    for line_start in {bisect_left(tokens, match.span()) for match in LINE_BREAK.finditer(text)}:
        if 0 < line_start < len(marks):
            marks[line_start] += _STARTS_LINE
    return marks
