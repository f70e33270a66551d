"""What the taggers of nested entities have in common: all but the kind of their branches."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from itertools import batched
from random import Random
from typing import Any, Self

import flair
import torch
from flair.data import Dictionary, Label, Sentence
from flair.embeddings import StackedEmbeddings, TokenEmbeddings
from flair.training_utils import EmbeddingStorageMode, store_embeddings
from torch import Tensor, nn

from ...coding.coder import Coder
from ...datasets import (
    Coverage,
    add_spans,
    coverage_of,
    fit_to_sentence,
    fix_tokens,
    has_fixed_tokens,
    labelled_spans,
    make_sentence,
    remove_spans,
    text_and_tokens,
)
from ...embeddings import EmbeddingStack, TokenBatch, WordSequence, flattened
from ...embeddings.storage import embedding_params
from ...evaluation import Counts
from ...layers import batches_by_length
from ...records import Document
from ...records.scheme import Scheme
from ...records.statuses import TYPES_WITH_STATUS
from ...runtime.devices import threads_for
from ...runtime.errors import InputError, log
from ...tokenization import (
    CODE,
    SCHEME_LAYERS,
    STATUS,
    SUBTYPE,
    Tokenizer,
    TokenSpan,
    covering_span,
    relations_among,
)
from ..base import POINTS_AT_ONCE, ClinicalModel
from ..statuses.tagger import StatusTagger
from .answers import Answers, TaggedTexts, shipped_coder, shipped_status_tagger
from .branch import Branch, Targets
from .config import TaggerConfig, TaggerMode
from .documents import Texts, tagged_documents
from .inference import Network, TokenizedText, decode_entities, guess_spans, with_words


class NestedTagger(ClinicalModel[Sentence]):
    """Frozen embeddings under one or more branches. `NestedTagger.load` opens a file of any kind.

    `entity_types` is a list or Flair's label dictionary. `tokenizer` cuts raw text, and is saved with the model.
    """

    data_point_type = Sentence
    loss_batch_size = 32

    def __init__(
        self,
        embeddings: TokenEmbeddings | Sequence[TokenEmbeddings],
        entity_types: Sequence[str] | Dictionary,
        config: TaggerConfig | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        super().__init__(tokenizer)
        self.config = config or TaggerConfig()
        types, parts = _type_names(entity_types, self.config), flattened(embeddings)
        frozen = [part for part in parts if part.static_embeddings]
        options = self.config.normalize, self.config.normalize and self.config.layers > 0
        trainable = EmbeddingStack([part for part in parts if not part.static_embeddings], *options)
        frozen_size = sum(part.embedding_length for part in frozen)
        self.frozen_embeddings = EmbeddingStack(frozen, *options)
        self.branches: Any = nn.ModuleList(self._new_branches(types, trainable, frozen_size))
        self._known_types = set(types)
        # In a dictionary, so that PyTorch does not take the status model for a layer of this one.
        self._answering: dict[str, Any] = {}
        self.to(flair.device).eval()

    @abstractmethod
    def _new_branches(self, types: list[str], trainable: EmbeddingStack, frozen_size: int) -> list[Branch]: ...

    @property
    def label_type(self) -> str:
        return self.config.label_type

    @property
    def tag_type(self) -> str:
        return self.label_type

    @property
    def label_dictionary(self) -> Dictionary:
        """The entity types, as `corpus.make_label_dictionary` gives them."""
        types = Dictionary(add_unk=False)
        for name in self.entity_types:
            types.add_item(name)
        types.span_labels = True
        return types

    @property
    def embeddings(self) -> TokenEmbeddings:
        """The model's own embeddings, frozen ones first. In independent mode, those of the first type."""
        return StackedEmbeddings(self.embedding_parts, overwrite_names=False)

    @property
    def embedding_parts(self) -> list[TokenEmbeddings]:
        return [*self.frozen_embeddings.parts, *self.branches[0].embeddings.parts]

    @property
    def entity_types(self) -> list[str]:
        return [name for branch in self.branches for name in branch.types]

    @property
    def is_spanish(self) -> bool:
        return self.config.spanish and self.text_tokenizer.pipeline.split("_")[0] == "es"

    @property
    def answers(self) -> Answers:
        """What gives the statuses and the codes. The shipped ones read only Spanish."""
        status_tagger, coder = self._answering.get("status_tagger"), self._answering.get("coder")
        if self.is_spanish and not self._known_types.isdisjoint(TYPES_WITH_STATUS):
            status_tagger = status_tagger or (shipped_status_tagger() if self.config.statuses else None)
            coder = coder or (shipped_coder() if self.config.codes else None)
        return Answers(self.config, status_tagger, coder)

    def with_coder(self, coder: Coder | None) -> Self:
        """A tagger with this one's very weights, that takes its codes from `coder`. No model file holds a coder."""
        return self._answering_with(coder=coder)

    def with_statuses(self, status_tagger: StatusTagger | None) -> Self:
        """A tagger with this one's very weights, that takes its statuses from `status_tagger`, and saves it along."""
        return self._answering_with(status_tagger=status_tagger)

    @property
    def own_status_tagger(self) -> StatusTagger | None:
        return self._answering.get("status_tagger")

    def _answering_with(self, **parts: Any) -> Self:
        tagger = copy(self)
        tagger._answering = self._answering | parts
        return tagger

    def tag(self, texts: Texts) -> list[Document]:
        """Return a new document for each text, in order. A given document keeps its id and its tokens."""
        return tagged_documents(texts, self.text_tokenizer, self.find_spans)

    def describe(self, documents: Iterable[Document]) -> list[Document]:
        """Return the documents with their own entities, and with the model's details of them."""
        described = []
        for chunk in batched((item.fold_types(self.config.parent_types) for item in documents), POINTS_AT_ONCE):
            texts, gold_spans = [], []
            for document in chunk:
                tokens = self.text_tokenizer.tokens_of(document)
                gold_spans.append([covering_span(entity, tokens) for entity in document.entities])
                given = [span for span in dict.fromkeys(gold_spans[-1]) if span and span.type in self._known_types]
                texts.append(TokenizedText(document.text, tokens, given=given))
            for document, gold, spans in zip(chunk, gold_spans, self.find_spans(texts), strict=True):
                by_place = {span.place: span for span in spans}
                found = [by_place.get(span.place, span) if span else None for span in gold]
                entities = [
                    replace(entity, **span.entity_fields()) if span else replace(entity, subtype=None, attributes=())
                    for entity, span in zip(document.entities, found, strict=True)
                ]
                relations = relations_among(found)
                described.append(replace(document, entities=entities, relations=relations, entities_only=False))
        return described

    def make_sentence(self, text: str) -> Sentence:
        """A sentence with this model's tokens at their exact offsets, on which `predict` finds what `tag` does."""
        return make_sentence(text, self.text_tokenizer(text))

    def divide_scores(self, temperature: float) -> None:
        for branch in self.branches:
            branch.divide_scores(temperature)

    def _label(
        self, points: Sequence[Sentence], label_name: str, batch_size: int | None, storage: EmbeddingStorageMode
    ) -> None:
        """Details go under "subtype", "status" and so on; for a name other than "ner", under `NAME-subtype`."""
        has_answers = (self.config.statuses or self.config.codes) and not self._known_types.isdisjoint(
            TYPES_WITH_STATUS
        )
        layers = [*(SCHEME_LAYERS if self.config.scheme else ()), *((STATUS, CODE) if has_answers else ())]
        for sentence in points:
            remove_spans(sentence, label_name, layers)
        texts = list(map(self._tokenized, points))
        for sentence, text, spans in zip(points, texts, self.find_spans(texts, batch_size, storage), strict=True):
            fitted = spans if text.sentence is sentence else fit_to_sentence(sentence, spans, text.tokens)
            add_spans(sentence, fitted, label_name)

    def _tokenized(self, sentence: Sentence) -> TokenizedText:
        """Flair's tokenizer leaves glued words whole, which the model did not learn on."""
        text, given_tokens = text_and_tokens(sentence)
        tokens = given_tokens if has_fixed_tokens(sentence) else self.text_tokenizer(text)
        return TokenizedText(text, tokens, sentence if tokens == given_tokens else None)

    def guesses(self, texts: Sequence[TokenizedText], threshold: float) -> list[list[TokenSpan]]:
        """Every entity that is at least this likely, rival readings included: what an ensemble or a student needs."""
        with self._predicting():
            return guess_spans(self._network(), texts, threshold)

    def gold_spans(self, sentence: Sentence, label_type: str | None = None) -> list[TokenSpan]:
        return [
            span.folded(self.config.parent_types) for span in labelled_spans(sentence, label_type or self.label_type)
        ]

    def forward_loss(self, data_points: list[Sentence]) -> tuple[Tensor, int]:
        """The negative log-likelihood of the gold entities and their details, summed, and the token count."""
        sentences = [sentence for sentence in data_points if len(sentence)]
        if not sentences:
            return self._no_loss()
        gold = list(map(self._known_spans, sentences))
        batch = TokenBatch([WordSequence.of(sentence, self._training_words(sentence)) for sentence in sentences])
        frozen = self.frozen_embeddings(batch)
        coverages, losses = list(map(coverage_of, sentences)), []
        for branch in self.branches:
            states = branch(batch, frozen)
            losses.append(branch.entity_loss(states, batch.lengths, Targets(gold, coverages, self._losses_now())))
            if branch.details:
                losses.append(branch.details.loss(states, gold, [coverage.questions for coverage in coverages]))
        return torch.stack(losses).sum(), sum(map(len, sentences))

    def training_view(self, point: Sentence) -> tuple[object, list[Any]]:
        types = self.entity_types
        spans = [*self.gold_spans(point), *(coverage_of(point).guesses or ())]
        return [token.text for token in point], [span for span in spans if span.type in types]

    def keep_frozen_vectors(self, points: Sequence[Sentence]) -> None:
        # In full batches this is faster than during the first epoch, and workers need not each do it.
        batches = list(batches_by_length(list(map(len, points)))) if self.frozen_embeddings.contextual_parts else []
        # The first batches set the scale of the vectors, so they must not be the shortest.
        Random(1).shuffle(batches)
        with self.frozen_embeddings.measuring():
            for sentences in ([points[index] for index in indices] for indices in batches):
                self.frozen_embeddings.flat(
                    TokenBatch([WordSequence.of(item, [t.text for t in item]) for item in sentences])
                )
                store_embeddings(sentences, "cpu", dynamic_embeddings=[])

    def selection_counts(self, points: Sequence[Sentence]) -> Counts:
        """Entities, and with them the attributes and relations of sentences that were annotated for those."""
        counts = Counts()
        texts = [TokenizedText(*text_and_tokens(sentence), sentence) for sentence in points]
        for sentence, spans in zip(points, self.find_entities(texts, storage="cpu").spans, strict=True):
            coverage = coverage_of(sentence)
            counts += Counts.of(_claims(self.training_view(sentence)[1], coverage), _claims(spans, coverage))
        return counts

    def find_spans(
        self, texts: Sequence[TokenizedText], batch_size: int | None = None, storage: EmbeddingStorageMode = "none"
    ) -> list[list[TokenSpan]]:
        """The one path behind `tag`, `describe` and `predict`: the entities, and then their statuses and codes."""
        with self.threads_for(texts):
            tagged = self.find_entities(texts, batch_size, storage)
            self.answers.add_to(tagged)
        return tagged.spans

    def find_entities(
        self, texts: Sequence[TokenizedText], batch_size: int | None = None, storage: EmbeddingStorageMode = "none"
    ) -> TaggedTexts:
        read = with_words(texts)
        with self._predicting():
            return TaggedTexts(**vars(read), spans=decode_entities(self._network(storage), read, batch_size))

    def threads_for(self, texts: Sequence[TokenizedText]) -> AbstractContextManager[Any]:
        return threads_for(sum(len(text.tokens) for text in texts), self.reads_words_alone)

    @property
    def reads_words_alone(self) -> bool:
        return self._network().reads_words_alone

    def _network(self, storage: EmbeddingStorageMode = "none") -> Network:
        return Network(self.frozen_embeddings, self.branches, self.config, storage)

    def _label_as_learned(self, point: Sentence, gold_label_type: str, name: str) -> None:
        fix_tokens(point)
        for span in self.gold_spans(point, gold_label_type):
            point[span.first : span.stop].add_label(name, span.type)

    def _scored_labels(self, points: Sequence[Sentence], gold_label_type: str) -> Callable[[Sentence, Label], bool]:
        """A corpus that never has a type was not annotated for it, unless it says so."""
        labelled = {label.value for point in points for label in point.get_labels(gold_label_type)}
        labelled |= {name for point in points for name in coverage_of(point).types or ()}
        if lacking := [name for name in self.entity_types if name not in labelled]:
            log.warning("Not scored, because the gold labels have none: %s.", ", ".join(lacking))
        return lambda point, label: label.value in labelled and coverage_of(point).has_type(label.value)

    def _known_spans(self, sentence: Sentence) -> list[TokenSpan]:
        losses, spans = self._losses_now(), self.gold_spans(sentence)
        known = [span for span in spans if span.type in self._known_types]
        losses["entities left out because the model lacks their type"] += len(spans) - len(known)
        if not spans and sentence.get_spans():
            losses[f"sentences whose spans are not labelled {self.label_type!r}, the model's label_type"] += 1
        return known

    def _training_words(self, sentence: Sentence) -> list[str]:
        words = [token.text for token in sentence]
        draw = torch.rand(()).item() if self.training else 1.0
        if draw >= self.config.recase:
            return words
        return list(map(str.upper if draw < self.config.recase / 2 else str.lower, words))

    def _get_state_dict(self) -> dict[str, Any]:
        config = replace(
            self.config,
            mode=TaggerMode(self.config.mode).value,
            parent_types={**self.config.parent_types},
            status_attributes={**self.config.status_attributes},
        )
        return {
            "config": {**vars(config), "scheme": config.scheme.to_params()},
            "entity_types": self.entity_types,
            "tokenizer": self.text_tokenizer.to_params(),
            "embeddings": [embedding_params(part) for part in self.embedding_parts],
            "state_dict": self.state_dict(),
            "statuses": self.own_status_tagger and self.own_status_tagger._get_state_dict(),
        }

    @classmethod
    def _init_model_with_state_dict(cls, state: dict[str, Any], **kwargs: Any) -> Any:
        # Before format version 3, no model predicted in integers or normalised its vectors.
        stored = {"int8": False, "normalize": False, **cls._stored_config(state)}
        config = TaggerConfig(**{**stored, "scheme": Scheme.from_params(stored["scheme"])})
        tagger = super()._init_model_with_state_dict(state, entity_types=state["entity_types"], config=config)
        statuses = state.get("statuses")
        return tagger.with_statuses(StatusTagger._init_model_with_state_dict(statuses)) if statuses else tagger


def _type_names(entity_types: Sequence[str] | Dictionary, config: TaggerConfig) -> list[str]:
    names = entity_types.get_items() if isinstance(entity_types, Dictionary) else entity_types
    if isinstance(names, str):
        raise TypeError(f"expected a list of entity types, got the string {names!r}")
    types = list(dict.fromkeys(config.parent_types.get(name, name) for name in names if name not in ("<unk>", "O")))
    if not types:
        raise InputError("a tagger needs at least one entity type")
    return types


def _claims(spans: Iterable[TokenSpan], coverage: Coverage) -> set[object]:
    claims: set[object] = set()
    for span in spans:
        if coverage.has_type(span.type):
            asked = (d for d in span.details if d.layer != SUBTYPE and d.question in coverage.questions)
            claims |= {span.place, *((span.place, detail.value, detail.tail) for detail in asked)}
    return claims
