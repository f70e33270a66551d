import pytest
import spacy

from flair_clinical import score_entities, write_documents
from tests.samples import referrals


@pytest.mark.parametrize("kind", ["ner", "spancat"])
def test_a_spacy_peer_learns_and_gives_documents(script, splits, tmp_path, kind):
    write_documents([*splits["train"], *splits["dev"]], tmp_path / "waiting-list/brat")
    peers = script("recipes/benchmarks/spacy_peers.py")
    peers["train_peer"](kind, tmp_path, tmp_path / kind, epochs=6)
    found = peers["tag"](spacy.load(tmp_path / kind), [document.text for document in splits["test"]])
    assert score_entities(splits["test"], found).strict.f1 > 0.3


@pytest.mark.parametrize(("stock", "taggers"), [(True, 4), (False, 1)])
def test_the_papers_design_times_each_tagger_once(script, monkeypatch, stock, taggers):
    def one_second(work):
        work()
        return 1

    paper_seconds = script("recipes/benchmarks/paper_design.py")["paper_seconds"]
    monkeypatch.setitem(paper_seconds.__globals__, "seconds", one_second)
    assert paper_seconds(referrals(8, "train"), ["No HTA"], 8, stock) == (taggers, taggers)
