import random
from dataclasses import replace

import pytest

import flair_clinical as fc
from tests.samples import marked, places

DISEASES = ["asma", "gota", "diabetes", "epilepsia", "hipotiroidismo", "neumonía", "artrosis"]


@pytest.fixture(scope="module")
def own_corpus(tmp_path_factory):
    """A hospital whose form marks doubt with a word of its own."""
    folder, draw, documents = tmp_path_factory.mktemp("statuses") / "brat", random.Random(1), []
    for number in range(60):
        first, second = draw.sample(DISEASES, 2)
        lines = [f"Casilla zeta: [Disease {first}]", f"Paciente con [Disease {second}]"]
        document = marked(". ".join(draw.sample(lines, 2)), f"train/{number}")
        entities = [replace(e, attributes=("Dudoso",) * (e.text == first)) for e in document.entities]
        documents.append(replace(document, entities=entities))
    fc.write_documents(documents, folder)
    return folder


def test_a_corpus_teaches_its_own_cues_and_the_rest_is_kept(run, own_corpus, tmp_path):
    assert run("train", own_corpus, "-o", tmp_path, "--status", "Dudoso=suspected", "--epochs", 12)[0] == 0
    text = "Casilla zeta: glaucoma. Paciente con obesidad. No HTA."
    before, after = (fc.NestedTagger.load(name).tag(text)[0] for name in ("es-referrals", tmp_path))
    assert [entity.status for entity in before.entities if entity.status] == ["patient", "patient", "negated"]
    assert [entity.status for entity in after.entities if entity.status] == ["suspected", "patient", "negated"]
    assert places(before) == places(after)
    assert [path.name for path in tmp_path.iterdir()] == ["model.safetensors"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--statuses"], "say what yours mean"),
        (["--status", "Dudozo=suspected"], "attribute 'Dudozo'"),
        (["--status", "Dudoso=pending"], "say what yours mean"),
        (["--status", "Dudoso=maybe"], "--status takes ATTRIBUTE=STATUS"),
    ],
)
def test_a_corpus_whose_statuses_are_not_known_is_refused(run, own_corpus, tmp_path, options, message):
    status, _, err = run("train", own_corpus, "-o", tmp_path / "out", *options)
    assert status == 1 and message in err and not (tmp_path / "out").exists()
