"""Measure a report's counts against the labels. With --store, write that into the model file, for reports to show."""

from collections import defaultdict
from pathlib import Path

import typer
from labelled import Referral, labelled_referrals

import flair_clinical as fc
from flair_clinical.coding.catalogue import category_of, title_key
from flair_clinical.evaluation import Counts
from flair_clinical.models.locate import model_file
from flair_clinical.waiting_list.batches import referral_reader
from flair_clinical.waiting_list.facts import Facts, facts_of

MEASURES = ("comorbidity", "polypharmacy", "pending_procedures", "family_history")


def main(data: Path, model: str = "es-referrals", split: str = "dev", store: bool = False) -> None:
    tagger = fc.NestedTagger.load(model)
    rows = accuracy(labelled_referrals(data, split), tagger)
    for name, counts in rows.items():
        print(f"{name:20} P {counts.precision:.1%}  R {counts.recall:.1%}  found {counts.predicted} of {counts.gold}")
    if store:
        evaluation = {"data": f"Waiting List Corpus, {split}", "scores": {k: v.to_dict() for k, v in rows.items()}}
        tagger.model_card = {**(tagger.model_card or {}), "evaluation": evaluation}
        tagger.save(model_file(model), half_precision=True)


def accuracy(referrals: list[Referral], tagger: fc.NestedTagger) -> dict[str, Counts]:
    rows = dict.fromkeys(("principal", "diseases", *MEASURES), Counts())
    coder = fc.Coder()
    with referral_reader(tagger, coder, workers=1) as read:
        for labelled, found in zip(referrals, read(referral.text for referral in referrals), strict=True):
            sides = by_labels(labelled), by_report(facts_of(found, coder))
            rows = {name: counts + Counts.of(*(side[name] for side in sides)) for name, counts in rows.items()}
    return rows


def by_labels(referral: Referral) -> dict[str, set[object]]:
    """Straight from the labels' codes and statuses, with none of the report's own reasoning."""
    named: dict[tuple[str, str], set[object]] = defaultdict(set)
    for start, end, kind, code, status, _ in referral.labels:
        if kind in ("Medication", "Procedure"):
            named[kind, status].add(title_key(referral.text[start:end]))
        elif code and kind != "Reason":
            named["Disease", status].add(category_of(code))
    holds = (
        len(named["Disease", "patient"]) > 1,
        len(named["Medication", "patient"]) > 1,
        named["Procedure", "pending"],
        named["Disease", "relative"],
    )
    measures = {name: {name} if value else set() for name, value in zip(MEASURES, holds, strict=True)}
    principal: set[object] = {category_of(referral.principal.code)} if referral.principal else set()
    return {"principal": principal, "diseases": named["Disease", "patient"], **measures}


def by_report(facts: Facts) -> dict[str, set[object]]:
    measures = {name: {name} if name in facts.measures else set() for name in MEASURES}
    diseases = {category_of(mention.term.code or mention.term.key) for mention in facts.named["diseases"]}
    return {"principal": {facts.principal.category} - {None}, "diseases": diseases, **measures}


if __name__ == "__main__":
    typer.run(main)
