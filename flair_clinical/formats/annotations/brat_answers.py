"""BRAT has no place for a status or a code, so they are an attribute and a note, which its editor can change."""

import re
from dataclasses import replace

from ...records import Entity
from ...records.statuses import Status

STATUS_ATTRIBUTE = "ClinicalStatus"
_STATUSES = {f"{STATUS_ATTRIBUTE}={status}": status.value for status in Status}
_CODE_LEAD = "Code in flair_clinical: "
_CODE_NOTE = re.compile(rf"{_CODE_LEAD}(.+)")


def answers_as_annotations(entity: Entity) -> Entity:
    if not (entity.status or entity.code):
        return entity
    attributes = (*entity.attributes, *([f"{STATUS_ATTRIBUTE}={entity.status}"] if entity.status else []))
    notes = (*entity.notes, *([_CODE_LEAD + entity.code] if entity.code else []))
    return replace(entity, attributes=attributes, notes=notes, status=None, code=None)


def with_annotations(entity: Entity, attributes: list[str], notes: list[str]) -> Entity:
    """The entity with what was read for it, of which some may be its status and its code."""
    codes = {note: match[1].strip() for note in notes if (match := _CODE_NOTE.fullmatch(note))}
    return replace(
        entity,
        attributes=tuple(attribute for attribute in attributes if attribute not in _STATUSES),
        notes=tuple(note for note in notes if note not in codes),
        status=next(filter(None, map(_STATUSES.get, attributes)), None),
        code=next(iter(codes.values()), None),
    )
