"""Move entities from characters to tokens, counting whatever changes on the way."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import Losses
from ..records import Document, Offsets
from .tokenizer import Tokenizer
from .windows import cut_windows


class TokenSpan(NamedTuple):
    """An entity as a range of tokens."""

    first: int
    stop: int
    type: str
    score: float = 1.0


class Window(NamedTuple):
    """Tokens, as offsets into the whole document, and the entities over them."""

    tokens: list[Offsets]
    spans: list[TokenSpan]


def annotated_windows(document: Document, tokenizer: Tokenizer, losses: Losses) -> list[Window]:
    """Cut a document into windows that keep its entities whole. A document that came with tokens is one window."""
    tokens = tokenizer.tokens_of(document)
    spans = _token_spans(document, tokens, losses) if document.entities else []
    if document.tokens:
        return [Window(tokens, spans)]
    ranges = cut_windows(document.text, tokens, unbroken=(span[:2] for span in spans))
    windows = [Window(tokens[indices.start : indices.stop], []) for indices in ranges]
    firsts = [indices.start for indices in ranges]
    for span in spans:
        number = bisect_right(firsts, span.first) - 1
        windows[number].spans.append(TokenSpan(span.first - firsts[number], span.stop - firsts[number], span.type))
    return windows


def one_layer_per_type(spans: Iterable[TokenSpan], losses: Losses) -> list[TokenSpan]:
    """Keep what one tag sequence per type can hold: where a type overlaps itself, the first and longest entity."""
    kept = []
    taken_until: dict[str, int] = {}
    for span in sorted(spans, key=outer_first):
        if span.first >= taken_until.get(span.type, 0):
            kept.append(span)
            taken_until[span.type] = span.stop
        else:
            losses["entities left out because they overlap one of their own type"] += 1
    return kept


def _token_spans(document: Document, tokens: list[Offsets], losses: Losses) -> list[TokenSpan]:
    starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
    spans = set()
    for entity in document.entities:
        first, stop = bisect_right(ends, entity.start), bisect_left(starts, entity.end)
        span = TokenSpan(first, stop, entity.type)
        if entity.fragments:
            losses["discontinuous entities left out"] += 1
        elif first >= stop:
            losses["entities left out because they cover no token"] += 1
        elif span in spans:
            losses["entities left out because they repeat another"] += 1
        else:
            spans.add(span)
            if starts[first] < entity.start or ends[stop - 1] > entity.end:
                losses["entities widened to whole tokens"] += 1
    return sorted(spans, key=outer_first)


def outer_first(span: TokenSpan) -> tuple[int, int, str]:
    return span.first, -span.stop, span.type
