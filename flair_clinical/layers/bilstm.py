"""A bidirectional LSTM that padding cannot reach."""

import os
from collections.abc import Callable

import torch
from flair.nn import LockedDropout
from torch import Tensor, nn

# oneDNN keeps an LSTM kernel with its buffers for each of 1,024 shapes of batch: over wide embeddings, that is 10 GB.
# PyTorch has no call for this setting, which is read when the first kernel is made.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
_FEW_SEQUENCES = 8


class BiLSTM(nn.Module):
    """Each direction is an LSTM of its own, and the backward one reads every sequence reversed within its length.

    That gives what packed sequences give, but keeps PyTorch's fused CPU kernels, which packing rules out. With no
    `layers`, the inputs pass through.
    """

    def __init__(self, input_size: int, hidden_size: int, layers: int = 1, dropout: float = 0.0) -> None:
        super().__init__()
        *sizes, self.output_size = [input_size, *[2 * hidden_size] * layers]
        self.forwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.dropout = LockedDropout(dropout, batch_first=False)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Map (tokens, batch, input) and (batch,) to (tokens, batch, output_size); states at padding mean nothing."""
        tokens = len(inputs)
        # To compile a kernel for a new length takes as long as to read a few sequences.
        if len(lengths) <= _FEW_SEQUENCES and not self.training:
            inputs = nn.functional.pad(inputs, (0, 0, 0, 0, 0, -tokens % 8))
        mirror = mirror_of(len(inputs), lengths)
        states = inputs
        for forward, backward in zip(self.forwards, self.backwards, strict=True):
            states = self.dropout(states)
            states = torch.cat([forward(states)[0], mirror(backward(mirror(states))[0])], dim=-1)
        return self.dropout(states[:tokens])


def mirror_of(tokens: int, lengths: Tensor) -> Callable[[Tensor], Tensor]:
    """A function that reverses each sequence of (tokens, batch, ...) within its length."""
    steps = torch.arange(tokens, device=lengths.device)[:, None]
    mirrored_steps = torch.where(steps < lengths, lengths - 1 - steps, steps)
    rows = (mirrored_steps * len(lengths) + torch.arange(len(lengths), device=lengths.device)).flatten()
    return lambda padded: padded.flatten(0, 1).index_select(0, rows).view(padded.shape)
