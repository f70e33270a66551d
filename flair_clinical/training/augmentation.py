"""New texts and dialogs from annotated ones: with their labels, or for a teacher to label."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..records import Document, Entity, reading_order
from ..records.conversation import Conversation, Turn

_SPACE_DROP_RATE = 0.01
_TYPO_RATE = 0.03
_WORD_REPLACEMENT_RATE = 0.06
_TURN_REPLACEMENT_RATE = 0.15
_TURN_DROP_RATE = 0.1
_CLAUSE_REPLACEMENT_RATE = 0.15
_CLAUSE_END = re.compile(r"(?<=[,;.?!] )|(?<=[\uff0c\uff1b\u3002\uff1f\uff01])(?=.)")
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")


class _Stretch(NamedTuple):
    document: Document
    start: int
    end: int


def with_swapped_mentions(
    documents: Sequence[Document], copies: int = 1, seed: int = 1, share: float = 0.35
) -> Iterator[Document]:
    """Each document `copies` times, with a `share` of its outermost entities replaced by others of their types.

    What is nested in a mention goes with it. Attributes and relations depend on the context, and are left out.
    """
    rng, mentions = random.Random(seed), defaultdict(list)
    sources = [(document, _outermost(document)) for document in documents]
    for document, entities in sources:
        for entity in entities:
            mentions[entity.type].append(_Stretch(document, entity.start, entity.end))
    for document, entities in copies * sources:
        stretches, done = [], 0
        for entity in entities:
            if rng.random() < share and not _is_crossed(entity, document):
                stretches += [_Stretch(document, done, entity.start), rng.choice(mentions[entity.type])]
                done = entity.end
        yield _joined([*stretches, _Stretch(document, done, len(document.text))])


def varied_texts(documents: Sequence[Document], copies: int = 1, seed: int = 1) -> Iterator[str]:
    """Each text `copies` times, with swapped mentions, a few replaced words and typos. Unchanged copies are skipped."""
    rng = random.Random(seed)
    words = sorted({word.lower() for document in documents for word in _LONG_WORD.findall(document.text)})
    for document, swapped in zip(
        copies * [*documents], with_swapped_mentions(documents, copies, seed, 0.5), strict=True
    ):
        # A tagger varies letter case by itself (`recase`), and its embeddings do not see accents.
        text = _LONG_WORD.sub(lambda word: _varied(word[0], words, rng), swapped.text)
        if (text := re.sub(" ", lambda _: "" if rng.random() < _SPACE_DROP_RATE else " ", text)) != document.text:
            yield text


def varied_dialogs(conversations: Sequence[Conversation], copies: int = 1, seed: int = 1) -> Iterator[Conversation]:
    """Each dialog `copies` times without labels, about other items, with turns dropped and others mixed in."""
    rng, names, by_role = random.Random(seed), defaultdict(list), defaultdict(list)
    for turn in (turn for conversation in conversations for turn in conversation.turns):
        by_role[turn.role].append(turn)
        for entity in turn.entities:
            names[entity.type].append(entity.text)
    items = [item for item, texts in names.items() for _ in texts]
    clauses = {
        role: [part for turn in turns for part in _CLAUSE_END.split(turn.text)] for role, turns in by_role.items()
    }
    for conversation in copies * [*conversations]:
        turns = []
        # An item is swapped all through a dialog, so that a later answer still settles an earlier question.
        swaps = {found.type: rng.choice(items) for found in conversation.findings() if items and rng.random() < 0.5}
        for turn in conversation.turns:
            if rng.random() < _TURN_REPLACEMENT_RATE:
                turn = rng.choice(by_role[turn.role])
            text = turn.text
            for entity in reversed(_outermost(Document(text, turn.entities))):
                if entity.type in swaps:
                    text = text[: entity.start] + rng.choice(names[swaps[entity.type]]) + text[entity.end :]
            if rng.random() >= _TURN_DROP_RATE:
                parts = [
                    rng.choice(clauses[turn.role]) if rng.random() < _CLAUSE_REPLACEMENT_RATE else part
                    for part in _CLAUSE_END.split(text)
                ]
                turns.append(Turn(turn.speaker, "".join(parts)))
        yield Conversation(turns)


def _outermost(document: Document) -> list[Entity]:
    kept: list[Entity] = []
    for entity in sorted(document.entities, key=reading_order):
        if not entity.fragments and (not kept or kept[-1].end <= entity.start):
            kept.append(entity)
    return kept


def _is_crossed(entity: Entity, document: Document) -> bool:
    return any(entity.start <= other.start < entity.end < other.end for other in document.entities)


def _joined(stretches: Sequence[_Stretch]) -> Document:
    text, entities, tokens = "", [], []
    for document, start, end in stretches:
        shift = len(text) - start
        text += document.text[start:end]
        entities += [
            replace(entity.shifted(shift), attributes=(), status=None)
            for entity in document.entities
            if start <= entity.start and entity.end <= end
        ]
        tokens += [
            (max(left, start) + shift, min(right, end) + shift)
            for left, right in document.tokens or ()
            if max(left, start) < min(right, end)
        ]
    has_tokens = all(stretch.document.tokens for stretch in stretches)
    type_lists = [types for stretch in stretches if (types := stretch.document.annotated_types)]
    common_types = (
        tuple(name for name in type_lists[0] if all(name in types for types in type_lists)) if type_lists else None
    )
    return Document(
        text, entities, tokens=tokens if has_tokens else None, entities_only=True, annotated_types=common_types
    )


def _varied(word: str, others: Sequence[str], rng: random.Random) -> str:
    if others and rng.random() < _WORD_REPLACEMENT_RATE:
        other = rng.choice(others)
        return other.upper() if word.isupper() else other
    return mistyped(word, rng) if rng.random() < _TYPO_RATE else word


def mistyped(word: str, rng: random.Random) -> str:
    """With a letter dropped, doubled, or swapped with the next."""
    place = rng.randrange(1, len(word) - 1)
    letter, following = word[place], word[place + 1]
    return word[:place] + rng.choice([following, 2 * letter + following, following + letter]) + word[place + 2 :]
