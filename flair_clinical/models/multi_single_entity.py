"""Nested entities as one flat tagging problem for each type (Báez et al., section 3)."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import flair
import torch
from flair.data import Dictionary, Sentence
from flair.embeddings import TokenEmbeddings
from flair.training_utils import EmbeddingStorageMode, store_embeddings
from more_itertools import chunked
from torch import Tensor, nn
from tqdm.auto import tqdm

from ..datasets import labelled_spans, make_sentence, text_and_tokens
from ..embeddings import EmbeddingStack, Passage, TokenBatch, flattened
from ..embeddings.storage import embedding_params
from ..errors import InputError, Losses
from ..evaluation import Counts
from ..layers import batches_by_length
from ..records import Document, Entity, Offsets
from ..tokenization import Tokenizer, TokenSpan, cut_windows, one_layer_per_type, outer_first
from .base import ClinicalModel
from .branch import Branch
from .config import TaggerConfig, TaggerMode

# Enough texts to fill batches of like length, and few enough to keep their tokens in memory.
_TEXTS_AT_ONCE = 4096


class MultiSingleEntityTagger(ClinicalModel[Sentence]):
    """Finds entities that may overlap those of other types, but not those of their own.

    `entity_types` is a list or Flair's label dictionary. `tokenizer` cuts raw text, and is saved with the model.
    """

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
        trainable = EmbeddingStack([part for part in parts if not part.static_embeddings])
        frozen_size = sum(part.embedding_length for part in frozen)
        self.frozen_embeddings = EmbeddingStack(frozen)
        if self.config.mode == TaggerMode.SHARED:
            branches = [Branch(types, trainable, frozen_size, self.config)]
        else:
            branches = [Branch([name], copy(trainable), frozen_size, self.config) for name in types]
        self.branches: Any = nn.ModuleList(branches)
        self._known_types = set(types)
        self.to(flair.device).eval()

    @property
    def label_type(self) -> str:
        return self.config.label_type

    @property
    def entity_types(self) -> list[str]:
        return [name for branch in self.branches for name in branch.types]

    def tag(self, texts: str | Document | Iterable[str | Document]) -> list[Document]:
        """Return a new document for each text, in order. A given document keeps its id and its tokens."""
        documents = []
        given = [texts] if isinstance(texts, str | Document) else texts
        for chunk in chunked((_blank_document(text, index) for index, text in enumerate(given)), _TEXTS_AT_ONCE):
            inputs = [(document.text, self.text_tokenizer.tokens_of(document)) for document in chunk]
            for document, (text, tokens), spans in zip(chunk, inputs, self._find_spans(inputs), strict=True):
                for first, stop, name, score in spans:
                    start, end = tokens[first][0], tokens[stop - 1][1]
                    document.entities.append(Entity(start, end, text[start:end], name, score))
            documents += chunk
        return documents

    def make_sentence(self, text: str) -> Sentence:
        """A sentence with this model's tokens at their exact offsets, on which `predict` finds what `tag` does."""
        return make_sentence(text, self.text_tokenizer(text))

    def predict(
        self,
        sentences: Sentence | list[Sentence],
        mini_batch_size: int | None = None,
        return_probabilities_for_all_classes: bool = False,
        verbose: bool = False,
        label_name: str | None = None,
        return_loss: bool = False,
        embedding_storage_mode: EmbeddingStorageMode = "none",
    ) -> tuple[Tensor, int] | None:
        """Label spans of the sentences' own tokens, in place of any labels that they had under `label_name`."""
        sentences = self._data_points(sentences, Sentence, return_probabilities_for_all_classes)
        label_name = label_name or self.label_type
        loss = self._loss_in_parts(sentences, mini_batch_size or 32) if return_loss else None
        for chunk in chunked(tqdm(sentences, disable=not verbose), _TEXTS_AT_ONCE):
            for sentence, spans in zip(
                chunk, self.spans_of(chunk, mini_batch_size, embedding_storage_mode), strict=True
            ):
                if label_name in sentence.annotation_layers:
                    sentence.remove_labels(label_name)
                for span in spans:
                    sentence[span.first : span.stop].add_label(label_name, span.type, span.score)
        return loss

    def spans_of(
        self, sentences: Sequence[Sentence], most_passages: int | None = None, storage: EmbeddingStorageMode = "none"
    ) -> list[list[TokenSpan]]:
        """What `predict` would label, leaving the sentences' labels as they are."""
        return self._find_spans(
            [text_and_tokens(sentence) for sentence in sentences], sentences, most_passages, storage
        )

    def gold_spans(self, sentence: Sentence, label_type: str | None = None) -> list[TokenSpan]:
        parents = self.config.parent_types
        spans = labelled_spans(sentence, label_type or self.label_type)
        return [span._replace(type=parents[span.type]) if span.type in parents else span for span in spans]

    def forward_loss(self, data_points: list[Sentence]) -> tuple[Tensor, int]:
        """The negative log-likelihood of the gold entities, summed over types and sentences, and the token count."""
        sentences = [sentence for sentence in data_points if len(sentence)]
        if not sentences:
            return self._no_loss()
        gold = [self._learnable_spans(sentence) for sentence in sentences]
        batch = TokenBatch(
            [Passage(self._training_words(sentence), partial(_same, sentence)) for sentence in sentences]
        )
        frozen = self.frozen_embeddings(batch)
        losses = []
        for branch in self.branches:
            kinds = {name: kind for kind, name in enumerate(branch.types)}
            entities = [
                (row, kinds[span.type], span.first, span.stop)
                for row, spans in enumerate(gold)
                for span in spans
                if span.type in kinds
            ]
            losses.append(branch.crf.loss(branch(batch, frozen), batch.lengths, entities))
        return torch.stack(losses).sum(), sum(map(len, sentences))

    def training_view(self, point: Sentence) -> tuple[object, list[Any]]:
        types = self.entity_types
        return [token.text for token in point], [span for span in self.gold_spans(point) if span.type in types]

    def selection_counts(self, points: Sequence[Sentence]) -> Counts:
        counts = Counts()
        for sentence, spans in zip(points, self.spans_of(points, storage="cpu"), strict=True):
            gold = {span[:3] for span in self.training_view(sentence)[1]}
            counts += Counts(sum(span[:3] in gold for span in spans), len(spans), len(gold))
        return counts

    def parts_trained_apart(self) -> dict[str, "MultiSingleEntityTagger"]:
        if len(self.branches) == 1:
            return super().parts_trained_apart()
        taggers = {}
        for branch in self.branches:
            taggers[branch.types[0]] = tagger = copy(self)
            tagger._modules = {**self._modules, "branches": nn.ModuleList([branch])}
            tagger._unlearned = Losses()
        return taggers

    def _find_spans(
        self,
        inputs: Sequence[tuple[str, list[Offsets]]],
        sentences: Sequence[Sentence] = (),
        most_passages: int | None = None,
        storage: EmbeddingStorageMode = "none",
    ) -> list[list[TokenSpan]]:
        """The one path from texts and their tokens to entities. `sentences`, if given, are the same inputs."""
        passages, origins = [], []
        for number, (text, tokens) in enumerate(inputs):
            for window in cut_windows(text, tokens):
                own = tokens[window.start : window.stop]
                is_whole = bool(sentences) and len(own) == len(tokens)
                sentence = partial(_same, sentences[number]) if is_whole else partial(make_sentence, text, own)
                passages.append(Passage([text[start:end] for start, end in own], sentence))
                origins.append((number, window.start))
        found: list[list[TokenSpan]] = [[] for _ in inputs]
        with self._predicting():
            for indices in batches_by_length([len(passage.words) for passage in passages], most_passages):
                batch = TokenBatch([passages[index] for index in indices])
                frozen = self.frozen_embeddings(batch)
                for branch in self.branches:
                    entities, scores = branch.crf.decode(branch(batch, frozen), batch.lengths)
                    for (row, kind, first, stop), score in zip(entities.tolist(), scores.tolist(), strict=True):
                        number, shift = origins[indices[row]]
                        found[number].append(
                            TokenSpan(first + shift, stop + shift, branch.types[kind], round(score, 4))
                        )
                if self.frozen_embeddings.contextual_parts:
                    store_embeddings(batch.sentences, storage, dynamic_embeddings=[])
        return [
            sorted((span for span in spans if span.score >= self.config.threshold), key=outer_first) for spans in found
        ]

    def _label_as_learned(self, point: Sentence, gold_label_type: str, name: str) -> None:
        for span in self.gold_spans(point, gold_label_type):
            point[span.first : span.stop].add_label(name, span.type)

    def _learnable_spans(self, sentence: Sentence) -> list[TokenSpan]:
        losses = self._losses_now()
        spans, types = self.gold_spans(sentence), self.entity_types
        losses["entities left out because the model lacks their type"] += sum(
            span.type not in self._known_types for span in spans
        )
        if not spans and sentence.get_spans():
            losses[f"sentences whose spans are not labelled {self.label_type!r}, the model's label_type"] += 1
        return one_layer_per_type((span for span in spans if span.type in types), losses)

    def _training_words(self, sentence: Sentence) -> list[str]:
        words = [token.text for token in sentence]
        draw = torch.rand(()).item() if self.training else 1.0
        if draw >= self.config.recase:
            return words
        return list(map(str.upper if draw < self.config.recase / 2 else str.lower, words))

    def _get_state_dict(self) -> dict[str, Any]:
        parts = [*self.frozen_embeddings.parts, *self.branches[0].embeddings.parts]
        config = replace(
            self.config, mode=TaggerMode(self.config.mode).value, parent_types={**self.config.parent_types}
        )
        return {
            "config": vars(config),
            "entity_types": self.entity_types,
            "tokenizer": self.text_tokenizer.to_params(),
            "embeddings": [embedding_params(part) for part in parts],
            "state_dict": self.state_dict(),
        }

    @classmethod
    def _init_model_with_state_dict(cls, state: dict[str, Any], **kwargs: Any) -> "MultiSingleEntityTagger":
        config = TaggerConfig(**state["config"])
        return super()._init_model_with_state_dict(state, entity_types=state["entity_types"], config=config)


def _type_names(entity_types: Sequence[str] | Dictionary, config: TaggerConfig) -> list[str]:
    names = entity_types.get_items() if isinstance(entity_types, Dictionary) else entity_types
    if isinstance(names, str):
        raise TypeError(f"expected a list of entity types, got the string {names!r}")
    types = list(dict.fromkeys(config.parent_types.get(name, name) for name in names if name not in ("<unk>", "O")))
    if not types:
        raise InputError("a tagger needs at least one entity type")
    return types


def _blank_document(text: str | Document, index: int) -> Document:
    if isinstance(text, Document):
        return Document(text.text, id=text.id, tokens=text.tokens)
    if not isinstance(text, str):
        raise TypeError(f"tag takes strings or Documents, but item {index} is {type(text).__name__}")
    return Document(text)


def _same(sentence: Sentence) -> Sentence:
    return sentence
