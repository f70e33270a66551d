"""A document as HTML. Flair's `render_ner_html` repeats nested text and does not escape labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from operator import itemgetter
from zlib import crc32

from ..records import Document, Entity, reading_order

# These classes keep a notebook from reading text between dollar signs as a formula.
NO_FORMULAS = "tex2jax_ignore mathjax_ignore"
ERROR_COLOUR = "#d81b1b"
_LABEL_STYLE = "font-size:0.65em;font-weight:bold;margin-left:0.4em;user-select:none;white-space:nowrap"
_DETAIL_STYLE = "font-style:normal;font-weight:normal;border:1px solid gray;border-radius:1em;padding:0 0.4em"
# Each box is this many pixels taller, above and below, than the tallest within it.
_PADDING_PER_LEVEL = 4
# Hues that can be told apart when pale. Red is kept for errors.
_HUES = (325, 28, 54, 95, 150, 185, 215, 255, 290)


@dataclass
class _Box:
    end: int
    index: int
    opened_at: int
    levels_within: int = 0


def hues_of(documents: Iterable[Document]) -> dict[str, int]:
    """Choose each type's hue from a hash of its name. If that hue is taken, use the next least used one."""
    hues: dict[str, int] = {}
    for name in sorted({entity.type for document in documents for entity in document.entities}):
        first = crc32(name.encode(errors="replace")) % len(_HUES)
        choices = _HUES[first:] + _HUES[:first]
        hues[name] = min(choices, key=list(hues.values()).count)
    return hues


def document_html(
    document: Document, errors: Mapping[int, str] | None = None, hues: Mapping[str, int] | None = None
) -> str:
    """The text once, with a box around each entity; an entity that crosses another is boxed in two parts.

    `errors` says what is wrong with the entities at these indices.
    """
    errors, hues = errors or {}, hues or hues_of([document])
    entities, labels = document.entities, _labels(document, errors)
    starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for index in sorted(range(len(entities)), key=lambda index: reading_order(entities[index])):
        for start, end in entities[index].pieces:
            if start < end:
                starting[start].append((end, index))
    edges = sorted(
        {0, len(document.text), *starting, *(end for fragments in starting.values() for end, _ in fragments)}
    )
    parts: list[str] = []
    boxes: list[_Box] = []
    crossing: list[tuple[int, int]] = []
    levels = 0
    for start, end in pairwise(edges):
        for box_end, index in sorted([*crossing, *starting[start]], key=itemgetter(0), reverse=True):
            boxes.append(_Box(box_end, index, len(parts)))
            # The opening tag is written last, when the box's height is known.
            parts.append("")
        levels = max(levels, len(boxes))
        parts.append(escape(document.text[start:end]))
        crossing = []
        while any(box.end == end for box in boxes):
            box = boxes.pop()
            entity = entities[box.index]
            parts[box.opened_at] = _opening_tag(entity, hues[entity.type], box.levels_within, box.index in errors)
            parts.append(f"{labels[box.index]}</span>" if box.end == end else "</span>")
            if boxes:
                boxes[-1].levels_within = max(boxes[-1].levels_within, box.levels_within + 1)
            if box.end != end:
                crossing.append((box.end, box.index))
    style = f"white-space:pre-wrap;overflow-wrap:anywhere;line-height:calc(1.5em + {2 * _PADDING_PER_LEVEL * levels}px)"
    return f'<div class="{NO_FORMULAS}" style="{style}">{"".join(parts)}</div>'


def _opening_tag(entity: Entity, hue: int, levels_within: int, is_wrong: bool) -> str:
    title = entity.type if entity.score is None else f"{entity.type} {entity.score:.2f}"
    border = f"2px dashed {ERROR_COLOUR}" if is_wrong else f"1px solid hsl({hue} 60% 45%)"
    # The background is opaque so that an inner box keeps its colour. The text must then be dark in any notebook theme.
    style = f"background:hsl({hue} 80% 87%);color:#111;border:{border};border-radius:4px"
    return f'<span style="{style};padding:{1 + _PADDING_PER_LEVEL * levels_within}px 3px" title="{escape(title)}">'


def _labels(document: Document, errors: Mapping[int, str]) -> list[str]:
    """The HTML label of each entity. A relation is shown in its head's label, with the number given to its tail."""
    tails = sorted({relation.tail for relation in document.relations}, key=lambda index: document.entities[index].start)
    numbers = {index: f"#{number}" for number, index in enumerate(tails, start=1)}
    details = [[*filter(None, (entity.code, entity.status)), *entity.attributes] for entity in document.entities]
    for relation in document.relations:
        details[relation.head].append(f"{relation.type} → {numbers[relation.tail]}")
    labels = []
    for index, entity in enumerate(document.entities):
        words = [escape(entity.subtype or entity.type), "(part)" if entity.fragments else "", numbers.get(index)]
        words += [f'<i style="{_DETAIL_STYLE}">{escape(detail)}</i>' for detail in details[index] if detail]
        if index in errors:
            words.append(f'<b style="color:{ERROR_COLOUR}">✗ {escape(errors[index])}</b>')
        labels.append(f'<small style="{_LABEL_STYLE}">{" ".join(filter(None, words))}</small>')
    return labels
