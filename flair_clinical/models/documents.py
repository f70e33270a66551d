"""From texts to the documents that `tag` returns, whatever finds their spans."""

from collections.abc import Callable, Iterable, Sequence

from more_itertools import constrained_batches

from ..collector import collector_paused
from ..limits import check_text_length
from ..records import Document, Entity
from ..tokenization import Tokenizer, TokenSpan, relations_among
from .reading import Reading

# Enough to fill batches of like length, and little enough to keep the tokens in memory.
TEXTS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 1_000_000

Texts = str | Document | Iterable[str | Document]


def tagged_documents(
    texts: Texts, tokenizer: Tokenizer, find: Callable[[Sequence[Reading]], list[list[TokenSpan]]]
) -> list[Document]:
    documents: list[Document] = []
    given = [texts] if isinstance(texts, str | Document) else texts
    blanks = (_blank_document(text, index) for index, text in enumerate(given))
    for chunk in constrained_batches(blanks, _CHARACTERS_AT_ONCE, TEXTS_AT_ONCE, lambda d: len(d.text), strict=False):
        with collector_paused():
            readings = [Reading(document.text, tokenizer.tokens_of(document)) for document in chunk]
            for document, (text, tokens, *_), spans in zip(chunk, readings, find(readings), strict=True):
                for span in spans:
                    start, end = tokens[span.first][0], tokens[span.stop - 1][1]
                    document.entities.append(
                        Entity(start, end, text[start:end], span.type, span.score, **span.entity_fields())
                    )
                document.relations = relations_among(spans)
        documents += chunk
    return documents


def _blank_document(text: str | Document, index: int) -> Document:
    if not isinstance(text, str | Document):
        raise TypeError(f"tag takes strings or Documents, but item {index} is {type(text).__name__}")
    blank = Document(text.text, id=text.id, tokens=text.tokens) if isinstance(text, Document) else Document(text)
    check_text_length(blank.text, f"item {index}")
    return blank
