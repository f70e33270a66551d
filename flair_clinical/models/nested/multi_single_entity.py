"""Nested entities as one flat tagging problem for each type (Báez et al., section 3)."""

from copy import copy

from torch import nn

from ...embeddings import EmbeddingStack
from ...runtime.errors import InputError, Losses
from .branch import Branch, TypesBranch
from .config import TaggerMode
from .tagger import NestedTagger


class MultiSingleEntityTagger(NestedTagger):
    """Finds entities that may overlap those of other types, but not those of their own."""

    def _new_branches(self, types: list[str], trainable: EmbeddingStack, frozen_size: int) -> list[Branch]:
        if self.config.mode not in (TaggerMode.SHARED, TaggerMode.INDEPENDENT):
            owner = "LayeredTagger" if self.config.mode == TaggerMode.LAYERED else "SpanTagger"
            raise InputError(
                f"the {self.config.mode} mode is {owner}'s; this tagger's modes are shared and independent"
            )
        if self.config.mode == TaggerMode.SHARED:
            return [TypesBranch(types, types, trainable, frozen_size, self.config)]
        return [TypesBranch([name], types, copy(trainable), frozen_size, self.config) for name in types]

    def parts_trained_apart(self) -> dict[str, MultiSingleEntityTagger]:
        if len(self.branches) == 1:
            return super().parts_trained_apart()
        taggers = {}
        for branch in self.branches:
            taggers[branch.types[0]] = tagger = copy(self)
            tagger._modules = {**self._modules, "branches": nn.ModuleList([branch])}
            tagger._unlearned = Losses()
        return taggers
