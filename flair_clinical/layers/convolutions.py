"""Dilated convolutions over sequences that lie end to end, which need no padding."""

import torch
from torch import Tensor, nn

_TOKENS_IN_CACHE = 1024


class DilatedConvolutions(nn.Module):
    """Residual layers that each read a token and two neighbours, twice as far away as in the layer before."""

    def __init__(self, size: int, layers: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(layers))
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(layers))

    def forward(self, states: Tensor, owners: Tensor) -> Tensor:
        """Map (tokens, size) to (tokens, size). Only neighbours with the same number in `owners` (tokens,) count."""
        places = torch.arange(len(states), device=states.device)[:, None]
        for depth, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=True)):
            wanted = places + places.new_tensor([-1, 0, 1]) * 2**depth
            rows = wanted.clamp(0, len(states) - 1)
            rows = rows.masked_fill((rows != wanted) | (owners[rows] != owners[:, None]), len(states))
            with_zeros = nn.functional.pad(norm(states), (0, 0, 0, 1))
            # In training, each block would cost a gradient of the whole.
            blocks = [rows] if torch.is_grad_enabled() else rows.split(_TOKENS_IN_CACHE)
            changes = [layer(with_zeros.index_select(0, own.flatten()).view(len(own), -1)).relu() for own in blocks]
            states = states + torch.cat(changes)
        return states
