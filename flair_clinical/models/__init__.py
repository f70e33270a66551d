"""Flair models, and the file that stores them."""

from .base import ClinicalModel
from .cliner import ClinerDialogTagger, DialogConfig
from .config import TaggerConfig, TaggerMode
from .multi_single_entity import MultiSingleEntityTagger

__all__ = [
    "ClinerDialogTagger",
    "ClinicalModel",
    "DialogConfig",
    "MultiSingleEntityTagger",
    "TaggerConfig",
    "TaggerMode",
]
