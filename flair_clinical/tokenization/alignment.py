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
        AnnotatedWindow(tokens[own.start : own.stop], held)
        for own, held in spans_by_window(document.text, tokens, spans)
    ]


def spans_by_window(
    text: str, tokens: Sequence[Offsets], spans: Sequence[TokenSpan]
) -> list[tuple[range, list[TokenSpan]]]:
    """Each window's range of tokens, and its spans counted from its first token. A tail may lie outside it."""
    ranges = cut_windows(text, tokens, unbroken=(span[:2] for span in spans))
    windows: list[tuple[range, list[TokenSpan]]] = [(indices, []) for indices in ranges]
    for span in spans:
        indices, held = windows[bisect_right(ranges, span.first, key=itemgetter(0)) - 1]
        held.append(span.shifted(-indices.start))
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
    """Each entity a level above all it holds; equal spans stack by type. Of two that cross, the shorter stays."""
    placed: list[tuple[TokenSpan, int]] = []
    for span in sorted(spans, key=lambda span: (span.stop - span.first, span.type, span.first)):
        met = [(other, level) for other, level in placed if other.first < span.stop and span.first < other.stop]
        if all(span.first <= other.first and other.stop <= span.stop for other, _ in met):
            placed.append((span, max((level + 1 for _, level in met), default=0)))
        else:
            losses["entities left out because they cross another"] += 1
    return [[span for span, level in placed if level == depth] for depth in sorted({level for _, level in placed})]


def _token_spans(document: Document, tokens: list[Offsets], losses: Losses) -> list[TokenSpan]:
    places = [None if entity.fragments else covering_span(entity, tokens) for entity in document.entities]
    details: dict[TokenSpan, list[Detail]] = {}
    for entity, span in zip(document.entities, places, strict=True):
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
        if (head := places[relation.head]) and (tail := places[relation.tail]):
            details[head].append(Detail(RELATION, relation.type, tail=tail[:3]))
    return sorted((span.with_details(*own) for span, own in details.items()), key=outer_first)
