"""An annotation is one line, so BRAT holds an entity over a line break as a fragment on each side of it."""

import re
from collections.abc import Collection
from itertools import pairwise

from ...records import Fragments, Offsets

# BRAT ends a line wherever `str.splitlines` does.
LINE_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def cut_at_line_breaks(text: str, offsets: Fragments) -> Fragments:
    """Split each (start, end) at its line breaks. A break at either end leaves an empty fragment to keep the offset."""
    fragments = []
    for start, end in offsets:
        for line_break in LINE_BREAKS.finditer(text, start, end):
            fragments.append((start, line_break.start()))
            start = line_break.end()
        fragments.append((start, end))
    return tuple(fragments)


def line_break_gaps(text: str, fragments: Fragments) -> list[Offsets]:
    """The gaps between fragments that hold nothing but line breaks."""
    return [(end, start) for (_, end), (start, _) in pairwise(fragments) if LINE_BREAKS.fullmatch(text, end, start)]


def joined(fragments: Fragments, gaps: Collection[Offsets]) -> Fragments:
    """The fragments with these gaps closed, or none if that leaves a continuous entity."""
    merged: list[Offsets] = []
    for start, end in fragments:
        if merged and (merged[-1][1], start) in gaps:
            start, _ = merged.pop()
        merged.append((start, end))
    return tuple(merged) if len(merged) > 1 else ()
