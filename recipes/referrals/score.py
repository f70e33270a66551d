"""Print the strict scores in docs/results.md, for a model and a split of the Waiting List corpus."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from flair.data import Label, Sentence
from titles import heading

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.evaluation import calibration_table
from flair_clinical.pipeline import predictions_of


def main(
    data: Path,
    model: Annotated[list[str] | None, typer.Option(help="By default, es-referrals. Several make an ensemble.")] = None,
    split: str = "dev",
    forms: Annotated[bool, typer.Option(help="Also score other forms of the raw text.")] = True,
) -> None:
    members = list(map(fc.NestedTagger.load, model or ["es-referrals"]))
    tagger = fc.Ensemble(members, threshold=0.5) if members[1:] else members[0]
    conll = fc.read_splits(data / "waiting-list/conll")
    # A model of the CoNLL files has never seen the fine types, and so does not know how to fold them.
    raw = [item.fold_types(WAITING_LIST_PARENT_TYPES) for item in fc.read_documents(data / "waiting-list/brat" / split)]
    seen = {document.text for document in conll["train"]}
    views = {
        "CoNLL": conll[split],
        "CoNLL, sentences that are not in train": [document for document in conll[split] if document.text not in seen],
        "raw text": raw,
    }
    for name, documents in (views | (other_forms(raw) if forms else {})).items():
        gold, predicted = predictions_of(tagger, documents)
        f1, low, high = (100 * value for value in fc.bootstrap_intervals(gold, predicted).scores["strict"])
        print(f"{name:40} F1 {f1:.2f} ({low:.1f}-{high:.1f}), {sum(len(item.entities) for item in gold)} entities")
        if name == "raw text":
            print(calibration_table(gold, predicted))
    if forms and isinstance(tagger, fc.NestedTagger):
        f1 = fc.score_entities(raw, by_predict(tagger, raw)).strict.f1
        print(f"{'raw text, by predict(Sentence(text))':40} F1 {100 * f1:.2f}")


def other_forms(raw: list[fc.Document]) -> dict[str, list[fc.Document]]:
    return {
        "raw text in capitals": respelled(raw, str.upper),
        "raw text in small letters": respelled(raw, str.lower),
        "raw text without accents": respelled(raw, lambda character: unicodedata.normalize("NFD", character)[0]),
        "raw text wrapped at 72 columns": list(map(wrapped, raw)),
        "raw text, headings alone": [title for title in map(heading, raw) if title],
    }


def respelled(documents: list[fc.Document], change: Callable[[str], str]) -> list[fc.Document]:
    def same_length(character: str) -> str:
        return changed if len(changed := change(character)) == 1 else character

    return [replace(document, text="".join(map(same_length, document.text))) for document in documents]


def wrapped(document: fc.Document) -> fc.Document:
    return replace(document, text=re.sub(r"(?=.{73})(.{1,72}) ", "\\1\n", document.text))


def by_predict(tagger: fc.NestedTagger, documents: list[fc.Document]) -> list[fc.Document]:
    """What a Flair user gets from `predict(Sentence(text))`."""
    sentences = [Sentence(document.text) for document in documents]
    tagger.predict(sentences)
    return [
        replace(document, entities=[_entity(label) for label in sentence.get_labels("ner")], relations=[])
        for document, sentence in zip(documents, sentences, strict=True)
    ]


def _entity(label: Label) -> fc.Entity:
    span = label.data_point
    return fc.Entity(span.start_position, span.end_position, span.text, label.value)


if __name__ == "__main__":
    typer.run(main)
