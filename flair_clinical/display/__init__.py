"""Records and figures, laid out for a person."""

from .dialog_html import explanations_page
from .html import document_html
from .terminal import conversation_text, dialog_scores_text, document_text, scores_text, table_text

__all__ = [
    "conversation_text",
    "dialog_scores_text",
    "document_html",
    "document_text",
    "explanations_page",
    "scores_text",
    "table_text",
]
