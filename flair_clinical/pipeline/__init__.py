"""A model over many records."""

from .tagging import explain_to_file, score_dialog_tagger, score_tagger, tag_to_file, tagged

__all__ = ["explain_to_file", "score_dialog_tagger", "score_tagger", "tag_to_file", "tagged"]
