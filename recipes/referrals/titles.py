"""Short texts, like most rows of a real waiting list, cut from the corpus's long referrals."""

import re
from dataclasses import replace

from flair_clinical import Document

_HEADING = re.compile(r"\W*(\w.*?)\s*/\s+- Fundamento Cl")


def heading(referral: Document) -> Document | None:
    """The diagnosis that one hospital's form puts before the free text, if no entity runs past its ends."""
    match = _HEADING.match(referral.text)
    return excerpt(referral, *match.span(1)) if match else None


def mentions(document: Document) -> list[Document]:
    """Each outermost disease or procedure as a text of its own."""
    wanted = [entity for entity in document.entities if entity.type in ("Disease", "Procedure")]
    return [found for entity in wanted if (found := excerpt(document, entity.start, entity.end))]


def excerpt(document: Document, start: int, end: int) -> Document | None:
    entities = [entity for entity in document.entities if entity.start < end and start < entity.end]
    if any(entity.start < start or end < entity.end or entity.fragments for entity in entities):
        return None
    return Document(document.text[start:end], [replace(e, start=e.start - start, end=e.end - start) for e in entities])
