"""From texts to the documents that `tag` returns, whatever finds their spans."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from more_itertools import constrained_batches

from ...records import Document, Entity
from ...records.limits import check_text_length
from ...runtime.collector import collector_paused
from ...tokenization import Tokenizer, TokenSpan, relations_among
from ..base import POINTS_AT_ONCE
from .inference import TokenizedText

_CHARACTERS_AT_ONCE = 1_000_000

Texts = str | Document | Iterable[str | Document]


def tagged_documents(
    texts: Texts, tokenizer: Tokenizer, find_spans: Callable[[Sequence[TokenizedText]], list[list[TokenSpan]]]
) -> list[Document]:
    """Texts to tokens, tokens to spans, and spans to records."""
    documents: list[Document] = []
    for chunk in _blank_documents(texts):
        with collector_paused():
            tokenized = [TokenizedText(document.text, tokenizer.tokens_of(document)) for document in chunk]
            for document, text, spans in zip(chunk, tokenized, find_spans(tokenized), strict=True):
                document.entities = [_entity(span, text) for span in spans]
                document.relations = relations_among(spans)
        documents += chunk
    return documents


def _entity(span: TokenSpan, text: TokenizedText) -> Entity:
    start, end = text.offsets(span)
    return Entity(start, end, text.text[start:end], span.type, span.score, **span.entity_fields())


def _blank_documents(texts: Texts) -> Iterator[Sequence[Document]]:
    """A new document for each text, in chunks that fit in memory."""
    given = [texts] if isinstance(texts, str | Document) else texts
    blanks = (_blank_document(text, index) for index, text in enumerate(given))
    return constrained_batches(blanks, _CHARACTERS_AT_ONCE, POINTS_AT_ONCE, lambda blank: len(blank.text), strict=False)


def _blank_document(text: str | Document, index: int) -> Document:
    if not isinstance(text, str | Document):
        raise TypeError(f"tag takes strings or Documents, but item {index} is {type(text).__name__}")
    blank = Document(text.text, id=text.id, tokens=text.tokens) if isinstance(text, Document) else Document(text)
    check_text_length(blank.text, f"item {index}")
    return blank
