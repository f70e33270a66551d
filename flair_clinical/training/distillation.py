"""Teach a small tagger the probabilities of a large one, or of several."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from flair.data import Sentence
from tqdm.auto import tqdm

from ..datasets import Coverage, DocumentCorpus, coverage_of, labelled_spans, make_sentence, text_and_tokens
from ..datasets.base import SplitCorpus
from ..models import Ensemble, MultiSingleEntityTagger, NestedTagger, Tagger
from ..models.base import POINTS_AT_ONCE
from ..models.nested.inference import TokenizedText
from ..runtime.collector import collector_paused
from ..runtime.errors import InputError, Losses
from ..tokenization import Tokenizer, TokenSpan, cut_windows, letters, one_layer_per_type
from .augmentation import varied_texts
from .history import History
from .run import train
from .settings import TrainingSettings

# Where annotators looked for a type, their labels have this share of the target, and the teacher has the rest.
GOLD_SHARE = 0.5
_LEAST_GUESS = 0.01


class _Example(NamedTuple):
    """A window to train on. `annotated` says which types and details were annotated in it.

    `gold` has the entities that the student can learn, and `labels` has all of them, with their details.
    """

    text: TokenizedText
    annotated: Coverage
    gold: Sequence[TokenSpan] = ()
    labels: Sequence[TokenSpan] = ()


def distill(
    teacher: Tagger,
    student: MultiSingleEntityTagger,
    corpus: DocumentCorpus,
    folder: str | Path,
    unlabelled: Iterable[str] = (),
    copies: int = 1,
    settings: TrainingSettings | None = None,
) -> list[History]:
    """As `train`, on the teacher's predictions for the train split, varied `copies` of it, and `unlabelled` texts.

    Subtypes, attributes and relations are learned from the corpus alone. An added line that any split also has, in
    any letter case and spacing, is left out.
    """
    ensemble = teacher if isinstance(teacher, Ensemble) else Ensemble([teacher])
    if not (isinstance(student, MultiSingleEntityTagger) and student.config.bioes):
        raise InputError("a student must be a MultiSingleEntityTagger with BIOES tags, which can hold rival readings")
    if missing := sorted(set(student.entity_types) - set(ensemble.entity_types)):
        raise InputError(f"no teacher has the student's types {', '.join(missing)}")
    if isinstance(unlabelled, str):
        raise TypeError("expected a list of unlabelled texts, got one string")
    settings = settings or TrainingSettings()
    dev = required_dev(corpus)
    splits: list[Any] = [corpus.train, corpus.test]
    labelled, test = (list(split or []) for split in splits)
    texts = chain(unlabelled, varied_texts(corpus.documents.get("train", []), copies, settings.seed))
    examples = [
        *(_labelled_example(sentence, student) for sentence in labelled),
        *_unlabelled_examples(texts, corpus.tokenizer, chain(labelled, dev, test)),
    ]
    sentences = []
    for chunk in batched(tqdm(examples, "teacher", leave=False, disable=None), POINTS_AT_ONCE):
        with collector_paused():
            guesses = ensemble.guesses([example.text for example in chunk])
            sentences += [
                _training_sentence(example, spans, student.label_type)
                for example, spans in zip(chunk, guesses, strict=True)
            ]
    return train(student, SplitCorpus({"train": sentences, "dev": dev}, corpus.name), folder, settings)


def required_dev(corpus: SplitCorpus[Any]) -> list[Any]:
    """Text that the teacher has read cannot stand in for a dev split."""
    dev: Any = corpus.dev
    if not dev:
        raise InputError(f"{corpus.name}: distillation needs a dev split")
    return list(dev)


def _labelled_example(sentence: Sentence, student: NestedTagger) -> _Example:
    gold = one_layer_per_type(student.gold_spans(sentence), Losses())
    labels = labelled_spans(sentence, student.label_type)
    return _Example(TokenizedText(*text_and_tokens(sentence)), coverage_of(sentence), gold, labels)


def _unlabelled_examples(texts: Iterable[str], tokenizer: Tokenizer, known: Iterable[Sentence]) -> Iterator[_Example]:
    seen = {letters(sentence.text) for sentence in known}
    for text in texts:
        tokens = tokenizer(text)
        for window in cut_windows(text, tokens):
            window_tokens = tokens[window.start : window.stop]
            if (key := letters(text[window_tokens[0][0] : window_tokens[-1][1]])) not in seen:
                seen.add(key)
                yield _Example(TokenizedText(text, window_tokens), Coverage(types=()))


def _training_sentence(example: _Example, guesses: Sequence[TokenSpan], label_type: str) -> Sentence:
    coverage = Coverage(example.annotated.questions, guesses=_targets(example, guesses))
    return make_sentence(example.text.text, example.text.tokens, example.labels, label_type, coverage)


def _targets(example: _Example, guesses: Sequence[TokenSpan]) -> list[TokenSpan]:
    is_annotated = example.annotated.has_type
    return [
        *(TokenSpan(*span.place, GOLD_SHARE) for span in example.gold if is_annotated(span.type)),
        *(
            TokenSpan(first, stop, name, score * (1 - GOLD_SHARE * is_annotated(name)))
            for first, stop, name, score, _ in _within_one_layer(guesses)
        ),
    ]


def _within_one_layer(guesses: Sequence[TokenSpan]) -> Iterator[TokenSpan]:
    """A teacher may nest a type in itself. A student's tags cannot, so at no token may its scores add up to over 1."""
    room: dict[str, list[float]] = {}
    tokens = max((span.stop for span in guesses), default=0)
    for span in sorted(guesses, key=attrgetter("score"), reverse=True):
        left, (first, stop) = room.setdefault(span.type, [1.0] * tokens), (span.first, span.stop)
        if (score := min(span.score, *left[first:stop])) >= _LEAST_GUESS:
            left[first:stop] = [share - score for share in left[first:stop]]
            yield TokenSpan(*span.place, score)
