import polars as pl

from flair_clinical import NestedTagger, report

TEXT = "Madre con asma. No HTA. Gota. Pendiente ecografía."


def test_a_reports_counts_are_scored_against_labels_and_stored_in_the_models_file(script, tmp_path, monkeypatch):
    recipe, labelled = script("recipes/referrals/report_accuracy.py"), script("recipes/referrals/labelled.py")
    marks = [(10, 14, "Disease", "J45.9", "relative"), (19, 22, "Disease", "I10", "patient")]
    marks += [(24, 28, "Disease", "M10.9", "patient"), (40, 49, "Procedure", "", "pending")]
    referral = labelled["Referral"](TEXT, [labelled["Label"](*mark, False) for mark in marks])
    monkeypatch.setitem(recipe["main"].__globals__, "labelled_referrals", lambda *_: [referral])
    NestedTagger.load("es-referrals").save(tmp_path / "model/model.safetensors")
    recipe["main"](tmp_path, str(tmp_path / "model"), store=True)
    scores = NestedTagger.load(tmp_path / "model").model_card["evaluation"]["scores"]
    # The labels wrongly give the patient the hypertension, and the scores must show that.
    assert [scores[name]["recall"] for name in ("diseases", "comorbidity", "family_history")] == [0.5, 0, 1]
    page = report(pl.DataFrame({"text": [TEXT]}), tmp_path / "model").html("en")
    assert "Found, of what is there" in page and "Category of the principal diagnosis" in page
