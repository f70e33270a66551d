"""Entities and their states in a dialog (Ren et al.)."""

from .config import DialogConfig
from .tagger import ClinerDialogTagger

__all__ = ["ClinerDialogTagger", "DialogConfig"]
