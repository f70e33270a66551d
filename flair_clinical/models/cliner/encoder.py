"""The window encoder, which also encodes each label's text (CLINER, eq. 1)."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import cast

import torch
from flair.embeddings import TokenEmbeddings
from torch import Tensor, nn

from ...embeddings import EmbeddingStack, with_word_dropout
from ...layers import BiLSTM, DilatedConvolutions, IdenticalTokenMemory
from ...records.conversation import STATES
from ...runtime.devices import mixed_precision
from ...tokenization import Tokenizer
from .batch import DialogBatch, WordSequences
from .config import DialogConfig

# Token kinds: 0 and 1 are the words of others and of the doctor, and 2 and 3 the marks that start their turns.
# Each state has a separate kind, because an embedding may not know the English word for it.
_ITEM_WORD, _FIRST_STATE_WORD = 4, 5
_KIND_SIZE = 16


class WindowEncoder(nn.Module):
    def __init__(self, embeddings: Sequence[TokenEmbeddings], config: DialogConfig, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.word_dropout, self.within_windows = config.word_dropout, config.within_windows
        self.text_tokenizer = tokenizer
        self.embeddings = EmbeddingStack(embeddings)
        self.kinds = nn.Embedding(_FIRST_STATE_WORD + len(STATES), _KIND_SIZE)
        size = _KIND_SIZE + sum(part.embedding_length for part in embeddings)
        self.lstm = self.convolutions = None
        if config.encoder == "lstm":
            self.lstm = BiLSTM(size, config.hidden_size // 2, config.layers, config.dropout)
        else:
            self.projection = nn.Sequential(nn.Dropout(config.dropout), nn.Linear(size, config.hidden_size))
        if config.encoder == "convolutions":
            self.convolutions = DilatedConvolutions(config.hidden_size, config.layers)
        self.norm = nn.LayerNorm(config.hidden_size)
        # At full scale, a wide state's product with itself would drown all others in the memory's softmax.
        nn.init.constant_(self.norm.weight, min(1.0, (128 / config.hidden_size) ** 0.5))
        # Our head has a memory of its own, which it consults once the answers are read.
        has_memory = config.memory and not (config.head == "mentions" and config.within_windows)
        self.memory = IdenticalTokenMemory(config.own_share, not config.as_printed) if has_memory else None

    def forward(self, batch: DialogBatch) -> Tensor:
        """Return (all tokens, hidden)."""
        with mixed_precision(bfloat16=True) if batch.in_bfloat16 else nullcontext():
            states = self._encode(batch.sequences).float()
        return states if self.memory is None else self.memory(states, batch.identities())

    def labels(self, labels: Sequence[tuple[str, str]]) -> Tensor:
        """Return (labels, hidden): the mean state of each item's name followed by its state's."""
        words, kinds = [], []
        for item, state in labels:
            name = [item[start:end] for start, end in self.text_tokenizer(item)]
            words.append([*name, state])
            kinds += [*[_ITEM_WORD] * len(name), _FIRST_STATE_WORD + STATES.index(state)]
        sequences = WordSequences(words, torch.tensor(kinds), list(map(len, words)))
        states = self._encode(sequences)
        means = [
            (group.pad(states) * group.is_token[..., None]).sum(0) / group.lengths[:, None]
            for group in sequences.groups
        ]
        return sequences.groups.join_sequences(means)

    def _inputs(self, sequences: WordSequences) -> Tensor:
        parts = with_word_dropout(self.embeddings.flat(sequences.tokens), self.word_dropout * self.training)
        return torch.cat([*parts, self.kinds(sequences.kinds)], dim=-1)

    def _projected(self, sequences: WordSequences) -> Tensor:
        """In prediction each distinct word is projected once. Earlier designs keep the rounding that they had."""
        if self.training or self.embeddings.contextual_parts or not self.within_windows:
            return self.projection(self._inputs(sequences))
        tokens, layer = sequences.tokens, cast(nn.Linear, self.projection[-1])
        words = torch.cat(list(map(tokens.vocabulary.vectors, self.embeddings.parts)), dim=-1)
        by_word = nn.functional.linear(words, layer.weight[:, :-_KIND_SIZE], layer.bias)
        by_kind = nn.functional.linear(self.kinds.weight, layer.weight[:, -_KIND_SIZE:])
        return by_word.index_select(0, tokens.flat_places).add_(by_kind.index_select(0, sequences.kinds))

    def _encode(self, sequences: WordSequences) -> Tensor:
        if self.lstm is not None:
            states, groups = self._inputs(sequences), sequences.groups
            return self.norm(groups.join_tokens([self.lstm(group.pad(states), group.lengths) for group in groups]))
        states = self._projected(sequences)
        reach = sequences.word_list_ids if self.within_windows else sequences.sequence_ids
        return self.norm(states if self.convolutions is None else self.convolutions(states, reach))
