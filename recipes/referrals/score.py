"""Print the strict scores in docs/results.md, for a model and a split of the Waiting List corpus."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

import typer
from flair.data import Sentence
from titles import heading

import flair_clinical as fc
from flair_clinical.pipeline import predictions_of


def main(data: Path, model: str = "es-referrals", split: str = "dev") -> None:
    tagger = fc.MultiSingleEntityTagger.load(model)
    conll = fc.read_splits(data / "waiting-list/conll")
    raw = fc.read_documents(data / "waiting-list/brat" / split)
    seen = {document.text for document in conll["train"]}
    views = {
        "CoNLL": conll[split],
        "CoNLL, sentences that are not in train": [document for document in conll[split] if document.text not in seen],
        "raw text": raw,
        "raw text in capitals": respelled(raw, str.upper),
        "raw text in small letters": respelled(raw, str.lower),
        "raw text without accents": respelled(raw, lambda character: unicodedata.normalize("NFD", character)[0]),
        "raw text wrapped at 72 columns": list(map(wrapped, raw)),
        "raw text, headings alone": [title for title in map(heading, raw) if title],
    }
    scores = {name: fc.score_tagger(tagger, documents) for name, documents in views.items()}
    scores["raw text, Flair's tokens"] = fc.score_tagger(tagger, list(map(with_flair_tokens, raw)))
    for name, score in scores.items():
        counts = score.strict
        print(
            f"{name:40} P {counts.precision:.2%}  R {counts.recall:.2%}  F1 {counts.f1:.2%}  ({counts.gold} entities)"
        )
    print_calibration(*predictions_of(tagger, raw))


def print_calibration(gold: list[fc.Document], predicted: list[fc.Document]) -> None:
    judged = []
    for wanted, found in zip(gold, predicted, strict=True):
        places = {(entity.start, entity.end, entity.type) for entity in wanted.entities}
        judged += [(entity.score, (entity.start, entity.end, entity.type) in places) for entity in found.entities]
    for low, high in pairwise((0.5, 0.65, 0.85, 0.95, 1.0)):
        if own := [is_right for score, is_right in judged if low <= score < high or score == high == 1]:
            print(f"scored {low:.2f} to {high:.2f}: {mean(own):.0%} of {len(own)} are right")


def respelled(documents: list[fc.Document], change: Callable[[str], str]) -> list[fc.Document]:
    def same_length(character: str) -> str:
        return changed if len(changed := change(character)) == 1 else character

    return [replace(document, text="".join(map(same_length, document.text))) for document in documents]


def wrapped(document: fc.Document) -> fc.Document:
    return replace(document, text=re.sub(r"(?=.{73})(.{1,72}) ", "\\1\n", document.text))


def with_flair_tokens(document: fc.Document) -> fc.Document:
    """The tokens that `predict` gets from `Sentence(text)`."""
    return replace(document, tokens=[(token.start_position, token.end_position) for token in Sentence(document.text)])


if __name__ == "__main__":
    typer.run(main)
