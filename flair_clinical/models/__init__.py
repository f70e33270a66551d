"""Flair models, and the file that stores them."""

from .base import ClinicalModel
from .cliner import ClinerDialogTagger, DialogConfig
from .nested.config import TaggerConfig, TaggerMode
from .nested.ensemble import Ensemble, Tagger
from .nested.layered import LayeredTagger
from .nested.multi_single_entity import MultiSingleEntityTagger
from .nested.span_tagger import SpanTagger
from .nested.tagger import NestedTagger
from .statuses.tagger import StatusConfig, StatusTagger

__all__ = [
    "ClinerDialogTagger",
    "ClinicalModel",
    "DialogConfig",
    "Ensemble",
    "LayeredTagger",
    "MultiSingleEntityTagger",
    "NestedTagger",
    "SpanTagger",
    "StatusConfig",
    "StatusTagger",
    "Tagger",
    "TaggerConfig",
    "TaggerMode",
]
