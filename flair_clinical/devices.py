"""What the hardware behind `flair.device` can do."""

from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from typing import Any

import flair
import torch
from threadpoolctl import ThreadpoolController


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16; where it is emulated, it is several times slower than float32."""
    if _kind() == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # The second is false where oneDNN has been told to keep to older instructions.
    return _kind() == "cpu" and torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def mixed_precision(bfloat16: bool) -> torch.autocast:
    """A context in which matrix products are in bfloat16, if that is wanted and the hardware has it."""
    return torch.autocast(_kind(), torch.bfloat16, enabled=bfloat16 and has_bfloat16())


def one_thread() -> AbstractContextManager[Any]:
    """A context for work too small to share. Unlike `torch.set_num_threads`, it binds the calling thread alone."""
    return _openmp().limit(limits=1) if torch.get_num_threads() > 1 else nullcontext()


@lru_cache(maxsize=1)
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _kind() -> str:
    return torch.device(flair.device).type
