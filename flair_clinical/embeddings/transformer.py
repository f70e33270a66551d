"""Flair's transformer embeddings, run on whole batches.

Flair's own `embed` pads every sentence to 512 pieces and loops over tokens, and its backward pass is quadratic in them.
"""

from collections.abc import Sequence
from typing import Any, TypeGuard

import flair
import numpy as np
import torch
from flair.embeddings import TokenEmbeddings, TransformerWordEmbeddings
from torch import Tensor

from ..layers import batches_by_length

_PIECES_AT_ONCE = 16_384
# On a processor padding costs time, and on a GPU each further call does.
_SPREAD = {"cpu": 1.3}


def without_capitals(words: Sequence[str]) -> list[str]:
    """Half of all referrals are typed in capitals, which a cased vocabulary cuts to pieces."""
    return [word.lower() if word.isupper() else word for word in words]


def is_plain_transformer(part: TokenEmbeddings) -> TypeGuard[TransformerWordEmbeddings]:
    """Whether `transformer_vectors` gives what the part's own `embed` would."""
    return (
        type(part) is TransformerWordEmbeddings
        and part.tokenizer.is_fast
        and part.subtoken_pooling in ("first", "mean")
        and not (part.context_length or part.use_lang_emb or part.feature_extractor or part.force_max_length)
    )


def transformer_vectors(part: TransformerWordEmbeddings, sequences: Sequence[Sequence[str]]) -> list[Tensor | None]:
    """Each sequence's (words, embedding_length), or None if it has more pieces than the model reads at once."""
    encodings = part.tokenizer(list(map(list, sequences)), is_split_into_words=True, verbose=False).encodings
    fitting = [index for index, encoding in enumerate(encodings) if len(encoding) <= part.tokenizer.model_max_length]
    vectors: list[Tensor | None] = [None] * len(sequences)
    spread = _SPREAD.get(torch.device(flair.device).type, torch.inf)
    for batch in batches_by_length([len(encodings[index]) for index in fitting], None, _PIECES_AT_ONCE, spread):
        indices = [fitting[place] for place in batch]
        lengths = [len(sequences[index]) for index in indices]
        with torch.set_grad_enabled(torch.is_grad_enabled() and part.training):
            pooled = _pooled(part, [encodings[index] for index in indices], lengths)
        for index, word_vectors in zip(indices, pooled.split(lengths), strict=True):
            vectors[index] = word_vectors
    return vectors


def _pooled(part: TransformerWordEmbeddings, encodings: Sequence[Any], lengths: Sequence[int]) -> Tensor:
    """Return (all words, embedding_length). A word that has no piece gets zeros."""
    shape = len(encodings), max(map(len, encodings))
    pieces, words = np.full(shape, part.tokenizer.pad_token_id or 0), np.full(shape, np.nan)
    for row, encoding in enumerate(encodings):
        pieces[row, : len(encoding)], words[row, : len(encoding)] = encoding.ids, encoding.word_ids
    is_piece = np.arange(shape[1]) < np.array(list(map(len, encodings)))[:, None]
    words = (words + (np.cumsum(lengths) - lengths)[:, None]).ravel()
    is_pooled = ~np.isnan(words)
    if part.subtoken_pooling == "first":
        is_pooled[1:] &= words[1:] != words[:-1]
    starts = np.searchsorted(words[is_pooled], np.arange(sum(lengths)))
    ids, mask, rows, offsets = (
        torch.from_numpy(array).to(flair.device) for array in (pieces, is_piece, np.flatnonzero(is_pooled), starts)
    )
    all_layers = part.model(ids, attention_mask=mask.long())[-1]
    layers = torch.stack([all_layers[index].flatten(0, 1) for index in part.layer_indexes], dim=1)
    states = layers.mean(1) if part.layer_mean else layers.flatten(1)
    return torch.nn.functional.embedding_bag(rows, states.float(), offsets, mode="mean")
