import pytest

from flair_clinical import BratCorpus, DocumentCorpus, InputError, NestedConllCorpus, WaitingListCorpus, write_documents
from flair_clinical.formats import ConllLayout, ConllOptions
from tests.samples import TYPES, marked


def labels(dataset):
    return [[(label.data_point.text, label.value) for label in item.get_labels("ner")] for item in dataset]


def test_brat_and_conll_give_the_same_flair_corpus(brat_folder, splits, tmp_path):
    write_documents([*splits["train"], *splits["dev"]], tmp_path / "conll", ConllOptions(ConllLayout.FILES))
    brat, conll = BratCorpus(brat_folder), NestedConllCorpus(tmp_path / "conll")
    assert (len(brat.train), len(brat.dev), len(brat.test), conll.test) == (80, 20, 20, None)
    assert labels(brat.dev) == labels(conll.dev)
    assert sorted(brat.make_label_dictionary("ner", add_unk=False).get_items()) == brat.entity_types == TYPES


def test_spans_keep_the_offsets_of_the_raw_text():
    document = marked("\u200bDx:\r\n\ufeff[Disease ca\u0301ncer de\n[Body_Part colon]]")
    sentences = DocumentCorpus({"train": [document]}).train
    spans = [(span.start_position, span.end_position) for sentence in sentences for span in sentence.get_spans("ner")]
    assert spans == [(entity.start, entity.end) for entity in document.entities]


def test_the_waiting_lists_types_fold_unless_fine_ones_are_wanted(tmp_path):
    write_documents([marked("[Sign_or_Symptom tos]")], tmp_path / "brat")
    assert labels(WaitingListCorpus(tmp_path).train) == [[("tos", "Finding")]]
    assert labels(WaitingListCorpus(tmp_path, fine_types=True).train) == [[("tos", "Sign_or_Symptom")]]


def test_a_corpus_without_text_is_refused():
    with pytest.raises(InputError, match="holds no text"):
        DocumentCorpus({"train": [marked(" ")]})


def test_the_real_corpus_has_seven_types_and_counts_its_losses(waiting_list):
    corpus = WaitingListCorpus(waiting_list / "brat")
    assert len(corpus.entity_types) == 7
    assert corpus.losses["discontinuous entities left out"] == 45


def test_flairs_statistics_pass_over_a_missing_split():
    found = DocumentCorpus({"train": [marked("sin [Disease asma]")]}).obtain_statistics(pretty_print=False)
    assert (found["DEV"], found["TRAIN"]["number_of_documents_per_class"]) == ({}, {"Disease": 1})
