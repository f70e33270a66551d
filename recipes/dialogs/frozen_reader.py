"""Train only what links windows, over a finished model's reading of each window. This takes seconds, not minutes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import batched

import torch

import flair_clinical as fc
from flair_clinical.models.cliner.batch import DialogBatch

_LEARNED = ("head.memory.", "head.window_attention.", "head.label_queries.", "head.state.")


def encoded(start: fc.ClinerDialogTagger, dialogs: Iterable[fc.Dialog]) -> dict:
    """Each dialog's tokens and their states, by its `id`."""
    found = {}
    for chunk in batched(dialogs, 16):
        batch = DialogBatch(list(map(start.gold_tokens, chunk)))
        with torch.no_grad():
            pairs = zip(batch.dialogs, start.encoder(batch).split(batch.sizes), strict=True)
        found.update(zip(map(id, chunk), pairs, strict=True))
    return found


def with_links(start: fc.ClinerDialogTagger, known: dict, changes: dict) -> fc.ClinerDialogTagger:
    """A copy without the parts that `changes` switch off. `known` is what `encoded` gives for the train split."""
    tagger = fc.ClinerDialogTagger(start.encoder.embeddings.parts, start.items, replace(start.config, **changes))
    tagger.load_state_dict(start.state_dict(), strict=False)
    for name, weight in tagger.named_parameters():
        weight.requires_grad_(name.startswith(_LEARNED))

    def forward_loss(dialogs: list[fc.Dialog]) -> tuple[torch.Tensor, int]:
        tokens, states = zip(*(known[id(dialog)] for dialog in dialogs), strict=True)
        return tagger.head.loss(DialogBatch(tokens), lambda _: torch.cat(states)), sum(map(len, states))

    tagger.forward_loss = forward_loss
    return tagger
