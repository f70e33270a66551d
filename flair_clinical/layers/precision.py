"""For the parts of layers that stay out of mixed precision."""

import torch
from torch import Tensor


def in_float32(tensor: Tensor) -> torch.autocast:
    return torch.autocast(tensor.device.type, enabled=False)
