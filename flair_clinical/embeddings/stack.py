"""Any Flair token embeddings, run over a batch to give one tensor."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any
from uuid import uuid4

import flair
import torch
from flair.data import Sentence
from flair.embeddings import StackedEmbeddings, TokenEmbeddings, TransformerWordEmbeddings
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..layers import batches_by_length
from .storage import embedding_from_params, embedding_params
from .token_batch import TokenBatch
from .word_form import WordFormEmbeddings

_SENTENCES_TUNED_AT_ONCE = 12


def flattened(embeddings: TokenEmbeddings | Iterable[TokenEmbeddings]) -> list[TokenEmbeddings]:
    if isinstance(embeddings, StackedEmbeddings):
        return flattened(embeddings.embeddings)
    if isinstance(embeddings, flair.embeddings.Embeddings):
        if embeddings.embedding_type != "word-level":
            raise TypeError(f"expected token embeddings, but {type(embeddings).__name__} embeds whole sentences")
        return [embeddings]
    if isinstance(embeddings, str) or not isinstance(embeddings, Iterable):
        raise TypeError(f"expected Flair token embeddings or a list of them, got {type(embeddings).__name__}")
    if not (parts := [part for item in embeddings for part in flattened(item)]):
        raise TypeError("expected at least one embedding, got an empty list")
    return parts


class EmbeddingStack(nn.Module):
    """Runs word-form embeddings once for each distinct word, and all others on Flair sentences.

    Flair keeps vectors on tokens by name alone, where they may be stale or another model's, so none are read from
    there. A static embedding's vectors stay on the sentence, under a key of this stack's own, until Flair clears them.
    A `copy.copy` has weights of its own, and shares tables of pretrained vectors.
    """

    def __init__(self, parts: Sequence[TokenEmbeddings]) -> None:
        super().__init__()
        self.parts: Any = nn.ModuleList(parts)
        self._key = uuid4().hex

    @property
    def contextual_parts(self) -> list[nn.Module]:
        return [part for part in self.parts if not isinstance(part, WordFormEmbeddings)]

    def __reduce__(self) -> tuple[Any, ...]:
        # Flair's transformer embeddings can be neither pickled nor deep-copied, but they can be rebuilt.
        return _rebuilt, (list(map(embedding_params, self.parts)), self.state_dict(), self._key, self.training)

    def train(self, mode: bool = True) -> EmbeddingStack:
        super().train(mode)
        for part in self.parts:
            part.train(mode and not part.static_embeddings)
        return self

    def forward(self, batch: TokenBatch) -> list[Tensor]:
        """Return (tokens, batch, embedding_length) for each part."""
        return self._vectors(batch, batch.places, pad_sequence)

    def flat(self, batch: TokenBatch) -> list[Tensor]:
        """Return (all tokens, embedding_length) for each part."""
        return self._vectors(batch, batch.flat_places, torch.cat)

    def _vectors(self, batch: TokenBatch, places: Tensor, join: Callable[[list[Tensor]], Tensor]) -> list[Tensor]:
        return [
            nn.functional.embedding(places, batch.vocabulary.vectors(part))
            if isinstance(part, WordFormEmbeddings)
            else join(self._in_context(part, batch.sentences, f"{self._key}-{number}"))
            for number, part in enumerate(self.parts)
        ]

    def _in_context(self, part: TokenEmbeddings, sentences: list[Sentence], key: str) -> list[Tensor]:
        if not part.static_embeddings:
            return _embed(part, sentences)
        if missing := [sentence for sentence in sentences if not len(sentence.get_embedding([key]))]:
            with torch.no_grad():
                for sentence, vectors in zip(missing, _embed(part, missing), strict=True):
                    sentence.set_embedding(key, vectors.flatten())
        return [sentence.get_embedding([key]).view(len(sentence), -1).float() for sentence in sentences]


def with_word_dropout(parts: list[Tensor], rate: float) -> list[Tensor]:
    """Zero random tokens in each embedding independently, so that a model learns to do without any one of them."""
    return [part * (torch.rand_like(part[..., :1]) >= rate) for part in parts] if rate else parts


def _rebuilt(params: list[dict[str, Any]], weights: dict[str, Tensor], key: str, training: bool) -> EmbeddingStack:
    stack = EmbeddingStack(list(map(embedding_from_params, params)))
    stack.load_state_dict(weights)
    stack._key = key
    return stack.train(training)


def _embed(part: TokenEmbeddings, sentences: list[Sentence]) -> list[Tensor]:
    names = part.get_names()
    for sentence in sentences:
        sentence.clear_embeddings(names)
    # The backward pass through Flair's transformers is quadratic in the sentences of a call.
    max_sentences = _SENTENCES_TUNED_AT_ONCE if torch.is_grad_enabled() else None
    for indices in batches_by_length([_length(part, sentence) for sentence in sentences], max_sentences, spread=1.3):
        part.embed([sentences[index] for index in indices])
    vectors = [torch.stack([token.get_embedding(names) for token in sentence]) for sentence in sentences]
    for sentence in sentences:
        sentence.clear_embeddings(names)
    return vectors


def _length(part: TokenEmbeddings, sentence: Sentence) -> int:
    """The length to batch by. For a transformer that is in sub-tokens, which text in capitals triples."""
    if isinstance(part, TransformerWordEmbeddings):
        return len(part.tokenizer.tokenize(sentence.to_tokenized_string(), verbose=False))
    return len(sentence)
