"""The model-made labels in `recipes/labels`, joined to the corpora that they point into."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import flair_clinical as fc
from flair_clinical.tokenization import letters

LABELS = Path(__file__).parents[1] / "labels"


class Label(NamedTuple):
    start: int
    end: int
    kind: str
    code: str
    status: str
    is_principal: bool


class Referral(NamedTuple):
    text: str
    labels: list[Label]

    @property
    def principal(self) -> Label | None:
        return next((label for label in self.labels if label.is_principal and label.code), None)

    def label_of(self, entity: fc.Entity) -> Label | None:
        """The label of the entity's type that shares most of its text."""
        kinds = (entity.type, "Adjective", "Reason") if entity.type == "Disease" else (entity.type,)
        shares = {label: overlap(label, entity) for label in self.labels if label.kind in kinds}
        return max(filter(shares.get, shares), key=shares.__getitem__, default=None)


def overlap(label: Label, entity: fc.Entity) -> float:
    shared = min(label.end, entity.end) - max(label.start, entity.start)
    return max(shared, 0) / (max(label.end, entity.end) - min(label.start, entity.start))


def labelled_referrals(data: Path, split: str) -> list[Referral]:
    """Of `train`, `dev` or `test`; or of `extra`, the later release's sentences that name anything."""
    labels = defaultdict(list)
    for name, start, end, kind, code, status, principal in rows_of(LABELS / f"referrals-{split}.csv"):
        labels[name].append(Label(int(start), int(end), kind, code, status, principal == "1"))
    return [
        Referral(item.text, labels[item.id])
        for item in corpus_documents(data, split)
        if split != "extra" or labels[item.id]
    ]


def training_referrals(data: Path) -> list[Referral]:
    return [*labelled_referrals(data, "train"), *labelled_referrals(data, "extra")]


def corpus_documents(data: Path, split: str) -> list[fc.Document]:
    documents = fc.read_documents(data / "waiting-list" / (split if split == "extra" else f"brat/{split}"))
    # The last train referral runs on into the first dev sentence.
    return documents[:-1] if split == "train" else documents


def codiesp_diagnoses(data: Path, split: str) -> list[tuple[str, str]]:
    """Each mention's text and its code, which is of ICD-10-CM, cut to four characters."""
    lines = (data / "coding/codiesp" / split / "spans.tsv").read_text("utf-8").splitlines()
    fields = (line.split("\t") for line in lines)
    return [(text, code.upper()[:5]) for _, kind, code, text, _ in fields if kind == "DIAGNOSTICO"]


def written_wordings() -> list[tuple[str, str]]:
    """Model-written ways to say a diagnosis, as (code, text)."""
    lines = (line.split(" ", 1) for line in (LABELS / "wordings.txt").read_text("utf-8").splitlines())
    return [(code, text) for code, texts in lines for text in texts.split("; ")]


def held_out_sentences(data: Path) -> set[str]:
    """The `letters` of the dev and test sentences, which some short diagnoses repeat."""
    conll = fc.read_splits(data / "waiting-list/conll")
    return {letters(document.text) for document in conll["dev"] + conll["test"]}


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))[1:]
