"""What the hardware behind `flair.device` can do."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

import flair
import torch
from threadpoolctl import ThreadpoolController

_TOKENS_WORTH_THREADS = 5000


def has_bfloat16() -> bool:
    """Whether the hardware computes in bfloat16; where it is emulated, it is several times slower than float32."""
    if _kind() == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # The second is false where oneDNN has been told to keep to older instructions.
    return _kind() == "cpu" and torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def has_int8() -> bool:
    """Whether `flair.device` is a processor for which PyTorch has fast 8-bit matrix products."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return _kind() == "cpu" and is_x86 and hasattr(torch.ops.onednn, "qlinear_prepack")


def mixed_precision(bfloat16: bool) -> torch.autocast:
    """A context in which matrix products are in bfloat16, if that is wanted and the hardware has it."""
    return torch.autocast(_kind(), torch.bfloat16, enabled=bfloat16 and has_bfloat16())


def threads_for(tokens: int, reads_words_alone: bool) -> AbstractContextManager[Any]:
    """A context in which a model without a transformer or language model reads a few tokens on one thread.

    Threads wait for each other after every operation. Beside a busy program, that can make a call forty times as slow.
    Unlike `torch.set_num_threads`, this binds the calling thread alone.
    """
    is_small = reads_words_alone and tokens < _TOKENS_WORTH_THREADS
    return _openmp().limit(limits=1) if is_small and torch.get_num_threads() > 1 else nullcontext()


@lru_cache(maxsize=1)
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def _kind() -> str:
    return torch.device(flair.device).type


@contextmanager
def repeatable() -> Iterator[None]:
    """A context in which a seed fixes the result on a GPU too, which otherwise takes some sums in any order."""
    if _kind() == "cpu" or torch.are_deterministic_algorithms_enabled():
        yield
        return
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    # A user's embeddings may need an operation that has no such form, and should still train.
    torch.use_deterministic_algorithms(True, warn_only=True)
    # That mode would also fill every new tensor with NaN, at the cost of a kernel for each.
    options: Any = torch.utils.deterministic
    fills, options.fill_uninitialized_memory = options.fill_uninitialized_memory, False
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)
        options.fill_uninitialized_memory = fills
