"""Measure what a report's counts rest on. With --store, write that into the model file, for its reports to show."""

from pathlib import Path

import typer
from flair_clinical.coding.mentions import mentions_of

import flair_clinical as fc
from flair_clinical.coding.terms import Terms
from flair_clinical.evaluation import Counts
from flair_clinical.models.locate import model_file
from flair_clinical.pipeline import predictions_of
from flair_clinical.waiting_list.facts import facts_of

FACTS = {
    "diseases": ("diseases",),
    "comorbidity": ("summary", "comorbidity"),
    "polypharmacy": ("summary", "polypharmacy"),
    "pending_procedures": ("summary", "pending_procedures"),
    "family_history": ("summary", "family_history"),
}


def main(data: Path, model: str = "es-referrals", split: str = "dev", store: bool = False) -> None:
    tagger, terms = fc.MultiSingleEntityTagger.load(model), Terms()
    gold, predicted = predictions_of(tagger, fc.read_documents(data / "waiting-list/brat" / split))
    scores = fc.score_tagger(tagger, gold, predicted)
    rows = {name: scores.strict_by_type[name] for name in ("Disease", "Medication", "Procedure")}
    rows |= {name: scores.details.rows()[name] for name in ("Negated", "Pending", "Has")}
    rows |= dict.fromkeys(FACTS, Counts())
    for pair in zip(gold, predicted, strict=True):
        wanted, found = (set(facts_of(document.text, mentions_of(document, terms))) for document in pair)
        for name, start in FACTS.items():
            rows[name] += Counts(
                *(sum(f[: len(start)] == start for f in facts) for facts in (wanted & found, found, wanted))
            )
    for name, counts in rows.items():
        print(f"{name:20} P {counts.precision:.1%}  R {counts.recall:.1%}  found {counts.predicted} of {counts.gold}")
    if store:
        evaluation = {"data": f"Waiting List Corpus, {split}", "scores": {k: v.to_dict() for k, v in rows.items()}}
        tagger.model_card = {**(tagger.model_card or {}), "evaluation": evaluation}
        tagger.save(model_file(model), half_precision=True)


if __name__ == "__main__":
    typer.run(main)
