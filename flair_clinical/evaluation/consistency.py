"""Annotations worth a second look: strings that are labelled in several ways, and labels that a model disputes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from ..records import Document, Offsets
from ..runtime.errors import InputError
from ..tokenization import unaccented
from .error_analysis import analyze_errors, errors_frame
from .pairing import name_of
from .places import in_context, places_of, shared_length
from .tables import NONE, frame
from .words import plain_tokens

if TYPE_CHECKING:
    from polars import DataFrame

MIN_SCORE = 0.9
_Words = tuple[str, ...]


class _Occurrence(NamedTuple):
    name: str
    document: Document
    span: Offsets
    types: frozenset[str]


def inconsistent_labels(documents: Iterable[Document]) -> DataFrame:
    """Each place where a string lacks its usual labels, the clearest exceptions first.

    Case, accents and spacing do not count. All the types on one span are one way to label it, and so is having none.
    """
    rows = []
    for occurrences in _occurrences(list(documents)).values():
        ((labelled, _),) = Counter(item.types for item in occurrences if item.types).most_common(1)
        comparable = [item for item in occurrences if not _is_lack_explained(item, labelled)]
        label_counts = Counter(item.types for item in comparable)
        usual = max(label_counts, key=lambda types: (label_counts[types], len(types), sorted(types)))
        # Adding 1 to the total ranks a majority of many cases above a majority of few, which may be chance.
        # A string that is usually no entity is often another word spelled alike, and so counts half.
        score = label_counts[usual] / (label_counts.total() + 1) / (1 if usual else 2)
        for name, document, (start, end), types in comparable:
            if types != usual:
                text, context = " ".join(document.text[start:end].split()), in_context(document.text, start, end)
                counts = (_label(types), label_counts[types], _label(usual), label_counts[usual])
                rows.append((name, start, end, text, *counts, score, context))
    label_columns = {"labelled": str, "times": int, "usually": str, "usual_times": int}
    found = frame(rows, document=str, start=int, end=int, text=str, **label_columns, score=float, context=str)
    return found.sort("score", descending=True, maintain_order=True)


def disputed_entities(
    gold: Iterable[Document], predicted: Iterable[Document], min_score: float = MIN_SCORE
) -> DataFrame:
    """The errors in which the predicted entity scores at least `min_score`, highest score first."""
    guesses = list(predicted)
    scores = [entity.score for document in guesses for entity in document.entities]
    if scores and all(score is None for score in scores):
        raise InputError("the predictions have no scores; of the file formats, only JSON Lines keeps them")
    errors = analyze_errors(gold, guesses).errors
    sure = errors_frame(error for error in errors if error.predicted and (error.predicted.score or 0) >= min_score)
    return sure.sort("score", descending=True, maintain_order=True)


def _occurrences(documents: list[Document]) -> dict[_Words, list[_Occurrence]]:
    """Every occurrence of each string that is somewhere a continuous entity."""
    found: dict[_Words, list[_Occurrence]] = defaultdict(list)
    labelled: list[dict[Offsets, set[str]]] = [defaultdict(set) for _ in documents]
    for number, (document, spans) in enumerate(zip(documents, labelled, strict=True), start=1):
        for place in places_of(document):
            if len(place.fragments) == 1:
                spans[place.fragments[0]].add(place.type)
        for span, types in spans.items():
            text = document.text[slice(*span)]
            if words := _words(text, plain_tokens(text)):
                found[words].append(_Occurrence(name_of(document, number), document, span, frozenset(types)))
    beginnings = {words[:size] for words in found for size in range(1, len(words) + 1)}
    for number, (document, spans) in enumerate(zip(documents, labelled, strict=True), start=1):
        for words, span in _runs(document.text, beginnings):
            if words in found and span not in spans:
                found[words].append(_Occurrence(name_of(document, number), document, span, frozenset()))
    return found


def _runs(text: str, beginnings: Collection[_Words]) -> Iterator[tuple[_Words, Offsets]]:
    tokens = plain_tokens(text)
    words = _words(text, tokens)
    for first in range(len(words)):
        for last in range(first, len(words)):
            if words[first : last + 1] not in beginnings:
                break
            yield words[first : last + 1], (tokens[first][0], tokens[last][1])


def _words(text: str, tokens: Iterable[Offsets]) -> _Words:
    return tuple(unaccented(text[start:end]).casefold() for start, end in tokens)


def _is_lack_explained(occurrence: _Occurrence, labelled: frozenset[str]) -> bool:
    """Whether every type that the occurrence lacks is on an overlapping entity, or is not annotated in its document."""
    if not occurrence.types < labelled:
        return False
    document, lacking = occurrence.document, labelled - occurrence.types
    around = {e.type for e in document.entities if e.type in lacking and shared_length(e.pieces, (occurrence.span,))}
    return lacking.intersection(document.annotated_types or lacking) <= around


def _label(types: Iterable[str]) -> str:
    return " + ".join(sorted(types)) or NONE
