"""Text to tokens and windows, with exact offsets."""

from .alignment import (
    AnnotatedWindow,
    annotated_windows,
    covering_span,
    covering_tokens,
    inside_out_levels,
    one_layer_per_type,
    spans_by_window,
)
from .dialogs import DialogTokens, Mention, dialog_tokens
from .spans import (
    ATTRIBUTE,
    CODE,
    LAYERS,
    RELATION,
    SCHEME_LAYERS,
    STATUS,
    SUBTYPE,
    Detail,
    TokenSpan,
    outer_first,
    relations_among,
    without_rivals,
)
from .tokenizer import Tokenizer, load_spacy
from .windows import LINE_BREAK, MAX_WINDOW_TOKENS, cut_windows
from .words import abridged, fold, frequent_words, letters, unaccented

__all__ = [
    "ATTRIBUTE",
    "CODE",
    "LAYERS",
    "LINE_BREAK",
    "MAX_WINDOW_TOKENS",
    "RELATION",
    "SCHEME_LAYERS",
    "STATUS",
    "SUBTYPE",
    "AnnotatedWindow",
    "Detail",
    "DialogTokens",
    "Mention",
    "TokenSpan",
    "Tokenizer",
    "abridged",
    "annotated_windows",
    "covering_span",
    "covering_tokens",
    "cut_windows",
    "dialog_tokens",
    "fold",
    "frequent_words",
    "inside_out_levels",
    "letters",
    "load_spacy",
    "one_layer_per_type",
    "outer_first",
    "relations_among",
    "spans_by_window",
    "unaccented",
    "without_rivals",
]
