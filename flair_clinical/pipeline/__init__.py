"""A model over many records."""

from .tagging import score_tagger, tag_to_file, tagged

__all__ = ["score_tagger", "tag_to_file", "tagged"]
