"""BRAT standoff: a `.txt` file with an `.ann` file beside it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import batched, count
from pathlib import Path

from ...records import Document, Entity, Relation
from ...records.limits import MAX_ANNOTATED_CHARACTERS, MAX_TEXT_CHARACTERS
from ...runtime.errors import InputError, Losses
from ..file_names import claim_name
from ..text_files import read_text
from .brat_answers import answers_as_annotations, with_annotations
from .brat_configuration import Configuration, ConfigurationReader
from .brat_fragments import LINE_BREAKS, cut_at_line_breaks, joined, line_break_gaps
from .brat_names import brat_name
from .offsets import Quotation, locate

_ANNOTATION = re.compile(r"(?:[TAMREN#]\d\S*|[TAMREN#]\S*(?=\t)|\*)[\t ]")
_ENTITY = re.compile(r"(T\S*)[\t ]+(\S+) (\d{1,12} \d{1,12}(?:;\d{1,12} \d{1,12})*)(?:[\t ](.*))?", re.DOTALL)
_ATTRIBUTE = re.compile(r"[AM]\S*\s+([^\s=]+) (T\S*)(?: (\S+))?\s*")
_RELATION = re.compile(r"(R\S*)\s+(\S+) ([^\s:]+):(T\S*) ([^\s:]+):(T\S*)\s*")
_NOTE = re.compile(r"#\S*\s+AnnotatorNotes (T\S*)\t(.*)", re.DOTALL)
_DISCONTINUOUS = re.compile(r"#\S*\s+Discontinuous (T\S*)\tLeaves out the line break at (\d{1,12}) (\d{1,12})\s*")


def read_brat(
    text_path: Path, annotation_path: Path | None, document_id: str, configuration: ConfigurationReader, losses: Losses
) -> Document:
    document = Document(read_text(text_path, MAX_TEXT_CHARACTERS), id=document_id)
    if annotation_path is None:
        return document
    lines = list(_annotation_lines(annotation_path))
    real_name = partial(configuration.real_name, annotation_path=annotation_path)
    entities = _read_entities(document.text, [line for line in lines if line[1].startswith("T")], real_name, losses)
    indices = {name: index for index, name in enumerate(entities)}
    attributes, notes = defaultdict(list), defaultdict(list)
    gaps = {name: set(line_break_gaps(document.text, entity.fragments)) for name, entity in entities.items()}
    for _, line in lines:
        if (match := _ATTRIBUTE.fullmatch(line)) and match[2] in entities:
            attributes[match[2]].append("=".join(real_name(name) for name in match.group(1, 3) if name))
        elif (match := _NOTE.fullmatch(line)) and match[1] in entities:
            notes[match[1]].append(match[2])
        elif (match := _DISCONTINUOUS.fullmatch(line)) and match[1] in entities:
            gaps[match[1]].discard((int(match[2]), int(match[3])))
        elif (match := _RELATION.fullmatch(line)) and match[4] in entities and match[6] in entities:
            head, tail, roles = indices[match[4]], indices[match[6]], (real_name(match[3]), real_name(match[5]))
            document.relations.append(Relation(real_name(match[2]), head, tail, roles, id=match[1]))
        elif not line.startswith("T"):
            document.other_annotations.append(line)
    if any(gaps.values()) and configuration.joins_fragments(annotation_path):
        entities = {
            name: replace(entity, fragments=joined(entity.fragments, gaps[name])) for name, entity in entities.items()
        }
    document.entities = [
        with_annotations(entity, attributes[name], notes[name]) if name in attributes or name in notes else entity
        for name, entity in entities.items()
    ]
    return document


def write_brat(documents: Iterable[Document], folder: Path, losses: Losses) -> None:
    folder.mkdir()
    taken: set[str] = set()
    configuration = Configuration()
    for number, document in enumerate(documents, start=1):
        document = replace(document, entities=list(map(answers_as_annotations, document.entities)))
        document_id = str(number if document.id is None else document.id)
        name = claim_name(document_id, taken)
        losses["ids changed to make file names"] += name != document_id
        losses["documents whose tokens BRAT cannot hold"] += document.tokens is not None
        losses["documents whose further JSON keys BRAT cannot hold"] += bool(document.metadata)
        losses["partly annotated documents, which BRAT cannot mark as such"] += bool(
            document.entities_only or document.annotated_types
        )
        losses["entity scores that BRAT cannot hold"] += sum(entity.score is not None for entity in document.entities)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        # A reader drops one byte order mark, so a text that starts with that character needs another before it.
        encoding = "utf-8-sig" if document.text.startswith("\ufeff") else "utf-8"
        (folder / f"{name}.txt").write_bytes(document.text.encode(encoding, "replace"))
        lines = "".join(f"{line}\n" for line in _lines_of(document, losses))
        (folder / f"{name}.ann").write_bytes(lines.encode(errors="replace"))
        configuration.add(document)
    configuration.write(folder)


def _annotation_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each annotation with its place. A quoted text or a note may run on over several lines."""
    place = ""
    lines: list[str] = []
    text = read_text(path, MAX_ANNOTATED_CHARACTERS)
    for number, line in enumerate(re.split(r"\r*\n" if "\n" in text else "\r", text), start=1):
        line = line.lstrip() if "\t" in line and _ANNOTATION.match(line.lstrip()) else line
        runs_on = bool(lines) and lines[0][0] in "T#"
        if _ANNOTATION.match(line) and ("\t" in line or not runs_on or _spaced_annotation(line)):
            if lines:
                yield place, "\n".join(lines).rstrip("\n")
            place, lines = f"{path}, line {number}", [line]
        elif runs_on:
            lines.append(line)
        elif line.strip():
            raise InputError(f"{path}, line {number}: not a BRAT annotation; expected an id such as T1 and a tab")
    if lines:
        yield place, "\n".join(lines).rstrip("\n")


def _spaced_annotation(line: str) -> bool:
    """Whether a line without tabs is an annotation, and not the next line of a quoted text ("T4 libre normal")."""
    return any(pattern.fullmatch(line) for pattern in (_ENTITY, _ATTRIBUTE, _RELATION))


def _read_entities(
    text: str, lines: list[tuple[str, str]], real_name: Callable[[str], str], losses: Losses
) -> dict[str, Entity]:
    matches, quotations = [], []
    for place, line in lines:
        match = _ENTITY.fullmatch(line)
        if match is None:
            raise InputError(f"{place}: expected an entity as: T1<tab>Type start end<tab>text")
        pairs = batched(map(int, re.split("[ ;]", match[3])), 2, strict=True)
        matches.append(match)
        quotations.append(Quotation(tuple((start, end) for start, end in pairs), match[4] or ""))
    entities = {}
    for (place, _), match, quotation, found in zip(lines, matches, quotations, locate(text, quotations), strict=True):
        offsets = found or quotation.fragments
        if not all(start <= end <= len(text) for start, end in offsets):
            raise InputError(f"{place}: offsets {match[3]} do not lie within the text's {len(text)} characters")
        if match[1] in entities:
            raise InputError(f"{place}: the id {match[1]} is used twice")
        losses["entities whose quoted text is not the text at their offsets (offsets kept)"] += found is None
        start, end = min(start for start, _ in offsets), max(end for _, end in offsets)
        fragments = offsets if len(offsets) > 1 else ()
        entities[match[1]] = Entity(start, end, text[start:end], real_name(match[2]), fragments=fragments, id=match[1])
    return entities


def _lines_of(document: Document, losses: Losses) -> Iterator[str]:
    taken = {name for line in document.other_annotations for name in line.split()[:1]}
    entity_ids = _ids("T", [entity.id for entity in document.entities], taken)
    attribute_ids, note_ids = _fresh_ids("A", taken), _fresh_ids("#", taken)
    for name, entity in zip(entity_ids, document.entities, strict=True):
        fragments = cut_at_line_breaks(document.text, entity.pieces)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        quoted = " ".join(document.text[start:end] for start, end in fragments)
        yield f"{name}\t{brat_name(entity.subtype or entity.type)} {offsets}\t{quoted}"
        for start, end in line_break_gaps(document.text, entity.fragments):
            yield f"{next(note_ids)}\tDiscontinuous {name}\tLeaves out the line break at {start} {end}"
        for attribute in entity.attributes:
            key, _, value = attribute.partition("=")
            yield f"{next(attribute_ids)}\t{brat_name(key)} {name}" + (f" {brat_name(value)}" if value else "")
        for note in entity.notes:
            yield f"{next(note_ids)}\tAnnotatorNotes {name}\t{_one_line(note, losses)}"
    relation_ids = _ids("R", [relation.id for relation in document.relations], taken)
    for name, relation in zip(relation_ids, document.relations, strict=True):
        head, tail = entity_ids[relation.head], entity_ids[relation.tail]
        head_role, tail_role = map(brat_name, relation.roles)
        yield f"{name}\t{brat_name(relation.type)} {head_role}:{head} {tail_role}:{tail}\t"
    others = list(filter(_ANNOTATION.match, document.other_annotations))
    losses["other annotations that are not BRAT lines"] += len(document.other_annotations) - len(others)
    yield from (_one_line(line, losses) for line in others)


def _ids(prefix: str, given: list[str | None], taken: set[str]) -> list[str]:
    """The given ids where BRAT can use them, and new ones for the rest."""
    usable = {name for name in given if name and re.fullmatch(rf"{prefix}[a-zA-Z]*[0-9]\S*", name)}
    fresh = _fresh_ids(prefix, taken | usable)
    ids = []
    for name in given:
        ids.append(name if name is not None and name in usable else next(fresh))
        usable.discard(ids[-1])
    return ids


def _fresh_ids(prefix: str, taken: set[str]) -> Iterator[str]:
    return (name for number in count(1) if (name := f"{prefix}{number}") not in taken)


def _one_line(note: str, losses: Losses) -> str:
    line, breaks = LINE_BREAKS.subn(" ", note)
    losses["notes whose line breaks are written as spaces"] += bool(breaks)
    return line
