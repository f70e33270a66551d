"""The key-value memory over a dialog's identical tokens (CLINER, eq. 2-5)."""

import torch
from torch import Tensor, nn

from .length_groups import LengthGroups


class IdenticalTokenMemory(nn.Module):
    """Mix each token's state with an attention over the states of all its occurrences; `own_share` is λ."""

    def __init__(self, own_share: float) -> None:
        super().__init__()
        self.own_share = own_share

    def forward(self, states: Tensor, identities: Tensor) -> Tensor:
        """Map (tokens, dim) to (tokens, dim). `identities` (tokens,) are equal for one word of one dialog."""
        order = identities.argsort(stable=True)
        words = LengthGroups(identities.unique(return_counts=True)[1].tolist(), states.device, spread=2, shortest=1)
        ordered, recalled = states.index_select(0, order), []
        for group in words:
            occurrences = group.pad(ordered).transpose(0, 1)
            scores = occurrences @ occurrences.transpose(1, 2) / occurrences.shape[-1] ** 0.5
            weights = scores.masked_fill(~group.is_token.T[:, None], -torch.inf).softmax(-1)
            recalled.append((weights @ occurrences).transpose(0, 1))
        memory = words.join_tokens(recalled).index_select(0, order.argsort())
        return self.own_share * states + (1 - self.own_share) * memory
