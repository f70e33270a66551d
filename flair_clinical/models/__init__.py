"""Flair models, and the file that stores them."""

from .config import TaggerConfig, TaggerMode
from .multi_single_entity import MultiSingleEntityTagger

__all__ = ["MultiSingleEntityTagger", "TaggerConfig", "TaggerMode"]
