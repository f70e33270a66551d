from dataclasses import replace

import pytest
import torch
from flair.trainers import ModelTrainer

import flair_clinical as fc
from flair_clinical.layers import PairVectors, SpanVectors, candidate_pairs
from tests.samples import detailed_referrals, marked, small_tagger

PARENTS = {"Symptom": "Finding", "Result": "Finding"}
TEXT = "padre con gota. sin asma. fractura de pie derecho. tiene tos"


def new(corpus, **config):
    return small_tagger(types=corpus.entity_types, scheme=corpus.scheme, parent_types=PARENTS, **config)


@pytest.fixture(scope="module", params=["shared", "independent"])
def folder(request, tmp_path_factory):
    splits = {"train": detailed_referrals(80, "train"), "dev": detailed_referrals(10, "dev")}
    corpus, folder = fc.DocumentCorpus(splits, parent_types=PARENTS), tmp_path_factory.mktemp("details")
    settings = fc.TrainingSettings(max_epochs=8, learning_rate=0.02, batch_size=8)
    fc.train(new(corpus, mode=request.param), corpus, folder, settings)
    return folder


@pytest.fixture(scope="module")
def tagger(folder):
    return fc.MultiSingleEntityTagger.load(folder)


def test_tag_gives_subtypes_attributes_and_relations(tagger):
    (document,) = tagger.tag(["\n" + TEXT])
    assert [(e.text, e.subtype, e.attributes) for e in document.entities] == [
        ("padre", None, ()),
        ("gota", None, ()),
        ("asma", None, ("Negated",)),
        ("fractura de pie derecho", None, ()),
        ("pie derecho", None, ("Side=derecho",)),
        ("tos", "Symptom", ()),
    ]
    assert document.relations == [fc.Relation("Has", 0, 1), fc.Relation("Site", 3, 4)]


def test_relations_on_a_later_line_point_into_that_line(tagger):
    (document,) = tagger.tag(["presenta anemia\nmadre con gota"])
    assert document.relations == [fc.Relation("Has", 1, 2)]


def test_predict_gives_the_same_as_flair_labels_and_replaces_earlier_ones(tagger):
    sentence = tagger.make_sentence(TEXT)
    tagger.predict(sentence)
    tagger.predict(sentence)
    assert [(label.data_point.text, label.value) for label in sentence.get_labels("attribute")] == [
        ("asma", "Negated"),
        ("pie derecho", "Side=derecho"),
    ]
    assert [label.value for label in sentence.get_labels("subtype")] == ["Symptom"]
    assert [(link.first.text, link.tag, link.second.text) for link in sentence.get_relations("relation")] == [
        ("padre", "Has", "gota"),
        ("fractura de pie derecho", "Site", "pie derecho"),
    ]


def test_details_reach_brat_and_evaluate(folder, run, tmp_path):
    assert run("tag", "--text", TEXT, "-m", folder, "-o", tmp_path / "brat")[0] == 0
    (document,) = fc.read_documents(tmp_path / "brat")
    assert (document.entities[2].attributes, document.entities[5].type) == (("Negated",), "Symptom")
    assert [relation.type for relation in document.relations] == ["Has", "Site"]
    fc.write_documents(detailed_referrals(10, "test"), tmp_path / "gold")
    lines = {
        line.split()[0]: line.split()
        for line in run("evaluate", tmp_path / "gold", "-m", folder)[1].split("\n")
        if line
    }
    assert all(float(lines[name][5]) > 90 < float(lines[name][8]) for name in ("Subtypes", "Negated", "Has"))


def test_describe_keeps_the_given_entities_and_forgets_their_details(tagger):
    given = marked("[Unknown x] sin [Disease asma]. presenta [Disease gota]")
    given.entities[2] = replace(given.entities[2], attributes=("Negated",))
    (document,) = tagger.describe([given])
    assert [(e.text, e.attributes) for e in document.entities] == [("x", ()), ("asma", ("Negated",)), ("gota", ())]


def gradients(document, of):
    corpus = fc.DocumentCorpus({"train": [document, *detailed_referrals(20, "train")]}, parent_types=PARENTS)
    tagger = new(corpus)
    tagger.forward_loss([corpus.train[0]])[0].backward()
    return of(tagger.branches[0]).weight.grad


def test_a_source_without_attributes_does_not_teach_their_absence(tmp_path):
    document = marked("sin [Disease asma]")
    assert gradients(document, lambda branch: branch.details.of_entities.output).any()
    fc.write_documents([document], tmp_path / "a.conll")
    fc.write_documents(fc.read_documents(tmp_path / "a.conll"), tmp_path / "a.jsonl")
    assert gradients(*fc.read_documents(tmp_path / "a.jsonl"), lambda branch: branch.details.of_entities.output) is None


def test_a_type_that_was_not_annotated_is_not_taught():
    document = replace(marked("[Disease fractura de pie]"), annotated_types=("Disease",))
    by_type = gradients(document, lambda branch: branch.output).view(4, -1).any(1)
    assert by_type.tolist() == [False, True, False, False]


def test_flairs_trainer_leaves_the_gold_details_as_they_were(tmp_path):
    corpus = fc.DocumentCorpus({name: detailed_referrals(8, name) for name in ("train", "dev")}, parent_types=PARENTS)
    tagger = new(corpus)
    before = [tagger.gold_spans(sentence) for sentence in corpus.dev]
    ModelTrainer(tagger, corpus).train(tmp_path, max_epochs=1)
    assert [tagger.gold_spans(sentence) for sentence in corpus.dev] == before
    assert any(span.details for spans in before for span in spans)


def test_a_relation_across_lines_is_counted():
    document = replace(marked("[Family_Member madre]\n[Disease asma]"), relations=[fc.Relation("Has", 0, 1)])
    assert fc.DocumentCorpus({"train": [document]}).losses == {"relations left out because they join two lines": 1}


def test_span_and_pair_vectors_read_their_own_sequence_alone():
    torch.manual_seed(1)
    spans = torch.tensor([[0, 0, 0, 1], [0, 1, 3, 5], [1, 0, 0, 4], [1, 1, 1, 2], [1, 1, 4, 5]])
    pairs = candidate_pairs(spans, torch.tensor([[False, True], [False, False]]))
    assert pairs.tolist() == [[0, 1], [2, 3], [2, 4]]
    states, of_spans, of_pairs = torch.randn(5, 2, 6), SpanVectors(6, 2, 8), PairVectors(6, 2, 8)
    together = of_pairs(states, spans, of_spans(states, spans), pairs)
    own, second = spans[2:] * torch.tensor([0, 1, 1, 1]), states[:, 1:].contiguous()
    torch.testing.assert_close(together[1:], of_pairs(second, own, of_spans(second, own), pairs[1:] - 2))
