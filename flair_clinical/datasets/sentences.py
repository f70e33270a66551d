"""Between texts with offsets and Flair sentences."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from flair.data import Relation, Sentence, Span, Token

from ..records import Document, Entity, Offsets
from ..tokenization import CODE, LAYERS, STATUS, Detail, TokenSpan

_SOURCE = "source_text"
_FIXED = "tokens_are_fixed"
_COVERAGE = "annotation_coverage"


class Coverage(NamedTuple):
    """What annotators looked for, so that no label means "no": `Detail.question`s, and `types`, or None for all.

    A sentence that a teacher read is learned from its `guesses`: spans whose scores are their probabilities.
    """

    questions: Collection[tuple[str, str]] = ()
    types: Collection[str] | None = None
    guesses: Sequence[TokenSpan] | None = None

    def has_type(self, name: str) -> bool:
        return self.types is None or name in self.types


def make_sentence(
    text: str,
    tokens: Sequence[Offsets],
    spans: Iterable[TokenSpan] = (),
    label_type: str = "ner",
    coverage: Coverage | None = None,
) -> Sentence:
    """A sentence whose tokens keep their places in `text`; `Sentence(text)` drops characters and shifts them."""
    next_starts = [start for start, _ in tokens[1:]] + [end for _, end in tokens[-1:]]
    flair_tokens = [
        Token(text[start:end], whitespace_after=next_start - end, start_position=start)
        for (start, end), next_start in zip(tokens, next_starts, strict=True)
    ]
    # A blank, because Flair logs a warning for every empty sentence.
    sentence = Sentence(flair_tokens or " ")
    sentence.add_metadata(_SOURCE, text)
    if coverage:
        sentence.add_metadata(_COVERAGE, coverage)
    add_spans(sentence, spans, label_type)
    return sentence


def text_and_tokens(sentence: Sentence) -> tuple[str, list[Offsets]]:
    """The text that `make_sentence` was given, line breaks included, or else one rebuilt from the tokens."""
    if sentence.has_metadata(_SOURCE):
        return sentence.get_metadata(_SOURCE), [(token.start_position, token.end_position) for token in sentence]
    tokens, offset = [], 0
    for token in sentence:
        tokens.append((offset, offset + len(token.text)))
        offset += len(token.text) + token.whitespace_after
    return "".join(token.text + " " * token.whitespace_after for token in sentence), tokens


def fix_tokens(sentence: Sentence) -> None:
    """Have `predict` read the sentence's own tokens, even if it has no label."""
    sentence.add_metadata(_FIXED, True)


def has_fixed_tokens(sentence: Sentence) -> bool:
    """Whether the tokens are ours already, or labels rest on them."""
    if sentence.has_metadata(_SOURCE) or sentence.has_metadata(_FIXED):
        return True
    return any(label.data_point is not sentence for labels in sentence.annotation_layers.values() for label in labels)


def coverage_of(sentence: Sentence) -> Coverage:
    return sentence.get_metadata(_COVERAGE) if sentence.has_metadata(_COVERAGE) else Coverage()


def remove_spans(sentence: Sentence, label_type: str, layers: Iterable[str]) -> None:
    """Remove the labels under `label_type`, and those in these `layers` of its details."""
    if label_type in sentence.annotation_layers:
        sentence.remove_labels(label_type)
    for layer in layers:
        if (name := _layer_name(layer, label_type)) in sentence.annotation_layers:
            # Programs have labels of their own under such common names, and those say nothing of a type.
            labels = sentence.annotation_layers[name] if layer in (STATUS, CODE) else []
            foreign = [label for label in labels if "of" not in label.metadata]
            sentence.remove_labels(name)
            for label in foreign:
                part = label.data_point
                part = sentence[slice(*_range(part))] if isinstance(part, Span) else part
                part.add_label(name, label.value, label.score, **label.metadata)


def add_spans(sentence: Sentence, spans: Iterable[TokenSpan], label_type: str) -> None:
    """Several entities may share a Flair span. The likeliest comes first, and so is its `tag`.

    A detail's label says which types it is `of` and leads `to`.
    """
    for span in sorted(spans, key=lambda span: (span.first, -span.stop, -span.score)):
        part = sentence[span.first : span.stop]
        part.add_label(label_type, span.type, span.score)
        for layer, value, score, tail in span.details:
            if tail:
                link = Relation(part, sentence[tail[0] : tail[1]])
                link.add_label(_layer_name(layer, label_type), value, score, of=span.type, to=tail[2])
            else:
                part.add_label(_layer_name(layer, label_type), value, score, of=span.type)


def labelled_spans(sentence: Sentence, label_type: str) -> list[TokenSpan]:
    """The sentence's labels on spans and on single tokens, with the details that `add_spans` gives them."""
    details = defaultdict(list)
    for layer in LAYERS:
        for label in sentence.annotation_layers.get(_layer_name(layer, label_type), []):
            part, types = label.data_point, label.metadata
            if "of" in types and isinstance(part, Relation):
                tail = (*_range(part.second), types["to"])
                details[(*_range(part.first), types["of"])].append(Detail(layer, label.value, tail=tail))
            elif "of" in types:
                details[(*_range(part), types["of"])].append(Detail(layer, label.value))
    spans = []
    for label in sentence.annotation_layers.get(label_type, []):
        if isinstance(label.data_point, Span | Token) and label.value != "O":
            place = (*_range(label.data_point), label.value)
            spans.append(TokenSpan(*place, details=tuple(details.get(place, ()))))
    return spans


def document_of(sentence: Sentence, label_type: str) -> Document:
    """The sentence's text and tokens, with its spans as entities."""
    text, tokens = text_and_tokens(sentence)
    places = (
        (tokens[span.first][0], tokens[span.stop - 1][1], span.type) for span in labelled_spans(sentence, label_type)
    )
    entities = [Entity(start, end, text[start:end], name) for start, end, name in places]
    return Document(text, entities, tokens=tokens, entities_only=True)


def _layer_name(layer: str, label_type: str) -> str:
    """Predictions under another name, as Flair's trainer asks for, must not replace the gold details."""
    return layer if label_type == "ner" else f"{label_type}-{layer}"


def _range(part: Any) -> tuple[int, int]:
    tokens = part.tokens if isinstance(part, Span) else [part]
    return tokens[0].idx - 1, tokens[-1].idx
