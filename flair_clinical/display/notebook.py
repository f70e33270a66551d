"""The HTML that a record or a result shows in a notebook."""

from ..evaluation import Tabular
from ..records import Document
from ..records.conversation import Conversation, Explanation
from .dialog_html import conversation_html, explanation_html
from .html import document_html
from .tables import side_by_side, table_html


def html_of(value: Document | Conversation | Explanation | Tabular) -> str:
    match value:
        case Document():
            return document_html(value)
        case Conversation():
            return conversation_html(value)
        case Explanation():
            return explanation_html(value)
    return side_by_side(table_html(table, value.amounts, title) for title, table in value.tables().items())
