"""Bring a language model's vectors to the size that suits an LSTM. As they come, they saturate a third of its gates."""

import torch
from torch import Tensor, nn

_TOKENS_TO_MEASURE = 50_000


def spread_for(size: int) -> float:
    """The spread at which wide vectors together weigh as much as a table of word vectors."""
    return 0.5 * min(1.0, (128 / size) ** 0.5)


class Standardizer(nn.Module):
    """For frozen vectors: centres and scales each dimension, as measured on the first tokens of training."""

    count: Tensor
    mean: Tensor
    variance: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("count", torch.tensor(0))
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("variance", torch.ones(size))

    def forward(self, vectors: Tensor) -> Tensor:
        """Map (tokens, size) to (tokens, size)."""
        if self.training and self.count < _TOKENS_TO_MEASURE:
            self.count += len(vectors)
            share = len(vectors) / self.count
            variance, mean = torch.var_mean(vectors, dim=0, correction=0)
            self.variance.lerp_(variance + (1 - share) * (mean - self.mean).square(), share)
            self.mean.lerp_(mean, share)
        # A dimension that hardly varied in training must not be blown up.
        spreads = (self.variance + 0.01 * self.variance.mean() + 1e-8).sqrt()
        return (vectors - self.mean) * (spread_for(len(spreads)) / spreads)

    def stop_measuring(self) -> None:
        self.count.fill_(_TOKENS_TO_MEASURE)


class Rescaler(nn.Module):
    """For vectors that are being fine-tuned, which no measurement would keep up with: scales each on its own."""

    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.layer_norm(vectors, vectors.shape[1:]) * spread_for(vectors.shape[1])
