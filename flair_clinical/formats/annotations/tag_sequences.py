"""Entities to IOB2 or BIOES tags and back, with any number of tags on a token."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...runtime.errors import Losses
from ...tokenization import TokenSpan

# The prefix of a label that came without one.
BARE = "="


class Tag(NamedTuple):
    """`slot` is the tag's column where columns mean something, and 0 where tags are merely listed."""

    prefix: str
    type: str
    slot: int = 0


def encode_layer(spans: Iterable[TokenSpan], length: int, bioes: bool) -> list[str]:
    """One tag per token, for spans that do not overlap."""
    tags = ["O"] * length
    for first, stop, entity_type, *_ in spans:
        prefixes = ["B", *"I" * (stop - first - 1)]
        if bioes:
            prefixes[-1] = "S" if stop - first == 1 else "E"
        name = "_".join(entity_type.replace("|", " ").split())
        tags[first:stop] = [f"{prefix}-{name}" for prefix in prefixes]
    return tags


def into_levels(spans: Iterable[TokenSpan]) -> list[list[TokenSpan]]:
    """Put each span, taken left to right and outer first, on the first level where it overlaps nothing."""
    levels: list[list[TokenSpan]] = []
    for span in spans:
        level = next((level for level in levels if level[-1].stop <= span.first), None)
        if level is None:
            levels.append([span])
        else:
            level.append(span)
    return levels


def decode(rows: Sequence[Sequence[Tag]], losses: Losses) -> list[TokenSpan]:
    """An I, E or bare tag continues the oldest entity of its type and slot that is open and not yet continued."""
    spans: list[TokenSpan] = []
    open_entities: list[tuple[Tag, int]] = []
    for index, row in enumerate(rows):
        if not row:
            open_entities.clear()
            continue
        still_open = []
        for tag in row:
            candidates = (
                (other, number) for other, number in open_entities if other.type == tag.type and other.slot == tag.slot
            )
            continued = next(candidates, None) if tag.prefix in ("I", "E", BARE) else None
            if continued is None:
                if tag.prefix in "IE":
                    losses["entities that start with an I or E tag (read as starting there)"] += 1
                number = len(spans)
                spans.append(TokenSpan(index, index + 1, tag.type))
            else:
                open_entities.remove(continued)
                _, number = continued
                spans[number] = TokenSpan(spans[number].first, index + 1, tag.type)
            if tag.prefix in ("B", "I", BARE):
                still_open.append((tag, number))
        open_entities = sorted(still_open, key=lambda entry: entry[1])
    return spans
