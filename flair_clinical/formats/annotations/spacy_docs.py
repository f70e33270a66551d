"""spaCy's `.spacy` files. Importing spaCy takes seconds, so it waits until there is such a file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from ...records import Document, Entity, reading_order
from ...records.limits import check_text_length
from ...runtime.errors import InputError, Losses
from ...tokenization import Tokenizer
from .tool_spans import as_spans

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

# The group that spaCy's span categorizer learns from by default.
_SPAN_GROUP = "sc"


def read_spacy(path: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    for number, doc in enumerate(_docs(path), start=1):
        text, given_id = doc.text, doc.user_data.get("id")
        check_text_length(text, f"{path}, document {number}")
        document = Document(text, id=given_id if isinstance(given_id, str | int) else str(number))
        yield replace(document, entities=_entities(doc, text, losses), entities_only=True) if annotations else document


def write_spacy(documents: Iterable[Document], path: Path, tokenizer: Tokenizer, losses: Losses) -> None:
    """All entities go in a span group. `doc.ents`, in which none may overlap, gets the longest of them."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    # With no further attributes, spaCy does not take empty tags and parses for annotated ones.
    docs, vocab = DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], store_user_data=True), Vocab()
    for document in documents:
        docs.add(_doc(document, vocab, tokenizer, losses))
    path.write_bytes(docs.to_bytes())


def _docs(path: Path) -> Iterator[Doc]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    content = path.read_bytes()
    try:
        yield from DocBin().from_bytes(content).get_docs(Vocab())
    except MemoryError:
        raise
    except Exception:
        # The library raises errors of every kind for a damaged file.
        raise InputError(f"{path}: is damaged, or was not written by spaCy's DocBin") from None


def _entities(doc: Doc, text: str, losses: Losses) -> list[Entity]:
    entities: dict[tuple[int, int, str], Entity] = {}
    for span in chain(doc.ents, *doc.spans.values()):
        start, end = span.start_char, span.end_char
        if span.label:
            entity = Entity(start, end, text[start:end], span.label_, code=span.kb_id_ or None)
            entities.setdefault(reading_order(entity), entity)
        else:
            losses["spans passed over because they have no label"] += 1
    return [entities[key] for key in sorted(entities)]


def _doc(given: Document, vocab: Vocab, tokenizer: Tokenizer, losses: Losses) -> Doc:
    from spacy.tokens import Doc, Span
    from spacy.util import filter_spans

    document = as_spans(given, "spaCy", losses, holds=["codes", "lists of tokens"])
    text = _encodable(document.text)
    # A span is made of tokens, so there is a cut at each edge of an entity.
    starts, ends = ({getattr(entity, edge) for entity in document.entities} for edge in ("start", "end"))
    cuts = {0, len(text), *starts, *ends, *chain.from_iterable(tokenizer.tokens_of(given))}
    tokens: list[tuple[int, int]] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted(cuts)):
        # One space belongs to the token before it; any other white space is a token.
        if text[start] == " " and spaces and not spaces[-1] and start not in starts and start + 1 not in ends:
            spaces[-1], start = True, start + 1
        if start < end:
            tokens.append((start, end))
            spaces.append(False)
    doc = Doc(vocab, [text[start:end] for start, end in tokens], spaces)
    firsts, lasts = (
        {edge: index for index, edge in enumerate(edges)} for edges in (dict(tokens), dict(tokens).values())
    )
    spans = [
        Span(doc, firsts[e.start], lasts[e.end] + 1, _encodable(e.type), kb_id=_encodable(e.code or ""))
        for e in document.entities
    ]
    doc.spans[_SPAN_GROUP] = spans
    doc.set_ents(filter_spans(spans))
    if document.id is not None:
        is_small_number = isinstance(document.id, int) and abs(document.id) < 2**63
        doc.user_data["id"] = document.id if is_small_number else _encodable(str(document.id))
    return doc


def _encodable(text: str) -> str:
    return re.sub(r"[\ud800-\udfff]", "?", text)
