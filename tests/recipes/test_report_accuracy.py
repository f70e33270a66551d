import runpy
from pathlib import Path

from flair_clinical import NestedTagger, write_documents

SCRIPT = Path(__file__).parents[2] / "recipes/referrals/report_accuracy.py"


def test_scores_are_stored_in_the_file_that_the_model_came_from(tmp_path):
    NestedTagger.load("es-referrals").save(tmp_path / "model/model.safetensors")
    gold = NestedTagger.load("es-referrals").tag("Madre con asma. No HTA. Usa losartán. Pendiente ecografía.")
    write_documents(gold, tmp_path / "waiting-list/brat/dev")
    runpy.run_path(str(SCRIPT))["main"](tmp_path, str(tmp_path / "model"), store=True)
    stored = NestedTagger.load(tmp_path / "model").model_card["evaluation"]
    assert (stored["data"], stored["scores"]["Disease"]["f1"]) == ("Waiting List Corpus, dev", 1)
