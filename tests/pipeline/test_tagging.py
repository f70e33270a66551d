import os

import pytest

from flair_clinical import (
    ClinerDialogTagger,
    Conversation,
    Document,
    InputError,
    Turn,
    read_documents,
    score_tagger,
    write_documents,
)
from flair_clinical.pipeline import repeats, tagged, tagged_dialogs, tagging, workers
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
    kept = read_documents((tmp_path / f"{name}.partial").rename(tmp_path / f"kept-{name}"), annotations=False)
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


@pytest.fixture
def ready_workers(monkeypatch):
    """Workers that have started before the first task, and the number of tasks that were sent to them."""
    sent = []

    def start(self, records, start=workers.Workers._start):
        start(self, records)
        self._ready.result()
        monkeypatch.setattr(
            self._pool, "submit", lambda *task, submit=self._pool.submit: sent.append(1) or submit(*task)
        )

    monkeypatch.setattr(workers, "_CHARACTERS_WORTH_WORKERS", 0)
    monkeypatch.setattr(workers.Workers, "_start", start)
    return sent


def test_workers_give_what_one_process_does(tagger, splits, ready_workers, monkeypatch):
    monkeypatch.setattr(repeats, "_DOCUMENTS_PER_STEP", 7)
    # Some repeats come while a worker still has their first.
    documents = [*splits["train"][:7], *splits["train"]]
    assert list(map(places, tagged(tagger, documents, 2))) == list(map(places, tagger.tag(documents)))
    assert len(ready_workers) >= 2


def test_a_run_goes_on_when_its_worker_is_killed(tagger, splits, ready_workers, monkeypatch, caplog):
    monkeypatch.setattr(repeats, "_DOCUMENTS_PER_STEP", 7)
    monkeypatch.setattr(workers, "run_in_worker", lambda _, records: [] if len(records) == 1 else os._exit(1))
    monkeypatch.setattr(workers, "_RECORDS_TO_WARM_UP", 1)
    assert list(map(places, tagged(tagger, splits["train"], 2))) == list(map(places, tagger.tag(splits["train"])))
    assert sum("was killed" in message for message in caplog.messages) == 1


def test_workers_tag_dialogs_too(ready_workers, monkeypatch):
    monkeypatch.setattr(tagging, "_DIALOGS_PER_STEP", 5)
    tagger, dialogs = (
        ClinerDialogTagger.load("zh-symptoms"),
        [Conversation([Turn("患者", "宝宝咳嗽")], n) for n in range(22)],
    )
    found = list(tagged_dialogs(tagger, dialogs, 2))
    assert [(item.id, item.record) for item in found] == [(item.id, item.record) for item in tagger.tag(dialogs)]
    assert found[0].record
    assert len(ready_workers) >= 2


def test_gold_types_are_folded_as_the_model_learned_them():
    scores = score_tagger(small_tagger(parent_types={"Cough": "Disease"}), [marked("[Cough tos] y [Drug aspirina]")])
    assert {name: counts.gold for name, counts in scores.strict_by_type.items() if counts.gold} == {
        "Disease": 1,
        "Drug": 1,
    }


def test_a_stream_of_dialogs_without_a_doctor_warns_once(monkeypatch, caplog):
    monkeypatch.setattr(tagging, "_DIALOGS_PER_STEP", 2)
    dialogs = 5 * [Conversation([Turn("A", "有发烧吗"), Turn("B", "没有")])]
    assert len(list(tagged_dialogs(ClinerDialogTagger.load("zh-symptoms"), dialogs))) == 5
    assert [message[-3:] for message in caplog.messages if "doctor" in message] == [": 5"]
