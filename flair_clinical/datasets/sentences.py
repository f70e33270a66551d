"""Between texts with offsets and Flair sentences."""

from collections.abc import Iterable, Sequence

from flair.data import Sentence, Span, Token

from ..records import Offsets
from ..tokenization import TokenSpan

_SOURCE = "source_text"


def make_sentence(
    text: str, tokens: Sequence[Offsets], spans: Iterable[TokenSpan] = (), label_type: str = "ner"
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
    for span in spans:
        sentence[span.first : span.stop].add_label(label_type, span.type, span.score)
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


def labelled_spans(sentence: Sentence, label_type: str) -> list[TokenSpan]:
    """The sentence's labels on spans and on single tokens."""
    spans = []
    for label in sentence.annotation_layers.get(label_type, []):
        part = label.data_point
        if isinstance(part, Span | Token) and label.value != "O":
            tokens = part.tokens if isinstance(part, Span) else [part]
            spans.append(TokenSpan(tokens[0].idx - 1, tokens[-1].idx, label.value))
    return spans
