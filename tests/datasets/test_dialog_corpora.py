from flair_clinical import CmddCorpus, DialogCorpus, MdcfnpcCorpus, MieCorpus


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
