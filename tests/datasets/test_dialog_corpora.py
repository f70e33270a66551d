from flair_clinical import CmddCorpus, Conversation, DialogCorpus, MdcfnpcCorpus, MieCorpus
from tests.dialog_samples import turn


def test_train_dialogs_that_test_repeats_are_left_out(dialog_splits):
    corpus = DialogCorpus({**dialog_splits, "train": dialog_splits["train"] + dialog_splits["test"][:2]})
    assert (len(corpus.train), len(corpus.test), corpus.losses.total()) == (120, 20, 2)


def test_cmdd_tests_on_its_dev_folder(dialog_data):
    corpus = CmddCorpus(dialog_data / "cmdd")
    assert (len(corpus.train) + len(corpus.dev), len(corpus.test)) == (1241 - 4, 413)
    assert 100 < len(corpus.dev) < 150
    assert {dialog.conversation.id.split("/")[0] for dialog in corpus.dev} == {"train"}


def test_mdcfnpc_and_mie(dialog_data):
    mdcfnpc, mie = MdcfnpcCorpus(dialog_data / "mdcfnpc"), MieCorpus(dialog_data / "mie")
    assert (len(mdcfnpc.train), sum(len(dialog.get_labels("ner")) for dialog in mdcfnpc.train)) == (600, 11462)
    assert (len(mie.conversations["train"]) + mie.losses.total(), len(mie.test), mie.has_spans) == (160, 160, False)


def test_flairs_statistics_count_dialogs_their_labels_and_their_tokens():
    first = Conversation([turn("doctor", "tiene [T_negative tos]"), turn("patient", "no hay [T_negative tos]")])
    corpus = DialogCorpus({"train": [first, Conversation([turn("patient", "[F_positive fiebre]")])]})
    found = corpus.obtain_statistics("ner", pretty_print=False)
    assert (found["DEV"], found["TEST"], found["TRAIN"]["total_number_of_documents"]) == ({}, {}, 2)
    assert found["TRAIN"]["number_of_documents_per_class"] == {"T:negative": 2, "F:positive": 1}
    assert found["TRAIN"]["number_of_tokens"] == {"total": 6, "min": 1, "max": 5, "avg": 3}
