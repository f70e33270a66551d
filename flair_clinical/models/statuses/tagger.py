"""A small BiLSTM that reads a whole referral, and gives the entities that another model found their statuses."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Self

import flair
import torch
from flair.data import Sentence
from flair.embeddings import TokenEmbeddings
from flair.training_utils import EmbeddingStorageMode
from torch import Tensor, nn

from ...datasets import labelled_spans, text_and_tokens
from ...embeddings import EmbeddingStack, TokenBatch, Vocabulary, WordSequence, with_word_dropout
from ...embeddings.storage import embedding_params
from ...evaluation import Counts
from ...layers import BiLSTM, SpanVectors, batches_by_length, integer_states
from ...records.statuses import Status
from ...runtime.devices import has_int8
from ...tokenization import STATUS, Detail, Tokenizer, TokenSpan, outer_first
from ..base import ClinicalModel
from .passages import KINDS, MARKS, Passage, passages, token_marks

# In a gold label, this stands between statuses of which any one is right.
EITHER = "|"
_STATUSES = [status.value for status in Status]
_OF_ALL = (Status.PATIENT, Status.PAST, Status.NEGATED, Status.RELATIVE)
_OF_PROBLEMS = (*_OF_ALL, Status.SUSPECTED, Status.VISIT)
_STATUSES_BY_KIND = (_OF_PROBLEMS, (*_OF_ALL, Status.ALLERGY), (*_OF_ALL, Status.PENDING, Status.VISIT), _OF_PROBLEMS)
_MARK_SIZE = 16


@dataclass(frozen=True)
class StatusConfig:
    hidden_size: int = 64
    layers: int = 1
    dropout: float = 0.15
    word_dropout: float = 0.1


class StatusTagger(ClinicalModel[Sentence]):
    """Labels the `ner` spans of a sentence under `status`. Over a transformer it is slow, and fit to teach."""

    data_point_type = Sentence
    loss_batch_size = 64
    usual_learning_rate = 8e-3
    is_possible: Tensor

    def __init__(
        self,
        embeddings: Sequence[TokenEmbeddings],
        config: StatusConfig | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        super().__init__(tokenizer)
        self.config = config = config or StatusConfig()
        self.embeddings = EmbeddingStack(embeddings, lower_capitals=True, scaled=True)
        self.marks = nn.Embedding(MARKS, _MARK_SIZE)
        input_size = _MARK_SIZE + sum(part.embedding_length for part in embeddings)
        self.encoder = BiLSTM(input_size, config.hidden_size, config.layers, config.dropout)
        self.spans = SpanVectors(2 * config.hidden_size, len(_STATUSES_BY_KIND), 2 * config.hidden_size)
        self.output = nn.Linear(2 * config.hidden_size, len(_STATUSES))
        is_possible = torch.tensor([[status in possible for status in Status] for possible in _STATUSES_BY_KIND])
        self.register_buffer("is_possible", is_possible, persistent=False)
        self.to(flair.device).eval()

    @property
    def label_type(self) -> str:
        return STATUS

    def to_flair_device(self) -> Self:
        """A tagger that holds this model does not move it along."""
        return self if self.output.weight.device == torch.device(flair.device) else self.to(flair.device)

    def statuses(
        self, parts: Sequence[Passage], vocabulary: Vocabulary | None = None, exact: bool = False
    ) -> list[Detail]:
        """The status of each span that is asked about, in order. Unless `exact`, the BiLSTM may run in integers."""
        answers: list[list[Detail]] = [[] for _ in parts]
        vocabulary = vocabulary or Vocabulary(part.words for part in parts)
        with self._predicting():
            for indices in batches_by_length([len(part.words) for part in parts], tokens=self.embeddings.batch_tokens):
                logits = self._logits([parts[index] for index in indices], vocabulary, not exact and has_int8())
                scores, choices = logits.softmax(1).cpu().max(1)
                owners = (index for index in indices for _ in parts[index].asked)
                for index, choice, score in zip(
                    owners, choices.tolist(), scores.double().round(decimals=4).tolist(), strict=True
                ):
                    answers[index].append(Detail(STATUS, _STATUSES[choice], score))
        return list(chain.from_iterable(answers))

    def forward_loss(self, data_points: list[Sentence]) -> tuple[Tensor, int]:
        """The negative log of the probability that each labelled span has one of its gold statuses, summed."""
        parts, gold = self._annotated(data_points)
        if not gold:
            return self._no_loss()
        logits = self._logits(parts, None, in_integers=False)
        is_right = torch.tensor([[name in names for name in _STATUSES] for names in gold], device=logits.device)
        return (logits.logsumexp(1) - logits.masked_fill(~is_right, -torch.inf).logsumexp(1)).sum(), len(gold)

    def training_view(self, point: Sentence) -> tuple[object, list[Any]]:
        return [token.text for token in point], [span for span in labelled_spans(point, "ner") if _gold(span)]

    def selection_counts(self, points: Sequence[Sentence]) -> Counts:
        """Of statuses other than `patient`."""
        parts, gold = self._annotated(points)
        found = [detail.value for detail in self.statuses(parts, exact=True)]
        wanted = [name if name in names else names[0] for name, names in zip(found, gold, strict=True)]
        return Counts.of(
            *({claim for claim in enumerate(names) if claim[1] != Status.PATIENT} for names in (wanted, found))
        )

    def divide_scores(self, temperature: float) -> None:
        for weight in self.output.parameters():
            weight.data /= temperature

    def _logits(self, parts: Sequence[Passage], vocabulary: Vocabulary | None, in_integers: bool) -> Tensor:
        """Return (asked spans, statuses)."""
        batch = TokenBatch(_sequences(parts), vocabulary)
        marks = torch.frombuffer(bytearray().join(part.marks for part in parts), dtype=torch.uint8).to(flair.device)
        if in_integers and not self.embeddings.contextual_parts:
            distinct, rows = batch.padded(batch.flat_places * MARKS + marks).unique(return_inverse=True)
            vectors = [batch.vocabulary.vectors(part)[distinct // MARKS] for part in self.embeddings.parts]
            states = integer_states(self.encoder, self._inputs(vectors, distinct % MARKS), rows, batch.lengths)
        else:
            states = self.encoder(self._inputs(self.embeddings(batch), batch.padded(marks.long())), batch.lengths)
        spans = torch.tensor(
            [(row, *span) for row, part in enumerate(parts) for span in part.asked], device=flair.device
        )
        _rows, kinds, _firsts, _stops = spans.unbind(1)
        return self.output(self.spans(states, spans)).float().masked_fill(~self.is_possible[kinds], -torch.inf)

    def _inputs(self, vectors: list[Tensor], marks: Tensor) -> Tensor:
        """Join the tokens' vectors, each (..., size), with those of their marks (...)."""
        return torch.cat([*with_word_dropout(vectors, self.config.word_dropout * self.training), self.marks(marks)], -1)

    def _annotated(self, sentences: Iterable[Sentence]) -> tuple[list[Passage], list[list[str]]]:
        """The passages that ask about spans with a gold status, and each such span's right statuses."""
        parts: list[Passage] = []
        gold: list[list[str]] = []
        for sentence in sentences:
            spans = sorted(labelled_spans(sentence, "ner"), key=outer_first)
            asked = list(filter(_gold, spans))
            self._losses_now()["statuses left out because their type cannot have them"] += sum(
                bool(span.detail(STATUS)) for span in spans
            ) - len(asked)
            parts += _passages_of(sentence, spans, asked)
            gold += map(_gold, asked)
        return parts, gold

    def _label(
        self, points: Sequence[Sentence], label_name: str, batch_size: int | None, storage: EmbeddingStorageMode
    ) -> None:
        parts: list[Passage] = []
        targets = []
        for sentence in points:
            sentence.remove_labels(label_name)
            spans = sorted((span for span in labelled_spans(sentence, "ner") if span.type in KINDS), key=outer_first)
            parts += _passages_of(sentence, spans, spans)
            targets += [(sentence[span.first : span.stop], span.type) for span in spans]
        for (span, name), status in zip(targets, self.statuses(parts), strict=True):
            span.add_label(label_name, status.value, status.score, of=name)

    def _label_as_learned(self, point: Sentence, gold_label_type: str, name: str) -> None:
        for label in point.get_labels(gold_label_type):
            label.data_point.add_label(name, label.value)

    def _get_state_dict(self) -> dict[str, Any]:
        return {
            "config": vars(self.config),
            "tokenizer": {"pipeline": self.text_tokenizer.pipeline, "rules": None},
            "embeddings": [embedding_params(part) for part in self.embeddings.parts],
            "state_dict": self.state_dict(),
        }

    @classmethod
    def _init_model_with_state_dict(cls, state: dict[str, Any], **kwargs: Any) -> Any:
        return super()._init_model_with_state_dict(state, config=StatusConfig(**state["config"]))


def can_have(entity_type: str, status: str) -> bool:
    return status in _STATUSES_BY_KIND[KINDS.get(entity_type, -1)]


def _gold(span: TokenSpan) -> list[str]:
    """Those of the span's gold statuses that its type can have."""
    label = span.detail(STATUS)
    return [name for name in label.value.split(EITHER) if can_have(span.type, name)] if label else []


def _passages_of(sentence: Sentence, spans: Sequence[TokenSpan], asked: Sequence[TokenSpan]) -> Iterable[Passage]:
    return passages([token.text for token in sentence], token_marks(*text_and_tokens(sentence), spans), asked)


def _sequences(parts: Iterable[Passage]) -> list[WordSequence]:
    return [WordSequence(part.words, partial(_sentence, part)) for part in parts]


def _sentence(part: Passage) -> Sentence:
    return Sentence(list(part.words))
