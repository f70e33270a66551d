"""Public corpora of negation and doubt, as documents whose entities have a status, or several that could be right."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import flair_clinical as fc
from flair_clinical.records.statuses import FINDING, TYPES_WITH_STATUS

NEITHER_DENIED_NOR_DOUBTED = "patient|past|relative|pending|allergy|visit"
_TRIAL_TYPES = {"DISO": "Disease", "CHEM": "Medication", "PROC": "Procedure"}


def lines_of(document: fc.Document) -> Iterator[fc.Document]:
    for line in re.finditer(".+", document.text):
        within = [entity for entity in document.entities if line.start() <= entity.start and entity.end <= line.end()]
        yield fc.Document(line[0], [entity.shifted(-line.start()) for entity in within])


def nubes(data: Path, samples: range, tagger: fc.NestedTagger) -> list[tuple[fc.Document, list[str]]]:
    """Each sentence as the tagger reads it, and for each entity, the statuses that the annotators' scopes allow."""
    sentences: list[fc.Document] = []
    for sample in samples:
        for document in fc.read_documents(data / f"status/nubes/SAMPLE-{sample:03}"):
            links = (link for link in document.relations if link.type.endswith("Scope"))
            scopes = [replace(document.entities[link.tail], type=document.entities[link.head].type) for link in links]
            sentences += lines_of(fc.Document(document.text, scopes))
    return [
        (found, [_by_scopes(entity, sentence.entities) for entity in found.entities])
        for sentence, found in zip(sentences, tagger.tag([sentence.text for sentence in sentences]), strict=True)
    ]


def _by_scopes(entity: fc.Entity, scopes: list[fc.Entity]) -> str:
    """The narrowest scope decides. A cue such as *retirar* or *desaparecer* denies what we would call past."""
    # A finding often starts with its own cue.
    inside = entity.end - 1 if entity.type == FINDING else entity.start
    holding = [scope for scope in scopes if scope.start <= inside < scope.end]
    if not holding:
        return NEITHER_DENIED_NOR_DOUBTED
    cue = min(holding, key=lambda scope: scope.end - scope.start).type
    if cue.startswith("Uncert"):
        return "suspected"
    return "negated|past" if cue == "NegLexMarker" else "negated"


def nubes_documents(data: Path, samples: range, tagger: fc.NestedTagger) -> Iterator[fc.Document]:
    for document, allowed in nubes(data, samples, tagger):
        entities = [
            replace(
                entity, status=None if status == "suspected" and entity.type in ("Medication", "Procedure") else status
            )
            for entity, status in zip(document.entities, allowed, strict=True)
            if entity.type in (*TYPES_WITH_STATUS, FINDING)
        ]
        yield fc.Document(document.text, entities)


def trial_documents(data: Path) -> Iterator[fc.Document]:
    """The lines of CT-EBM-SP in which something is denied, doubted or over."""
    for document in fc.read_documents(data / "status/ct-ebm-sp/train"):
        entities = [
            replace(entity, type=_TRIAL_TYPES[entity.type], status=_by_attributes(entity))
            for entity in document.entities
            if entity.type in _TRIAL_TYPES
        ]
        lines = lines_of(fc.Document(document.text, entities))
        yield from (
            line for line in lines if any(e.status not in (None, NEITHER_DENIED_NOR_DOUBTED) for e in line.entities)
        )


def _by_attributes(entity: fc.Entity) -> str | None:
    values = {attribute.partition("=")[2] for attribute in entity.attributes}
    if "Negated" in values:
        return "negated|past"
    if "Speculated" in values:
        return "suspected|visit" if entity.type == "DISO" else None
    if values & {"Contraindicated", "Hypothetical"}:
        return None
    return "patient|past|relative|allergy" if "History_of" in values else NEITHER_DENIED_NOR_DOUBTED
