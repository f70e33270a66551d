import pytest

from flair_clinical import Document, InputError, read_documents, score_tagger, write_documents
from flair_clinical.pipeline import repeats, tagged, workers
from flair_clinical.pipeline.packing import unpacked
from tests.samples import marked, places, small_tagger


@pytest.mark.parametrize("name", ["out.jsonl", "out.conll", "out.xlsx"])
def test_an_interrupted_run_keeps_the_old_output_and_its_own_work(tagger, tmp_path, monkeypatch, name):
    def tag_once(documents, tag=tagger.tag):
        if "0 asma" not in [document.text for document in documents]:
            raise KeyboardInterrupt
        return tag(documents)

    monkeypatch.setattr(repeats, "_NEW_TEXTS_PER_STEP", 5)
    monkeypatch.setattr(tagger, "tag", tag_once)
    (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        texts = [Document(f"{number} asma") for number in range(20)]
        write_documents(tagged(tagger, texts), tmp_path / name, keep_partial=True)
    assert (tmp_path / name).read_text() == "earlier"
    kept = read_documents((tmp_path / f"{name}.partial").rename(tmp_path / f"kept-{name}"))
    assert sum(document.text.endswith("asma") for document in kept) == 5


def test_the_rows_before_a_bad_one_are_kept(tagger):
    def documents():
        yield Document("asma", id="a")
        raise InputError("line 2")

    results = tagged(tagger, documents())
    assert next(results).id == "a"
    with pytest.raises(InputError, match="line 2"):
        next(results)


def test_a_repeated_text_is_tagged_once(tagger, monkeypatch):
    seen = []
    monkeypatch.setattr(repeats, "_DOCUMENTS_PER_STEP", 4)
    monkeypatch.setattr(tagger, "tag", lambda texts, tag=tagger.tag: seen.extend(texts) or tag(texts))
    results = list(tagged(tagger, [Document(text, id=n) for n, text in enumerate(["asma", "", "HTA"] * 5)]))
    assert sorted(document.text for document in seen) == ["", "HTA", "asma"]
    assert [(d.id, d.text, bool(d.entities)) for d in results[-3:]] == [
        (12, "asma", True),
        (13, "", False),
        (14, "HTA", True),
    ]


def test_workers_give_what_one_process_does(tagger, splits, monkeypatch):
    monkeypatch.setattr(workers, "_CHARACTERS_WORTH_WORKERS", 0)
    monkeypatch.setattr(workers, "_CHARACTERS_PER_TASK", 200)
    expected, here = tagger.tag(splits["train"]), []
    with workers.Workers(tagger, 2) as pool:
        pool.tag([])
        pool._ready.result()
        monkeypatch.setattr(tagger, "tag", lambda texts, tag=tagger.tag: here.extend(texts) or tag(texts))
        found = pool.tag(splits["train"])
    entities = [unpacked(result, document.text)[0] for result, document in zip(found, expected, strict=True)]
    assert [places(Document("", own)) for own in entities] == list(map(places, expected))
    assert 0 < len(here) < len(found)


def test_gold_types_are_folded_as_the_model_learned_them():
    scores = score_tagger(small_tagger(parent_types={"Cough": "Disease"}), [marked("[Cough tos] y [Drug aspirina]")])
    assert {name: counts.gold for name, counts in scores.strict_by_type.items() if counts.gold} == {
        "Disease": 1,
        "Drug": 1,
    }
