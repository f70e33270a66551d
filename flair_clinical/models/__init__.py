"""Flair models, and the file that stores them."""

from .base import ClinicalModel
from .cliner import ClinerDialogTagger, DialogConfig
from .config import TaggerConfig, TaggerMode
from .ensemble import Ensemble, Tagger
from .layered import LayeredTagger
from .multi_single_entity import MultiSingleEntityTagger
from .nested_tagger import NestedTagger

__all__ = [
    "ClinerDialogTagger",
    "ClinicalModel",
    "DialogConfig",
    "Ensemble",
    "LayeredTagger",
    "MultiSingleEntityTagger",
    "NestedTagger",
    "Tagger",
    "TaggerConfig",
    "TaggerMode",
]
