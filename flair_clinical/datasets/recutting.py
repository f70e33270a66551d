"""Entities that were found on our tokens, put on the coarser tokens of Flair's `Sentence(text)`."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from flair.data import Sentence, Token

from ..records import Offsets
from ..tokenization import TokenSpan, covering_tokens
from .sentences import text_and_tokens


def fit_to_sentence(sentence: Sentence, spans: Sequence[TokenSpan], tokens: Sequence[Offsets]) -> list[TokenSpan]:
    """Move spans from `tokens` to the sentence's tokens. A token is split if an entity starts or ends inside it."""
    _, sentence_tokens = text_and_tokens(sentence)
    edges = sorted({edge for span in spans for edge in (tokens[span.first][0], tokens[span.stop - 1][1])})
    cuts = [edges[bisect_right(edges, start) : bisect_left(edges, end)] for start, end in sentence_tokens]
    if any(cuts):
        split_tokens = [
            part
            for token, (start, _), inside in zip(sentence, sentence_tokens, cuts, strict=True)
            for part in _split_token(token, [cut - start for cut in inside])
        ]
        _replace_tokens(sentence, split_tokens)
        _, sentence_tokens = text_and_tokens(sentence)

    def moved(first: int, stop: int) -> tuple[int, int]:
        indices = covering_tokens(sentence_tokens, tokens[first][0], tokens[stop - 1][1])
        return indices.start, indices.stop

    return [span.moved(moved) for span in spans]


def _split_token(token: Token, cuts: list[int]) -> list[Token]:
    if not cuts:
        return [token]
    parts = [
        Token(token.text[start:end], whitespace_after=0, start_position=token.start_position + start)
        for start, end in pairwise([0, *cuts, len(token.text)])
    ]
    parts[-1].whitespace_after = token.whitespace_after
    return parts


def _replace_tokens(sentence: Sentence, tokens: list[Token]) -> None:
    """Flair has no call for this."""
    sentence.clear_embeddings()
    sentence.tokens, sentence.tokenized, sentence._known_spans = [], None, {}
    for token in tokens:
        token.sentence = None  # type: ignore[assignment]
        sentence._add_token(token)
