"""Tensors to tensors. Padded sequences are time-major: (tokens, batch, ...)."""

from .bilstm import BiLSTM
from .convolutions import DilatedConvolutions
from .crf import CrfBank
from .integer_bilstm import integer_states
from .label_attention import LabelAttention
from .length_groups import LengthGroups, batches_by_length
from .memory import IdenticalTokenMemory
from .pair_attention import PairAttention, Pairs
from .path_sums import IMPOSSIBLE
from .pointer import SpanPointer, pointed_spans
from .ranges import rows_in_ranges
from .relative_attention import RelativeAttention
from .span_vectors import PairVectors, SpanVectors, candidate_pairs, merged_states
from .window_attention import FollowingWindowAttention

__all__ = [
    "IMPOSSIBLE",
    "BiLSTM",
    "CrfBank",
    "DilatedConvolutions",
    "FollowingWindowAttention",
    "IdenticalTokenMemory",
    "LabelAttention",
    "LengthGroups",
    "PairAttention",
    "PairVectors",
    "Pairs",
    "RelativeAttention",
    "SpanPointer",
    "SpanVectors",
    "batches_by_length",
    "candidate_pairs",
    "integer_states",
    "merged_states",
    "pointed_spans",
    "rows_in_ranges",
]
