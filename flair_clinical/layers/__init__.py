"""Tensors to tensors. Padded sequences are time-major: (tokens, batch, ...)."""

from .bilstm import BiLSTM
from .convolutions import DilatedConvolutions
from .crf import CrfBank
from .label_attention import LabelAttention
from .length_groups import LengthGroups, batches_by_length
from .memory import IdenticalTokenMemory
from .pointer import SpanPointer, pointed_spans
from .relative_attention import RelativeAttention
from .window_attention import FollowingWindowAttention

__all__ = [
    "BiLSTM",
    "CrfBank",
    "DilatedConvolutions",
    "FollowingWindowAttention",
    "IdenticalTokenMemory",
    "LabelAttention",
    "LengthGroups",
    "RelativeAttention",
    "SpanPointer",
    "batches_by_length",
    "pointed_spans",
]
