"""An order of training sentences in which each batch holds sentences of like length."""

from collections.abc import Iterator
from typing import Any

import torch
from flair.samplers import FlairSampler


class LengthSampler(FlairSampler):
    """Give it the trainer's `mini_batch_size`: Flair takes no batch sampler, so this one lays batches end to end."""

    def __init__(self, batch_size: int) -> None:
        self.batch_size = batch_size

    def set_dataset(self, data_source: Any) -> None:
        super().set_dataset(data_source)
        self._lengths = torch.tensor([len(data_source[index]) for index in range(len(data_source))])

    def __iter__(self) -> Iterator[int]:
        # The noise gives a sentence new neighbours in each epoch.
        noisy_lengths = self._lengths * (1 + 0.2 * torch.rand(len(self._lengths)))
        order = noisy_lengths.argsort(stable=True)
        full = len(order) // self.batch_size
        batches = order[: full * self.batch_size].view(full, self.batch_size)[torch.randperm(full)]
        return iter(batches.flatten().tolist() + order[full * self.batch_size :].tolist())
