"""Records and figures, laid out for a person."""

from .html import document_html
from .terminal import document_text, scores_text

__all__ = ["document_html", "document_text", "scores_text"]
