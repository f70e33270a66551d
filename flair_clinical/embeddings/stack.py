"""Any Flair token embeddings, run over a batch to give one tensor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import flair
import torch
from flair.data import Sentence
from flair.embeddings import StackedEmbeddings, TokenEmbeddings, TransformerWordEmbeddings
from torch import Tensor, nn

from ..layers import batches_by_length
from ..layers.length_groups import BATCH_TOKENS
from .scaling import Rescaler, Standardizer
from .storage import embedding_from_params, embedding_params
from .token_batch import TokenBatch, WordSequence
from .transformer import is_plain_transformer, transformer_vectors, without_capitals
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
    A `copy.copy` has weights of its own, and shares tables of pretrained vectors. With `lower_capitals`, a transformer
    reads words in capitals in small letters, and with `scaled`, language models give vectors that suit an LSTM.
    """

    def __init__(self, parts: Sequence[TokenEmbeddings], lower_capitals: bool = False, scaled: bool = False) -> None:
        super().__init__()
        self.parts: Any = nn.ModuleList(parts)
        self.lower_capitals, self.scaled = lower_capitals, scaled
        self.scalers = nn.ModuleList(_scaler(part) if scaled else nn.Identity() for part in parts)
        self._key = uuid4().hex

    @property
    def contextual_parts(self) -> list[nn.Module]:
        return [part for part in self.parts if not isinstance(part, WordFormEmbeddings)]

    @property
    def batch_tokens(self) -> int:
        """How many tokens to read at once in prediction. Vectors of words alone take little memory."""
        return BATCH_TOKENS if self.contextual_parts else 4 * BATCH_TOKENS

    def __reduce__(self) -> tuple[Any, ...]:
        # Flair's transformer embeddings can be neither pickled nor deep-copied, but they can be rebuilt.
        params, options = list(map(embedding_params, self.parts)), (self.lower_capitals, self.scaled)
        return _rebuilt, (params, options, self.state_dict(), self._key, self.training)

    def train(self, mode: bool = True) -> EmbeddingStack:
        super().train(mode)
        for part in self.parts:
            part.train(mode and not part.static_embeddings)
        return self

    def forward(self, batch: TokenBatch) -> list[Tensor]:
        """Return (tokens, batch, embedding_length) for each part."""
        return self._vectors(batch, batch.places, lambda flat: nn.functional.embedding(batch.token_numbers, flat))

    def flat(self, batch: TokenBatch) -> list[Tensor]:
        """Return (all tokens, embedding_length) for each part."""
        return self._vectors(batch, batch.flat_places, lambda flat: flat)

    @contextmanager
    def measuring(self) -> Iterator[None]:
        """A context whose batches alone set the scale of frozen vectors, unless earlier training has set it."""
        was_training = self.training
        self.train()
        try:
            yield
        finally:
            self.train(was_training)
        for scaler in self.scalers:
            if isinstance(scaler, Standardizer):
                scaler.stop_measuring()

    def _vectors(self, batch: TokenBatch, places: Tensor, arrange: Callable[[Tensor], Tensor]) -> list[Tensor]:
        return [
            nn.functional.embedding(places, batch.vocabulary.vectors(part))
            if isinstance(part, WordFormEmbeddings)
            else arrange(scaler(torch.cat(self._in_context(part, batch.sequences, f"{self._key}-{number}")).float()))
            for number, (part, scaler) in enumerate(zip(self.parts, self.scalers, strict=True))
        ]

    def _in_context(self, part: TokenEmbeddings, sequences: Sequence[WordSequence], key: str) -> list[Tensor]:
        if not part.static_embeddings:
            return self._embed(part, sequences)
        sentences = [sequence.sentence for sequence in sequences]
        if missing := [sentence for sentence in sentences if not len(sentence.get_embedding([key]))]:
            # What is kept must be of the sentence as written, and not as one epoch recased it.
            as_written = [WordSequence.of(sentence, [token.text for token in sentence]) for sentence in missing]
            with torch.no_grad():
                for sentence, vectors in zip(missing, self._embed(part, as_written), strict=True):
                    sentence.set_embedding(key, vectors.flatten().clone())
        return [sentence.get_embedding([key]).view(len(sentence), -1) for sentence in sentences]

    def _embed(self, part: TokenEmbeddings, sequences: Sequence[WordSequence]) -> list[Tensor]:
        if not is_plain_transformer(part):
            return _embed_with_flair(part, [sequence.sentence for sequence in sequences])
        words = [without_capitals(item.words) if self.lower_capitals else item.words for item in sequences]
        return [
            _embed_with_flair(part, [Sentence(list(sequence))])[0] if vectors is None else vectors
            for sequence, vectors in zip(words, transformer_vectors(part, words), strict=True)
        ]


def with_word_dropout(parts: list[Tensor], rate: float) -> list[Tensor]:
    """Zero random tokens in each embedding independently, so that a model learns to do without any one of them."""
    return [part * (torch.rand_like(part[..., :1]) >= rate) for part in parts] if rate else parts


def _scaler(part: TokenEmbeddings) -> nn.Module:
    if isinstance(part, WordFormEmbeddings):
        return nn.Identity()
    return Standardizer(part.embedding_length) if part.static_embeddings else Rescaler()


def _rebuilt(
    params: list[dict[str, Any]], options: tuple[bool, bool], weights: dict[str, Tensor], key: str, training: bool
) -> EmbeddingStack:
    stack = EmbeddingStack(list(map(embedding_from_params, params)), *options).to(flair.device)
    stack.load_state_dict(weights)
    stack._key = key
    return stack.train(training)


def _embed_with_flair(part: TokenEmbeddings, sentences: list[Sentence]) -> list[Tensor]:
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
