"""What the hardware behind `flair.device` can do."""

import flair
import torch


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16; where it is emulated, it is several times slower than float32."""
    if torch.device(flair.device).type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.device(flair.device).type == "cpu" and torch.cpu._is_avx512_bf16_supported()
