"""Ranges of rows, without a loop over them."""

import torch
from torch import Tensor


def rows_in_ranges(starts: Tensor, stops: Tensor) -> tuple[Tensor, Tensor]:
    """Lay the ranges (ranges,) end to end, and return for each of their rows the range's number and the row."""
    lengths = (stops - starts).clamp(min=0)
    numbers = torch.repeat_interleave(lengths)
    return numbers, torch.arange(len(numbers), device=starts.device) + (stops - lengths.cumsum(0))[numbers]
