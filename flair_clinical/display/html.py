"""A document as HTML. Flair's `render_ner_html` repeats nested text and does not escape labels."""

from collections import defaultdict
from html import escape
from itertools import pairwise
from zlib import crc32

from ..records import Document, Entity, reading_order

# These classes keep a notebook from reading text between dollar signs as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


def document_html(document: Document) -> str:
    """The text once, with a box around each entity; an entity that crosses another is boxed in two parts."""
    starting: dict[int, list[tuple[int, Entity]]] = defaultdict(list)
    for entity in sorted(document.entities, key=reading_order):
        for start, end in entity.pieces:
            if start < end:
                starting[start].append((end, entity))
    edges = sorted({0, len(document.text), *starting, *(end for pieces in starting.values() for end, _ in pieces)})
    parts: list[str] = []
    boxes: list[tuple[int, Entity]] = []
    crossing: list[tuple[int, Entity]] = []
    for start, end in pairwise(edges):
        opening = sorted([*crossing, *starting[start]], key=lambda box: -box[0])
        boxes += opening
        parts += [_opening_tag(entity) for _, entity in opening]
        parts.append(escape(document.text[start:end]))
        crossing = []
        while any(box_end == end for box_end, _ in boxes):
            box_end, entity = boxes.pop()
            parts.append(f"{_label(entity)}</span>" if box_end == end else "</span>")
            if box_end != end:
                crossing.append((box_end, entity))
    opening_tag = f'<div class="{NO_FORMULAS}" style="white-space:pre-wrap;line-height:2.4">'
    return f"{opening_tag}{''.join(parts)}</div>"


def _opening_tag(entity: Entity) -> str:
    hue = crc32(entity.type.encode(errors="replace")) % 360
    title = "" if entity.score is None else f' title="{entity.score:.2f}"'
    style = f"background:hsl({hue} 70% 50% / 18%);border:1px solid hsl({hue} 60% 50%);border-radius:4px;padding:2px 3px"
    return f'<span style="{style}"{title}>'


def _label(entity: Entity) -> str:
    label = escape(" ".join([entity.subtype or entity.type, *entity.attributes]))
    return f'<small style="font-size:0.65em;font-weight:bold;margin-left:0.4em;user-select:none">{label}</small>'
