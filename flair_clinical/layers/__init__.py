"""Tensors to tensors. Sequences are time-major: (tokens, batch, ...)."""

from .bilstm import BiLSTM
from .crf import CrfBank

__all__ = ["BiLSTM", "CrfBank"]
