import sys
from dataclasses import replace

import pytest
from flair.data import Sentence
from flair.embeddings import FlairEmbeddings

from flair_clinical import Document, InputError, NestedTagger, write_documents
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.formats import ConllLayout, ConllOptions
from tests.samples import detailed_referrals, marked, referrals, tiny_transformer


@pytest.mark.gensim
def test_stand_ins_and_every_experiment_run_and_resume(script, tmp_path, capsys, monkeypatch):
    documents = [*referrals(6, "train"), *referrals(2, "dev"), *referrals(2, "test")]
    write_documents(documents, tmp_path / "waiting-list/conll", ConllOptions(ConllLayout.FILES))
    write_documents(documents, tmp_path / "waiting-list/brat")
    write_documents([Document(f"{item.text} \xb4") for item in referrals(150, "text")], tmp_path / "text.jsonl")
    script("embeddings/train_word_vectors.py")["main"]([tmp_path / "text.jsonl"], tmp_path / "words.vec", 8, 1)
    script("embeddings/train_language_models.py")["main"]([tmp_path / "text.jsonl"], tmp_path, 8, 1)
    backward = FlairEmbeddings(str(tmp_path / "backward.pt"))
    assert (backward.is_forward_lm, len(backward.embed(Sentence("asma"))[0][0].embedding)) == (False, 8)

    recipe = script("recipes/referrals/paper_tables.py")
    monkeypatch.setitem(recipe["main"].__globals__, "FOLDS", 3)
    monkeypatch.setattr(sys.modules["experiments"], "FOLDS", 3)
    files = [str(tmp_path / name) for name in ("words.vec", "forward.pt", "backward.pt")]
    arguments = [tmp_path, tmp_path / "out", list(recipe["Experiment"]), *files, tiny_transformer(tmp_path / "bert")]
    capsys.readouterr()
    recipe["main"](*arguments, epochs=1, trials=1)
    first = capsys.readouterr().out
    assert all(
        text in first for text in ("| Word+Char+BERT |", "| 80.27 |", "| Disease |", "t-test", "Layered-trial-0")
    )
    assert not list(tmp_path.glob("out/*-fold-*/model.safetensors"))
    recipe["main"](*arguments, epochs=1, trials=1)
    assert tuple(capsys.readouterr()) == (first, "")
    with pytest.raises(InputError, match="other settings"):
        recipe["main"](*arguments, epochs=2, trials=1)


def test_folds_hold_each_referral_once_and_keep_twins_together(script):
    texts = [f"caso {letter}" for letter in "bcdefghijklmnopqrstu"] + ["HTA  2", "hta 3"]
    folds = script("recipes/referrals/experiments.py")["in_folds"](list(map(Document, texts)))
    assert sorted(document.text for fold in folds for document in fold) == sorted(texts)
    assert {len(fold) for fold in folds} <= {2, 3, 4}
    assert any({"HTA  2", "hta 3"} <= {document.text for document in fold} for fold in folds)


def test_made_up_statements_are_labelled_as_they_read(script):
    source = [*detailed_referrals(20, "train"), *referrals(5, "train")]
    source.append(marked("[Sign_or_Symptom tos] [Medication aspirina] [Diagnostic_Procedure eco]"))
    made = script("recipes/referrals/statements.py")["statements"](source, 300, 1)
    assert all(d.text[e.start : e.end].lower() == e.text.lower() for d in made for e in d.entities)
    assert not any(set("{}|\\") & set(document.text) for document in made)
    assert {(d.entities[r.head].type, d.entities[r.tail].type) for d in made for r in d.relations} == {
        ("Family_Member", "Disease")
    }


def test_transformer_teachers_are_distilled_into_a_student_without_one(script, brat_folder, tmp_path, capsys):
    main, bert = script("recipes/referrals/distill.py")["main"], tiny_transformer(tmp_path / "bert")
    (tmp_path / "more.txt").write_text("Abuela con asma\nControl de HTA", "utf-8")
    main(brat_folder, tmp_path / "out", [bert], tmp_path / "more.txt", copies=1, teacher_epochs=1, epochs=1)
    assert "Student: dev F1" in capsys.readouterr().out
    teacher, student = (NestedTagger.load(tmp_path / name) for name in ("out/teacher-1-bert-1", "out"))
    assert teacher.branches[0].embeddings.contextual_parts and not student.branches[0].embeddings.contextual_parts
    assert student.model_card["training_parameters"]["data_points"] > 82


@pytest.mark.gensim
def test_the_shipped_models_recipe_runs_and_adds_no_held_out_text(script, tmp_path, monkeypatch, capsys):
    pytest.importorskip("es_core_news_md")
    rare = marked("[Sign_or_Symptom tos] [Medication aspirina] [Diagnostic_Procedure eco]", "train/0")
    held_out = [*referrals(2, "dev"), *referrals(2, "test")]
    documents = [rare, *detailed_referrals(20, "train")]
    folded = [document.fold_types(WAITING_LIST_PARENT_TYPES) for document in documents]
    write_documents([*documents, *held_out], tmp_path / "waiting-list/brat")
    write_documents([*folded, *held_out], tmp_path / "waiting-list/conll", ConllOptions(ConllLayout.FILES))
    write_documents(folded[:3], tmp_path / "waiting-list/extra", ConllOptions(ConllLayout.FILES))
    (tmp_path / "waiting-list/short-diagnoses.csv").write_text("diagnostic\nasma leve\n")
    (tmp_path / "cie-10.csv").write_text("code,description\nJ45,Asma\nJ450,Asma alérgica\n", "utf-8")
    (tmp_path / "spanish-clinical-text").mkdir()
    prose = [f"{document.text} hoy" for document in referrals(300, "text")]
    lines = [*prose, *(document.text.upper() for document in held_out)]
    (tmp_path / "spanish-clinical-text/a.txt").write_text("\n".join(lines), "utf-8")

    recipe = script("recipes/referrals/train_es_referrals.py")
    assert recipe["Material"](tmp_path, tmp_path).prose() == prose
    monkeypatch.setattr(sys.modules["material"], "STATEMENTS", 20)
    for name, member in list(recipe["MEMBERS"].items()):
        if name == "swapped":
            monkeypatch.setitem(recipe["MEMBERS"], name, member._replace(epochs=1))
        else:
            monkeypatch.delitem(recipe["MEMBERS"], name)
    recipe["main"](tmp_path, tmp_path / "out", epochs=1, copies=1)
    narrow = script("recipes/referrals/narrow_es_referrals.py")["main"]
    with pytest.raises(InputError, match="would be overwritten"):
        narrow(tmp_path, tmp_path / "out", str(tmp_path / "out"))
    # The statuses' labels are offsets into the real corpus, so the frames' statements are left out.
    monkeypatch.setitem(narrow.__globals__, "labelled_referrals", lambda *_: [])
    monkeypatch.setattr(narrow.__globals__["Frames"], "statements", lambda *_: [])
    narrow(tmp_path, tmp_path / "narrow", str(tmp_path / "out"), copies=1)
    assert "F1 against the wide" in capsys.readouterr().out
    assert NestedTagger.load(tmp_path / "narrow").config.hidden_size == 64
    made, shipped = NestedTagger.load(tmp_path / "out"), NestedTagger.load("es-referrals")
    assert replace(made.config, scheme=shipped.config.scheme, status_attributes={}, normalize=False) == shipped.config
    models = [str(tmp_path / name) for name in ("out/ensemble/swapped", "out")]
    script("recipes/referrals/score.py")["main"](tmp_path, models, forms=False)
    assert capsys.readouterr().out.count(" F1 ") == 3
