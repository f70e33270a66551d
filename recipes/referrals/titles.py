"""Short texts, like most rows of a real waiting list, cut from the corpus's long referrals."""

import re

from flair_clinical import Document, Entity

_HEADING = re.compile(r"\W*(\w.*?)\s*/\s+- Fundamento Cl")


def heading(referral: Document) -> Document | None:
    """The diagnosis that one hospital's form puts before the free text, if no entity runs past its ends."""
    match = _HEADING.match(referral.text)
    return excerpt(referral, *match.span(1)) if match else None


def mentions(document: Document) -> list[Document]:
    """Each outermost disease or procedure as a text of its own."""
    wanted = [entity for entity in document.entities if entity.type in ("Disease", "Procedure")]
    return [found for entity in wanted if (found := excerpt(document, entity.start, entity.end))]


def icd_title(title: str) -> Document:
    """The corpus labels an ICD-10 title as one disease, 98 times in 100. What is nested in it is not known."""
    return Document(title, [Entity(0, len(title), title, "Disease")], annotated_types=("Disease", "Finding"))


def excerpt(document: Document, start: int, end: int) -> Document | None:
    entities = [entity for entity in document.entities if entity.start < end and start < entity.end]
    if any(entity.start < start or end < entity.end or entity.fragments for entity in entities):
        return None
    moved = [entity.shifted(-start) for entity in entities]
    return Document(document.text[start:end], moved, entities_only=document.entities_only)
