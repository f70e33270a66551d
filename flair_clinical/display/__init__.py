"""Records and figures, laid out for a person."""

from .comparison_pages import save_agreement, save_evaluation
from .dialog_html import explanations_page
from .html import document_html
from .pages import check_page_name, save_page
from .plots import plot_confusion, plot_distributions, plot_errors, plot_nesting
from .terminal import conversation_text, dialog_scores_text, document_text, scores_text, table_text, tables_text
from .views import View, view

__all__ = [
    "View",
    "check_page_name",
    "conversation_text",
    "dialog_scores_text",
    "document_html",
    "document_text",
    "explanations_page",
    "plot_confusion",
    "plot_distributions",
    "plot_errors",
    "plot_nesting",
    "save_agreement",
    "save_evaluation",
    "save_page",
    "scores_text",
    "table_text",
    "tables_text",
    "view",
]
