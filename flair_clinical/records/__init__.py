"""Plain records that every other part reads or writes."""

from .document import Document, Entity, Fragments, Offsets, Relation, attribute_name, reading_order

__all__ = ["Document", "Entity", "Fragments", "Offsets", "Relation", "attribute_name", "reading_order"]
