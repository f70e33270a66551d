"""Score codes, principal diagnoses and statuses from raw text, against labels that no model or rule of ours made."""

import json
from pathlib import Path

import polars as pl
import typer
from labelled import LABELS, Referral, codiesp_diagnoses, labelled_referrals
from status_corpora import nubes

import flair_clinical as fc
from flair_clinical.coding.catalogue import category_of, title_key
from flair_clinical.evaluation import Counts
from flair_clinical.records.statuses import TYPES_WITH_STATUS, Status

NUBES_SAMPLES = {"dev": range(8, 9), "test": range(9, 10)}


def main(data: Path, model: str = "es-referrals", split: str = "dev") -> None:
    for name, value in figures(data, fc.NestedTagger.load(model), split).items():
        print(f"{name}: {100 * value:.1f}")


def figures(data: Path, tagger: fc.NestedTagger, split: str) -> dict[str, float]:
    referrals = labelled_referrals(data, split)
    documents = tagger.tag([referral.text for referral in referrals])
    return {
        **disease_codes(referrals, documents),
        **principal_diagnoses(referrals, tagger),
        **(codiesp(data, tagger) if split == "test" else {}),
        "titles with their own code": title_rows(data, tagger),
        **statuses(referrals, documents),
        "statements": statements(LABELS / f"statements-{split}.jsonl", tagger),
        **scopes(data, tagger, split),
    }


def disease_codes(referrals: list[Referral], documents: list[fc.Document]) -> dict[str, float]:
    """A disease is found if one that the model gives overlaps it. A label of three characters asks for no fourth."""
    pairs = [
        (
            label.code,
            [
                e.code or ""
                for e in document.entities
                if e.type == "Disease" and label.start < e.end and e.start < label.end
            ],
        )
        for referral, document in zip(referrals, documents, strict=True)
        for label in referral.labels
        if label.code and label.kind != "Reason"
    ]
    return {
        "diseases found": mean([bool(found) for _, found in pairs]),
        "found, right category": mean([category_of(code) in map(category_of, found) for code, found in pairs]),
        "found, right subcategory": mean([any(other.startswith(code) for other in found) for code, found in pairs]),
    }


def coded(texts: list[str], tagger: fc.NestedTagger) -> pl.DataFrame:
    return fc.code_table(pl.DataFrame({"text": texts}), tagger, workers=1)


def principal_diagnoses(referrals: list[Referral], tagger: fc.NestedTagger) -> dict[str, float]:
    rows = coded([referral.text for referral in referrals], tagger)
    is_right = rows["category"].eq_missing(
        pl.Series([item.principal and category_of(item.principal.code) for item in referrals])
    )
    return {
        "principal diagnosis, right category": mean(is_right.to_list()),
        "rows not marked review": mean((~rows["review"]).to_list()),
        "of those, right category": mean(is_right.filter(~rows["review"]).to_list()),
    }


def codiesp(data: Path, tagger: fc.NestedTagger) -> dict[str, float]:
    texts, codes = zip(*codiesp_diagnoses(data, "dev"), strict=True)
    categories = coded(list(texts), tagger)["category"]
    return {"CodiEsp dev, right category": mean(categories.eq_missing(pl.Series(map(category_of, codes))).to_list())}


def title_rows(data: Path, tagger: fc.NestedTagger) -> float:
    """By the catalogue as it is published, in which several codes may share a title."""
    codes: dict[str, set[str]] = {}
    for code, title in pl.read_csv(data / "coding/deis-cie10.csv").select("code", "title").rows():
        # The codes with a slash are those of morphology.
        if "/" not in code:
            codes.setdefault(title_key(title), set()).add(code)
    rows = fc.read_documents(data / "waiting-list/short-diagnoses.csv")
    texts = [row.text for row in rows if title_key(row.text) in codes]
    return mean(
        [code in codes[title_key(text)] for text, code in zip(texts, coded(texts, tagger)["code"], strict=True)]
    )


def statuses(referrals: list[Referral], documents: list[fc.Document]) -> dict[str, float]:
    """An entity stands for the label that it overlaps most. One that overlaps none is wrong, unless it is `patient`."""
    wanted, found = set(), set()
    for number, (referral, document) in enumerate(zip(referrals, documents, strict=True)):
        wanted |= {(number, label, label.status) for label in referral.labels if label.kind != "Reason"}
        for entity in document.entities:
            label = referral.label_of(entity)
            if entity.status and not (label and label.kind == "Reason"):
                found.add((number, label or entity, entity.status))
    counts = {
        status: Counts.of(*({claim for claim in claims if claim[2] == status} for claims in (wanted, found)))
        for status in Status
        if status != Status.PATIENT
    }
    return {
        "F1 of statuses other than patient": sum(counts.values(), Counts()).f1,
        **{f"F1 of {status}, {own.gold} labels": own.f1 for status, own in counts.items() if own.gold},
    }


def statement_is_right(line: dict, document: fc.Document) -> bool:
    start, end = line["start"], line["start"] + len(line["mention"])
    found = [e.status for e in document.entities if e.type in TYPES_WITH_STATUS and e.start < end and start < e.end]
    return (found[0] if found else "none") in line["status"]


def statements(path: Path, tagger: fc.NestedTagger) -> float:
    lines = list(map(json.loads, path.read_text("utf-8").splitlines()))
    return mean(list(map(statement_is_right, lines, tagger.tag([line["text"] for line in lines]), strict=True)))


def scopes(data: Path, tagger: fc.NestedTagger, split: str) -> dict[str, float]:
    """Over the diseases that the tagger finds in NUBes. Any scope of negation counts as `negated` here."""
    pairs = [
        (allowed.split("|")[0], entity.status)
        for document, scoped in nubes(data, NUBES_SAMPLES[split], tagger)
        for entity, allowed in zip(document.entities, scoped, strict=True)
        if entity.type == "Disease"
    ]
    return {
        f"NUBes, F1 of {status}": Counts.of(
            *({n for n, pair in enumerate(pairs) if pair[side] == status} for side in (0, 1))
        ).f1
        for status in (Status.NEGATED, Status.SUSPECTED)
    }


def mean(values: list[bool]) -> float:
    return sum(values) / len(values)


if __name__ == "__main__":
    typer.run(main)
