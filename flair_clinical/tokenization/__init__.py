"""Text to tokens and windows, with exact offsets."""

from .alignment import TokenSpan, Window, annotated_windows, one_layer_per_type, outer_first
from .dialogs import DialogTokens, Mention, dialog_tokens
from .tokenizer import Tokenizer, load_spacy
from .windows import MAX_WINDOW_TOKENS, cut_windows
from .words import abridged, fold, frequent_words, unaccented

__all__ = [
    "MAX_WINDOW_TOKENS",
    "DialogTokens",
    "Mention",
    "TokenSpan",
    "Tokenizer",
    "Window",
    "abridged",
    "annotated_windows",
    "cut_windows",
    "dialog_tokens",
    "fold",
    "frequent_words",
    "load_spacy",
    "one_layer_per_type",
    "outer_first",
    "unaccented",
]
