"""Move entities from characters to tokens, counting whatever changes on the way."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from ..records import Document, Entity, Offsets
from ..runtime.errors import Losses
from .spans import ATTRIBUTE, RELATION, SUBTYPE, Detail, TokenSpan, outer_first
from .tokenizer import Tokenizer
from .windows import cut_windows


class AnnotatedWindow(NamedTuple):
    """Tokens, as offsets into the whole document, and the entities over them."""

    tokens: list[Offsets]
    spans: list[TokenSpan]


def annotated_windows(document: Document, tokenizer: Tokenizer, losses: Losses) -> list[AnnotatedWindow]:
    """Cut a document into windows that keep its entities whole. A document that came with tokens is one window."""
    tokens = tokenizer.tokens_of(document)
    spans = _token_spans(document, tokens, losses) if document.entities else []
    if document.tokens:
        return [AnnotatedWindow(tokens, spans)]
    return [
        AnnotatedWindow(tokens[indices.start : indices.stop], window_spans)
        for indices, window_spans in spans_by_window(document.text, tokens, spans)
    ]


def spans_by_window(
    text: str, tokens: Sequence[Offsets], spans: Sequence[TokenSpan]
) -> list[tuple[range, list[TokenSpan]]]:
    """Return each window's range of tokens, and its spans counted from the window's first token.

    The tail of a relation may lie outside the window.
    """
    ranges = cut_windows(text, tokens, unbroken=((span.first, span.stop) for span in spans))
    windows: list[tuple[range, list[TokenSpan]]] = [(indices, []) for indices in ranges]
    for span in spans:
        indices, window_spans = windows[bisect_right(ranges, span.first, key=itemgetter(0)) - 1]
        window_spans.append(span.shifted(-indices.start))
    return windows


def covering_tokens(tokens: Sequence[Offsets], start: int, end: int) -> range:
    """The indices of the tokens that lie between two offsets, in whole or in part."""
    return range(bisect_right(tokens, start, key=itemgetter(1)), bisect_left(tokens, end, key=itemgetter(0)))


def covering_span(entity: Entity, tokens: Sequence[Offsets]) -> TokenSpan | None:
    indices = covering_tokens(tokens, entity.start, entity.end)
    return TokenSpan(indices.start, indices.stop, entity.type) if indices else None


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


def inside_out_levels(spans: Iterable[TokenSpan], losses: Losses) -> list[list[TokenSpan]]:
    """Sort spans into levels, innermost first, so that each is one level above all the spans that it contains.

    Spans over the same tokens go on successive levels, in order of type. Of two spans that cross, the shorter is kept.
    """
    placed: list[tuple[TokenSpan, int]] = []
    for span in sorted(spans, key=lambda span: (span.stop - span.first, span.type, span.first)):
        overlapping = [(other, level) for other, level in placed if other.first < span.stop and span.first < other.stop]
        if all(span.first <= other.first and other.stop <= span.stop for other, _ in overlapping):
            placed.append((span, max((level + 1 for _, level in overlapping), default=0)))
        else:
            losses["entities left out because they cross another"] += 1
    return [[span for span, level in placed if level == depth] for depth in sorted({level for _, level in placed})]


def _token_spans(document: Document, tokens: list[Offsets], losses: Losses) -> list[TokenSpan]:
    spans = [None if entity.fragments else covering_span(entity, tokens) for entity in document.entities]
    details: dict[TokenSpan, list[Detail]] = {}
    for entity, span in zip(document.entities, spans, strict=True):
        if entity.fragments:
            losses["discontinuous entities left out"] += 1
        elif span is None:
            losses["entities left out because they cover no token"] += 1
        elif span in details:
            losses["entities left out because they repeat another"] += 1
        else:
            details[span] = [Detail(SUBTYPE, entity.subtype)] if entity.subtype else []
            details[span] += [Detail(ATTRIBUTE, attribute) for attribute in entity.attributes]
            if tokens[span.first][0] < entity.start or tokens[span.stop - 1][1] > entity.end:
                losses["entities widened to whole tokens"] += 1
    for relation in document.relations:
        if (head := spans[relation.head]) and (tail := spans[relation.tail]):
            details[head].append(Detail(RELATION, relation.type, tail=tail.place))
    return sorted((span.with_details(*span_details) for span, span_details in details.items()), key=outer_first)
