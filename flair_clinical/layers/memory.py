"""The key-value memory over a dialog's identical tokens (CLINER, eq. 2-5)."""

import torch
from torch import Tensor, nn

from .length_groups import LengthGroups
from .path_sums import IMPOSSIBLE


class IdenticalTokenMemory(nn.Module):
    """Mix each token's state with an attention over the states of its occurrences; `own_share` is λ.

    A state is more like itself than like any other, so it recalls mostly itself unless `others_only` is set.
    """

    def __init__(self, own_share: float, others_only: bool = False) -> None:
        super().__init__()
        self.own_share, self.others_only = own_share, others_only

    def forward(self, states: Tensor, identities: Tensor) -> Tensor:
        """Map (tokens, dim) to (tokens, dim). `identities` (tokens,) are equal for one word of one dialog."""
        order = identities.argsort(stable=True)
        words = LengthGroups(identities.unique(return_counts=True)[1].tolist(), states.device, spread=2, shortest=1)
        ordered, recalled = states.index_select(0, order), []
        for group in words:
            occurrences = group.pad(ordered).transpose(0, 1)
            scores = occurrences @ occurrences.transpose(1, 2) / occurrences.shape[-1] ** 0.5
            if self.others_only:
                # The score stays finite, so that a word that occurs once keeps its state.
                scores.diagonal(dim1=1, dim2=2).fill_(IMPOSSIBLE)
            weights = scores.masked_fill(~group.is_token.T[:, None], -torch.inf).softmax(-1)
            recalled.append((weights @ occurrences).transpose(0, 1))
        memory = words.join_tokens(recalled).index_select(0, order.argsort())
        return self.own_share * states + (1 - self.own_share) * memory
