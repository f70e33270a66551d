import html
import re

from hypothesis import given

from flair_clinical import Document, Entity
from flair_clinical.display import document_text
from tests.samples import annotated_documents, marked


@given(annotated_documents())
def test_html_shows_the_text_once_and_labels_every_piece(document):
    page = document._repr_html_()
    assert html.unescape(re.sub(r"<small.*?</small>|<[^>]*>", "", page)) == document.text
    assert page.count("<span") == page.count("</span>")
    assert page.count("<small") == sum(len(entity.pieces) for entity in document.entities)


def test_text_and_labels_stay_text():
    document = Document("<script>\x1b[2J", [Entity(0, 8, "<script>", "<img>")])
    assert "<script>" not in document._repr_html_() and "<img>" not in document._repr_html_()
    assert "\x1b" not in document_text(document)


def test_inner_entities_are_indented():
    assert document_text(marked("[Disease cáncer de [Body_Part colon]], [Finding tos]", "7")).splitlines() == [
        "[7] cáncer de colon, tos",
        "  cáncer de colon  Disease    0-15",
        "    colon          Body_Part  10-15",
        "  tos              Finding    17-20",
    ]
