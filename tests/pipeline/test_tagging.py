import pytest

from flair_clinical import read_documents, score_tagger
from flair_clinical.pipeline import tag_to_file, tagging
from tests.samples import marked, small_tagger


def test_an_interrupted_run_keeps_the_old_output_and_its_own_work(tagger, splits, tmp_path, monkeypatch):
    def tag_once(documents, tag=tagger.tag):
        if documents[0] is not splits["test"][0]:
            raise KeyboardInterrupt
        return tag(documents)

    monkeypatch.setattr(tagging, "_DOCUMENTS_PER_STEP", 5)
    monkeypatch.setattr(tagger, "tag", tag_once)
    (tmp_path / "out.jsonl").write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        tag_to_file(tagger, splits["test"], tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "earlier"
    assert read_documents(tmp_path / "out.jsonl.partial") == tag_once(splits["test"][:5])


def test_gold_types_are_folded_as_the_model_learned_them():
    scores = score_tagger(small_tagger(parent_types={"Cough": "Disease"}), [marked("[Cough tos] y [Drug aspirina]")])
    assert {name: counts.gold for name, counts in scores.strict_by_type.items() if counts.gold} == {
        "Disease": 1,
        "Drug": 1,
    }
