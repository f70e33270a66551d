import re
from dataclasses import replace

import pytest

from flair_clinical import Document, Entity, InputError, Relation
from flair_clinical.display import plot_confusion, plot_distributions, plot_errors, plot_nesting, save_page, view
from flair_clinical.evaluation import analyze_errors, corpus_statistics, measure_agreement
from tests.analysis_samples import one_of_each_error
from tests.samples import marked


def test_nine_types_get_nine_colours_that_hold_throughout_a_view_and_its_legend():
    documents = [marked(f"[T{number} a]") for number in (*range(9), 4)]
    colours = re.findall(r"background:(#\w{6})", view(documents).html)
    legend, boxes = colours[:9], colours[9:]
    assert len(set(legend)) == 9 and boxes == [*legend, legend[4]]


def test_attributes_and_relations_stand_on_their_entities():
    document = replace(marked("[M madre] sin [D asma]"), relations=[Relation("Has", 0, 1)])
    document.entities[1] = replace(document.entities[1], attributes=("Negated",))
    assert re.sub("<[^>]*>", "", document._repr_html_()) == "madreM Has → #1 sin asmaD #1 Negated"


def test_differences_are_marked_on_both_sides():
    marks = re.findall("✗ ([^<]*)", view(*one_of_each_error()).html)
    both = ["right label, overlapping span", "wrong label, right span", "wrong label, overlapping span"]
    assert marks == [*both, "false negative", *both, "false positive"]


def test_only_differences_keeps_a_document_that_differs_in_an_attribute():
    same, plain = marked("[D gota]"), marked("[D asma]")
    negated = replace(plain, entities=[replace(plain.entities[0], attributes=("Negated",))])
    html = view([same, negated], [same, plain], only_differences=True).html
    assert "gota" not in html and "details differ: Negated" in html


def test_nothing_of_a_corpus_becomes_markup_or_a_formula(tmp_path):
    odd = '"><xmp>$\\x$'
    entities = [Entity(0, 7, odd[:7], odd, attributes=(odd,)), Entity(0, 2, odd[:2], "B", subtype=odd)]
    gold = Document(odd + "\ud83d", entities, [Relation(odd, 0, 1)], id=odd)
    blank = Document(gold.text, id=odd)
    statistics, errors = corpus_statistics([gold], lambda _: odd), analyze_errors([gold], [blank])
    results = [statistics, errors, errors.examples(), measure_agreement({odd: [gold], "B": [blank]})]
    plots = [plot_errors(errors), plot_confusion(errors), plot_nesting(statistics), plot_distributions(statistics)]
    save_page([view(gold, blank, sides=(odd, odd)), *results, *plots], tmp_path / "a.html", odd)
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "<xmp>" not in page and "://" not in page and page.count("data:image/png") == 4


def test_plots_hold_the_tables_numbers():
    errors = analyze_errors(*one_of_each_error())
    assert sum(bar.get_width() for bar in plot_errors(errors).axes[0].patches) == 5
    cells = {text.get_position(): text.get_text() for text in plot_confusion(errors).axes[0].texts}
    assert (cells[1, 2], cells[2, 1]) == ("2", "")
    assert not plot_errors(analyze_errors([], [])).axes[0].patches


def test_a_page_is_not_written_over_a_text(tmp_path):
    with pytest.raises(InputError, match=r"ends in \.html"):
        view(marked("asma")).save(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("gold", "guess", "notes"),
    [
        ("[Sign tos] seca", "[Result tos] seca", ["details differ: Subtypes"]),
        ("[Sign tos seca]", "[Sign tos] seca", ["right label, overlapping span"] * 2),
        ("[F tos] seca", "[Sign tos] seca", []),
    ],
)
def test_details_differ_only_where_both_sides_have_the_entity_and_the_kind_of_detail(gold, guess, notes):
    documents = (marked(markup).fold_types({"Sign": "F", "Result": "F"}) for markup in (gold, guess))
    assert re.findall("✗ ([^<]*)", view(*documents).html) == notes


def test_a_page_has_every_row_and_whole_texts_and_reads_as_the_terminal_does(tmp_path):
    gold = [marked(f"{'palabra ' * 9}[D caso {number}]") for number in range(40)]
    errors = analyze_errors(gold, [Document(document.text) for document in gold])
    save_page([errors, errors.examples()], tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(f"[caso {number}]" in page for number in range(40))
    assert ">false negative<" in page and ">100.0%<" in page


def test_the_confusion_plot_shades_wrong_labels_alone():
    shades = plot_confusion(analyze_errors(*one_of_each_error())).axes[0].images[0].get_array()
    assert shades[2, 1] == shades.sum() == 2
