import polars as pl
import pytest
import torch

import flair_clinical as fc
from flair_clinical.training.continuation import grown_tagger
from tests.samples import TYPES, detailed_referrals, found, marked, small_tagger

DRUGS = [
    marked(f"{opening} {disease}, toma [Drug {drug}].")
    for opening in ("Paciente con", "Madre con", "Control de")
    for disease in ("asma", "cáncer de colon", "HTA")
    for drug in ("aspirina", "losartán", "insulina")
]


def test_the_command_adds_a_type_and_keeps_those_that_the_corpus_does_not_label(run, model_folder, splits, tmp_path):
    fc.write_documents(DRUGS, tmp_path / "drugs")
    code, _, err = run("train", tmp_path / "drugs", "--model", model_folder, "-o", tmp_path / "out", "--epochs", "60")
    assert "New types: Drug." in err and "labels these itself" in err
    tagger = fc.NestedTagger.load(tmp_path / "out")
    assert code == 0 and tagger.entity_types == [*TYPES, "Drug"]
    assert {("asma", "Disease"), ("insulina", "Drug")} <= set(found(tagger.tag("Madre con asma, toma insulina.")[0]))
    assert fc.score_tagger(tagger, splits["test"]).strict.f1 > 0.9
    assert "counts as wrong" in run("evaluate", tmp_path / "drugs", "--model", tmp_path / "out")[2]


def test_the_model_to_go_on_from_is_not_overwritten(run, model_folder, brat_folder):
    code, _, err = run("train", brat_folder, "--model", model_folder, "-o", model_folder)
    assert code and "holds the model to go on from" in err
    assert "its own embeddings" in run("train", brat_folder, "--model", model_folder, "-o", "out", "--paper")[2]


@pytest.mark.parametrize("mode", ["shared", "independent", "layered"])
def test_a_grown_tagger_starts_out_as_the_old_one_details_included(tmp_path, mode):
    corpus = fc.DocumentCorpus({"train": detailed_referrals(40, "train")}, parent_types={"Symptom": "Finding"})
    config = fc.TaggerConfig(mode, 16, 1, parent_types=corpus.parent_types, scheme=corpus.scheme, bfloat16=False)
    kind = fc.LayeredTagger if mode == "layered" else fc.MultiSingleEntityTagger
    torch.manual_seed(1)
    old = kind([fc.HashedSubwordEmbeddings(16, 500)], corpus.entity_types, config)
    fc.train(old, corpus, tmp_path, fc.TrainingSettings(max_epochs=20, learning_rate=0.03))
    more = fc.Scheme({"Disease": ["Acute"]}, {"Body_Part": ["Absent", "Side=both"]}, [("Cures", "Drug", "Disease")])
    grown = grown_tagger(old, ["Drug"], corpus.parent_types, old.config.scheme | more)

    def claims(tagger):
        described = tagger.describe(corpus.documents["train"])
        kept = [[e.attributes for e in document.entities if e.type == "Disease"] for document in described]
        known = [[e for e in found(own) if e[1] != "Drug"] for own in tagger.tag(corpus.documents["train"])]
        return kept, [document.relations for document in described], known

    assert claims(grown) == claims(old)
    assert any(("Negated",) in attributes for attributes in claims(old)[0])


def test_the_given_tagger_and_corpus_stay_as_they_were(tmp_path):
    tagger, corpus = small_tagger(), fc.DocumentCorpus({"train": DRUGS})
    before = [weight.clone() for weight in tagger.parameters()]
    fc.continue_training(tagger, corpus, tmp_path, fc.TrainingSettings(max_epochs=1))
    assert all(map(torch.equal, before, tagger.parameters(), strict=True))
    assert corpus.entity_types == ["Drug"]


def test_the_corpus_brings_its_rules_and_may_fold_into_a_subtype(tmp_path):
    tagger = small_tagger(parent_types={"Cough": "Disease"})
    corpus = fc.DocumentCorpus({"train": [marked("con [Tos tos]")]}, parent_types={"Tos": "Cough"})
    corpus.rules = [fc.Rule("Suspected", ["Disease"], before="sospecha de")]
    config = fc.continue_training(tagger, corpus, tmp_path, fc.TrainingSettings(max_epochs=1)).config
    assert config.parent_types == {"Cough": "Disease", "Tos": "Disease"}
    assert list(config.scheme.rules) == corpus.rules


def test_a_report_does_not_quote_a_score_against_the_models_own_labels(tagger, tmp_path):
    corpus = fc.DocumentCorpus({"train": DRUGS[:4], "dev": DRUGS[4:]})
    grown = fc.continue_training(tagger, corpus, tmp_path, fc.TrainingSettings(max_epochs=1))
    table = pl.DataFrame({"text": ["Con asma"]})
    assert "scored an F1" in fc.report(table, tagger).html("en")
    assert "carries no measurement" in fc.report(table, grown).html("en")
