"""A tagger's results as bytes, to remember or to send between processes.

They take less room than records, cost the garbage collector nothing, and never leave memory.
"""

import marshal

from ..records import Document, Entity, Relation


def packed(document: Document) -> bytes:
    entities = [(e.start, e.end, e.type, e.score, e.attributes, e.subtype, e.status, e.code) for e in document.entities]
    return marshal.dumps((entities, [(link.type, link.head, link.tail) for link in document.relations]))


def unpacked(results: bytes, text: str) -> tuple[list[Entity], list[Relation]]:
    entities, relations = marshal.loads(results)
    return (
        [
            Entity(start, end, text[start:end], name, score, attributes, subtype, status=status, code=code)
            for start, end, name, score, attributes, subtype, status, code in entities
        ],
        [Relation(*fields) for fields in relations],
    )
