"""A document as HTML. Flair's `render_ner_html` repeats nested text and does not escape labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from html import escape
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple
from zlib import crc32

from ..records import Document, Entity, reading_order

# These classes keep a notebook from reading text between dollar signs as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
ERROR_COLOUR = "#d81b1b"
_LABEL_STYLE = (
    "font-size:0.65em;font-weight:bold;margin-left:0.4em;user-select:none;display:inline-block;white-space:normal"
)
_DETAIL_STYLE = "font-style:normal;font-weight:normal;background:#fffb;border-radius:1em;padding:0 0.4em"
# A box moves to the next line whole. One that is longer than a line wraps within itself.
_BOX_STYLE = "display:inline-block;box-sizing:border-box;max-width:100%;margin:1px 0;padding:1px 4px;border-radius:4px"
# They differ in lightness as well as in hue, and dark text reads on each. Red is kept for errors.
_COLOURS = ("#8fc1f7", "#4fcfc4", "#9fe09a", "#fff38c", "#c3a3f0", "#ffcfe3", "#e4e6e9", "#ffc27d", "#c9ab85")


class _Box(NamedTuple):
    end: int
    entity: int


def colours_of(documents: Iterable[Document]) -> dict[str, str]:
    """Choose each type's colour from a hash of its name. If that colour is taken, use the next least used one."""
    colours: dict[str, str] = {}
    for name in sorted({entity.type for document in documents for entity in document.entities}):
        first = crc32(name.encode(errors="replace")) % len(_COLOURS)
        choices = _COLOURS[first:] + _COLOURS[:first]
        colours[name] = min(choices, key=list(colours.values()).count)
    return colours


def legend_html(colours: Mapping[str, str]) -> str:
    keys = (
        f'<span style="{_BOX_STYLE};background:{colour};color:#111">{escape(name)}</span>'
        for name, colour in colours.items()
    )
    return f'<p aria-label="Legend" style="font-size:0.85em">{" ".join(keys)}</p>'


def document_html(
    document: Document, errors: Mapping[int, str] | None = None, colours: Mapping[str, str] | None = None
) -> str:
    """The text once, with a box around each entity; an entity that crosses another is boxed in two parts.

    `errors` says what is wrong with the entities at these indices.
    """
    errors, colours = errors or {}, colours or colours_of([document])
    entities, labels = document.entities, _labels(document, errors)
    starting: dict[int, list[_Box]] = defaultdict(list)
    for index in sorted(range(len(entities)), key=lambda index: reading_order(entities[index])):
        for start, end in entities[index].pieces:
            if start < end:
                starting[start].append(_Box(end, index))
    edges = sorted(
        {0, len(document.text), *starting, *(end for fragments in starting.values() for end, _ in fragments)}
    )
    parts: list[str] = []
    boxes: list[_Box] = []
    crossing: list[_Box] = []
    for start, end in pairwise(edges):
        for box in sorted([*crossing, *starting[start]], key=attrgetter("end"), reverse=True):
            boxes.append(box)
            entity = entities[box.entity]
            parts.append(_opening_tag(entity, colours[entity.type], box.entity in errors))
        parts.append(escape(document.text[start:end]))
        crossing = []
        while any(box.end == end for box in boxes):
            box = boxes.pop()
            parts.append(f"{labels[box.entity]}</span>" if box.end == end else "</span>")
            if box.end != end:
                crossing.append(box)
    style = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.5"
    return f'<div class="{NO_FORMULAS}" style="{style}">{"".join(parts)}</div>'


def _opening_tag(entity: Entity, colour: str, is_wrong: bool) -> str:
    title = entity.type if entity.score is None else f"{entity.type} {entity.score:.2f}"
    border = f"2px dashed {ERROR_COLOUR}" if is_wrong else "1px solid #0005"
    # The background is opaque so that an inner box keeps its colour. The text must then be dark in any notebook theme.
    return f'<span style="{_BOX_STYLE};background:{colour};color:#111;border:{border}" title="{escape(title)}">'


def _labels(document: Document, errors: Mapping[int, str]) -> list[str]:
    """The HTML label of each entity. A relation is shown in its head's label, with the number given to its tail."""
    tails = sorted({relation.tail for relation in document.relations}, key=lambda index: document.entities[index].start)
    numbers = {index: f"#{number}" for number, index in enumerate(tails, start=1)}
    details = [
        [entity.code, entity.status, *(name for name in entity.attributes if name.lower() != entity.status)]
        for entity in document.entities
    ]
    for relation in document.relations:
        details[relation.head].append(f"{relation.type} → {numbers[relation.tail]}")
    labels = []
    for index, entity in enumerate(document.entities):
        words = [escape(entity.subtype or entity.type), "(part)" if entity.fragments else "", numbers.get(index)]
        words += [f'<i style="{_DETAIL_STYLE}">{escape(detail)}</i>' for detail in details[index] if detail]
        if index in errors:
            words.append(
                f'<b style="{_DETAIL_STYLE};background:#fff;color:{ERROR_COLOUR}">✗ {escape(errors[index])}</b>'
            )
        labels.append(f'<small style="{_LABEL_STYLE}">{" ".join(filter(None, words))}</small>')
    return labels
