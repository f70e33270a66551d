import json
from itertools import pairwise

import pytest

from flair_clinical import ClinerDialogTagger, Conversation, Turn, score_dialogs, write_dialogs
from flair_clinical.records.conversation import STATES, WindowLabels
from tests.dialog_samples import dialogs, record, turn
from tests.samples import tiny_transformer

MODELS = ["cliner-lstm", "plain-classifier", "lstm-crf", "cliner-bert", "bert-softmax", "bert-lstm-crf", "bert-span"]


@pytest.fixture
def recipe(script):
    return lambda name: script(f"recipes/dialogs/{name}.py")


def write_data(folder, make=dialogs):
    for corpus, count in {"cmdd/train": 40, "cmdd/dev": 5, "mdcfnpc/a": 20, "mie/test": 1}.items():
        write_dialogs(make(count, corpus.split("/")[1]), folder / f"dialogs/{corpus}.jsonl")
    return folder


def chinese_dialogs(count, split):
    question = turn("doctor", "有[发热_negative 发烧]吗")
    return [
        Conversation([question, Turn("patient", f"没有{split[-1]}{chr(0x4E00 + n)}")], f"{split}/{n}")
        for n in range(count)
    ]


@pytest.mark.gensim
def test_the_shipped_models_recipe_gives_its_settings(recipe, tmp_path):
    options = {"teacher_epochs": 1, "synthetic": 10}
    recipe("train_zh_symptoms")["main"](write_data(tmp_path, chinese_dialogs), tmp_path / "out", **options)
    assert ClinerDialogTagger.load(tmp_path / "out").config == ClinerDialogTagger.load("zh-symptoms").config


def test_the_ablations_are_trained_and_scored(recipe, tmp_path, capsys):
    recipe("ablations")["main"](write_data(tmp_path, chinese_dialogs), tmp_path / "out", runs=1, passes=1, synthetic=10)
    assert "| later | changed record | 60 |" in capsys.readouterr().out
    ablated, shipped = map(ClinerDialogTagger.load, (tmp_path / "out/no-memory-1", "zh-symptoms"))
    assert ablated.head.memory is None and ablated.head.tags.weight.equal(shipped.head.tags.weight)


@pytest.mark.gensim
def test_each_kind_of_row_trains_and_is_scored(recipe, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("logging.StreamHandler.setStream", lambda *_: None)
    tables = recipe("tables")
    options = {"runs": 1, "epochs": 2, "transformer": tiny_transformer(tmp_path / "bert"), "transformer_layers": 1}
    tables["main"](write_data(tmp_path), tmp_path / "out", list(map(tables["Model"], MODELS)), **options)
    for name in MODELS:
        assert json.loads((tmp_path / f"out/{name}-1/scores.json").read_text())["dialog record"]["gold"] == 15
    assert "| Model | Runs | mentions |" in capsys.readouterr().out


def test_the_spanish_recipe_learns_to_read_the_sample(recipe, tmp_path, capsys):
    recipe("train_spanish")["main"](tmp_path)
    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("dialog record"))
    assert float(line.split()[-1]) >= 85


@pytest.mark.parametrize("language", ["zh", "es"])
def test_synthetic_dialogs_are_well_formed_and_have_every_order_of_answers(recipe, language):
    chains = recipe("chains")
    made, orders = list(chains["synthetic_dialogs"](chains["Frames"](language), 500)), set()
    for dialog in made:
        for index, said in enumerate(dialog.turns):
            assert said.text and set(said.text).isdisjoint("<>()|@©[]{}*_")
            for entity in said.entities:
                assert said.text[entity.start : entity.end] == entity.text
                assert index <= entity.decided_by < len(dialog.turns) and entity.state == record(dialog)[entity.type]
        orders.add(tuple(record(dialog).values())[:2])
    assert {(first, second) for first in STATES for second in STATES} <= orders


def test_other_corpora_are_put_under_cmdds_names(recipe, tmp_path):
    write_data(tmp_path, chinese_dialogs)
    loose = [turn("patient", f"[上呼吸道感染_negative 有点感冒]，[瘙痒_positive 痒]{number}") for number in range(9)]
    write_dialogs([Conversation([said]) for said in loose], tmp_path / "dialogs/mdcfnpc/a.jsonl")
    windows = [WindowLabels(range(1), (("症状:感冒", "positive"), ("检查:ct", "unknown")))]
    write_dialogs([Conversation([Turn("patient", "感冒")], "test/1", windows)], tmp_path / "dialogs/mie/test.jsonl")
    material = recipe("dialog_material")["Material"](tmp_path)
    assert material.mdcfnpc("train")[0].turns[0].entities == turn("patient", "有点[普通感冒_negative 感冒]").entities
    assert record(material.mie("test")[0]) == {"普通感冒": "positive"}


def test_the_written_dialogs_are_apart_from_each_other_and_from_the_synthetic_ones(recipe):
    chains, written = recipe("chains"), recipe("dialog_material")["written_dialogs"]

    def exchanges(made):
        return {(first.text, second.text) for dialog in made for first, second in pairwise(dialog.turns)}

    seen = exchanges([*chains["synthetic_dialogs"](chains["Frames"]("zh"), 2000), *written("plain", "dev")])
    assert [dialog for dialog in written("plain", "test") if exchanges([dialog]) and exchanges([dialog]) <= seen] == []


@pytest.mark.parametrize(("kind", "records", "deciding_turns"), [("plain", 97, 0.98), ("later", 54, 0.93)])
def test_the_shipped_model_reads_the_written_dialogs(recipe, kind, records, deciding_turns):
    gold = recipe("dialog_material")["written_dialogs"](kind, "test")
    scores = recipe("runs")["scores_on"](ClinerDialogTagger.load("zh-symptoms"), {kind: gold})[kind]
    assert scores["whole records"] >= records and scores["deciding turns"]["f1"] >= deciding_turns
    assert scores["mentions"]["f1"] >= 0.93 and scores["dialog record"]["f1"] >= 0.95


@pytest.mark.parametrize("part", ["memory", "window_attention"])
def test_the_shipped_model_needs_both_links_for_what_a_later_window_changes(recipe, part):
    gold, tagger = recipe("dialog_material")["written_dialogs"]("later", "test"), ClinerDialogTagger.load("zh-symptoms")
    whole = score_dialogs(gold, tagger.tag(gold))
    setattr(tagger.head, part, None)
    without = score_dialogs(gold, tagger.tag(gold))
    assert whole.changed_mentions.f1 >= max(0.88, without.changed_mentions.f1 + 0.1)
    assert whole.changed_record.f1 >= max(0.9, without.changed_record.f1 + 0.05)


def test_the_shipped_models_scores_on_the_other_corpora(recipe, dialog_data):
    material = recipe("dialog_material")["Material"](dialog_data.parent)
    held_out = {"MDCFNPC": material.mdcfnpc("test"), "MIE": material.mie("test")}
    scores = recipe("runs")["scores_on"](ClinerDialogTagger.load("zh-symptoms"), held_out)
    floors = {
        "MDCFNPC": {"mentions": 0.605, "dialog record": 0.66, "changed mentions": 0.26, "changed record": 0.7},
        "MIE": {"dialog record": 0.53, "changed record": 0.65},
    }
    assert [
        (name, row) for name in floors for row, floor in floors[name].items() if scores[name][row]["f1"] < floor
    ] == []
