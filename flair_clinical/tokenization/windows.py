"""Cut a text's tokens into windows: the stretches that a network reads at once."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from ..records import Offsets

MAX_WINDOW_TOKENS = 256
_WRAPPING_WIDTHS = range(50, 133)
LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028\u2029]")


def cut_windows(text: str, tokens: Sequence[Offsets], unbroken: Iterable[tuple[int, int]] = ()) -> list[range]:
    """Return ranges of token indices that cover every token once: one for each line, more if the line is long.

    No cut falls inside the token ranges in `unbroken`, even if that makes a window longer.
    """
    if len(tokens) <= MAX_WINDOW_TOKENS and not LINE_BREAK.search(text):
        return [range(len(tokens))] if tokens else []
    inside = {index for first, stop in unbroken for index in range(first + 1, stop)}
    line_starts = {bisect_left(tokens, (offset,)) for offset in _line_starts(text)}
    windows = []
    first = 0
    for line_end in sorted(line_starts - inside | {len(tokens)}):
        while first < line_end:
            stop = line_end
            if stop - first > MAX_WINDOW_TOKENS:
                candidates = range(first + MAX_WINDOW_TOKENS // 2, first + MAX_WINDOW_TOKENS + 1)
                stop = max(
                    candidates, key=lambda index: (index not in inside, _cut_quality(text, tokens, index), index)
                )
                while stop in inside:
                    stop += 1
            windows.append(range(first, stop))
            first = stop
    return windows


def _line_starts(text: str) -> Iterator[int]:
    """Yield the offset of each line, except lines that continue one that was wrapped at a fixed width.

    A line looks wrapped if it stops mid-sentence and the next word would not have fitted on it. The longest item of a
    list looks the same, so either the next line must also start in lower case, or most lines must look wrapped.
    """
    lines = text.splitlines(keepends=True)
    pairs = list(pairwise(line.rstrip() for line in lines))
    width = max((len(line.rstrip()) for line in lines), default=0)
    full = [
        width in _WRAPPING_WIDTHS and bool(line and following) and len(f"{line} {following.split()[0]}") >= width
        for line, following in pairs
    ]
    mostly_full = sum(full) >= max(2, 0.75 * len(full))
    for offset, is_full, (line, following) in zip(accumulate(map(len, lines)), full, pairs, strict=False):
        if not (is_full and line[-1] not in ".!?" and (mostly_full or following.lstrip()[0].islower())):
            yield offset


def _cut_quality(text: str, tokens: Sequence[Offsets], index: int) -> tuple[bool, ...]:
    """How good a cut before this token is: after a sentence, else after a clause, else at least at a space."""
    (previous_start, previous_end), (start, _) = tokens[index - 1], tokens[index]
    previous = text[previous_start:previous_end]
    ends_sentence = previous in (".", "!", "?")
    return start > previous_end, ends_sentence and text[start].isupper(), ends_sentence, previous in (",", ";", ":")
