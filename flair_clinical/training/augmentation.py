"""New texts from annotated ones, for a teacher to label."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..records import Document, Entity, reading_order

_SWAPPED_MENTIONS = 0.5
_GLUED_WORDS = 0.01
_MISTYPED_WORDS = 0.03
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")


def varied_texts(documents: Sequence[Document], copies: int = 1, seed: int = 1) -> Iterator[str]:
    """Each text `copies` times, with other mentions of the same types, and typed in a hurry. No copy is unchanged."""
    draw, mentions = random.Random(seed), defaultdict(list)
    sources = [(document, _outermost(document)) for document in documents]
    for _, entities in sources:
        for entity in entities:
            mentions[entity.type].append(entity.text)
    for document, entities in copies * sources:
        text = document.text
        for entity in reversed(entities):
            if draw.random() < _SWAPPED_MENTIONS:
                text = text[: entity.start] + draw.choice(mentions[entity.type]) + text[entity.end :]
        if (text := _hurried(text, draw)) != document.text:
            yield text


def _outermost(document: Document) -> list[Entity]:
    kept: list[Entity] = []
    for entity in sorted(document.entities, key=reading_order):
        if not entity.fragments and (not kept or kept[-1].end <= entity.start):
            kept.append(entity)
    return kept


def _hurried(text: str, draw: random.Random) -> str:
    # A tagger varies letter case by itself (`recase`), and its embeddings do not see accents.
    text = _LONG_WORD.sub(lambda word: _mistyped(word[0], draw) if draw.random() < _MISTYPED_WORDS else word[0], text)
    return re.sub(" ", lambda _: "" if draw.random() < _GLUED_WORDS else " ", text)


def _mistyped(word: str, draw: random.Random) -> str:
    """With a letter dropped, doubled, or swapped with the next."""
    place = draw.randrange(1, len(word) - 1)
    letter, following = word[place], word[place + 1]
    return word[:place] + draw.choice([following, 2 * letter + following, following + letter]) + word[place + 2 :]
