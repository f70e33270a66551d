"""Dilated convolutions over sequences that lie end to end, which need no padding."""

import torch
from torch import Tensor, nn

# A block of this many tokens fits in the CPU's cache.
_TOKENS_PER_BLOCK = 1024


class DilatedConvolutions(nn.Module):
    """Residual layers that each read a token and two neighbours, twice as far away as in the layer before."""

    def __init__(self, size: int, layers: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(size) for _ in range(layers))
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in range(layers))

    def forward(self, states: Tensor, sequence_ids: Tensor) -> Tensor:
        """Map (tokens, size) to (tokens, size). A token reads only neighbours with its `sequence_ids` (tokens,)."""
        positions = torch.arange(len(states), device=states.device)[:, None]
        states = states.clone()
        for depth, (norm, layer) in enumerate(zip(self.norms, self.layers, strict=True)):
            neighbours = positions + positions.new_tensor([-1, 0, 1]) * 2**depth
            rows = neighbours.clamp(0, len(states) - 1)
            rows = rows.masked_fill((rows != neighbours) | (sequence_ids[rows] != sequence_ids[:, None]), len(states))
            with_zeros = nn.functional.pad(norm(states), (0, 0, 0, 1))
            if torch.is_grad_enabled():
                # One block, because the backward pass of each would allocate a gradient for all tokens.
                states = states + _changes(layer, with_zeros, rows)
                continue
            for block, neighbours in zip(states.split(_TOKENS_PER_BLOCK), rows.split(_TOKENS_PER_BLOCK), strict=True):
                block += _changes(layer, with_zeros, neighbours)
        return states


def _changes(layer: nn.Module, states: Tensor, rows: Tensor) -> Tensor:
    return layer(states.index_select(0, rows.flatten()).view(len(rows), -1)).relu_()
