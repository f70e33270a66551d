"""Train the chooser of principal diagnoses on what the shipped models find, and write it to OUTPUT."""

import random
import re
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import torch
import typer
from frames import Frames, retyped, screening
from labelled import (
    LABELS,
    Referral,
    codiesp_diagnoses,
    held_out_sentences,
    labelled_referrals,
    rows_of,
    training_referrals,
)
from safetensors.torch import save_file
from sklearn.linear_model import LogisticRegression

import flair_clinical as fc
from flair_clinical.coding.catalogue import category_of
from flair_clinical.models.nested.inference import TokenizedText
from flair_clinical.tokenization import letters
from flair_clinical.waiting_list.chooser import Chooser, evidence, feature_rows, likeliest
from flair_clinical.waiting_list.reader import ReferralReader
from flair_clinical.waiting_list.reasons import Reason, features

# Model-written ways to say why a patient is sent (R), beside what else they have (A).
ASKING = (
    "se deriva por|derivo por|derivado por|consulta por|acude por|motivo de consulta:|motivo de derivación:|motivo:|"
    "solicito evaluación por|favor evaluar|se solicita manejo de|para estudio de|ahora con|actualmente presenta|"
    "interconsulta por|envío por|requiere especialista por|sospecha de|obs|descartar|viene por|hoy con|dg:|refiere"
)
BACKGROUND = (
    "{A}|{A}|{A} en control|{A} en tratamiento|paciente con {A}|antecedentes de {A}|antecedentes: {A}|ant. {A}|"
    "portador de {A}|comorbilidades: {A}|usuaria con {A} en tto|{A} compensada|con historia de {A}|mórbidos: {A}"
)


class Example(NamedTuple):
    reasons: list[Reason]
    features: list[list[str]]
    category: str

    @property
    def is_right(self) -> list[bool]:
        return [category_of(reason.coding.icd) == self.category for reason in self.reasons]


def main(data: Path, output: Path, epochs: int = 8, seed: int = 1) -> None:
    draw, reader = random.Random(seed), ReferralReader(fc.NestedTagger.load("es-referrals"))
    train, dev = training_referrals(data), labelled_referrals(data, "dev")
    rows = [*with_principal(train), *made_up(train, draw, 1500), *short_rows(data, draw)]
    chooser = fitted([example for example in examples(reader, rows) if any(example.is_right)], epochs, seed)
    calibrate(chooser, examples(reader, list(with_principal(dev))))
    save_file(chooser.state_dict(), output)


def with_principal(referrals: list[Referral]) -> Iterator[tuple[str, str]]:
    return ((referral.text, referral.principal.code) for referral in referrals if referral.principal)


def made_up(referrals: list[Referral], draw: random.Random, count: int) -> Iterator[tuple[str, str]]:
    """The corpus has no short referral that names other diseases beside its reason."""
    plain = [(text[label.start : label.end], label) for text, labels in referrals for label in labels if label.code]
    plain = [(mention, label) for mention, label in plain if re.fullmatch(r"\w+( \w+){0,3}", mention)]
    reasons = [(mention, label.code) for mention, label in plain if label.is_principal or draw.random() < 0.2]
    others = [mention for mention, label in plain if not label.is_principal and label.code[0] not in "KRZ"]
    for reason, code in draw.choices(reasons, k=count):
        background = draw.choice(BACKGROUND.split("|")).format(
            A=draw.choice([", ", " y "]).join(draw.sample(others, draw.randint(1, 3)))
        )
        parts = [background, f"{draw.choice(ASKING.split('|'))} {reason}"][:: 1 if draw.random() < 0.7 else -1]
        yield retyped(fc.Document(draw.choice([", ", ". "]).join(parts)), draw).text, code
    yield from (screening(reason, code, draw) for reason, code in draw.choices(reasons, k=count // 10) if code < "K")
    # A sentence is not one diagnosis, though it is as short as a title.
    coder = fc.Coder()
    for statement in Frames(referrals, draw.randrange(1000)).statements(count):
        diseases = [e.text for e in statement.entities if e.type == "Disease" and e.status in ("patient", "suspected")]
        if len(diseases) == 1:
            yield statement.text, coder.code(diseases)[0].icd


def short_rows(data: Path, draw: random.Random) -> list[tuple[str, str]]:
    held_out = held_out_sentences(data)
    terms = [(term, code) for term, code in rows_of(LABELS / "terms.csv") if code and letters(term) not in held_out]
    return terms + draw.sample(sorted(set(codiesp_diagnoses(data, "train"))), 1500)


def examples(reader: ReferralReader, rows: list[tuple[str, str]]) -> list[Example]:
    tagged, reasons = reader.reasons([TokenizedText(text, reader.tagger.text_tokenizer(text)) for text, _ in rows])
    return [
        Example(rivals, features(words, rivals), category_of(code))
        for words, rivals, (_, code) in zip(tagged.words, reasons, rows, strict=True)
        if rivals
    ]


def fitted(train: list[Example], epochs: int, seed: int) -> Chooser:
    torch.manual_seed(seed)
    chooser, draw = Chooser(), random.Random(seed)
    torch.nn.init.normal_(chooser.features, std=0.01)
    torch.nn.init.normal_(chooser.output, std=0.2)
    train = [example for example in train if not all(example.is_right)]
    optimizer = torch.optim.AdamW(chooser.parameters(), 0.005, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * (len(train) // 32 + 1))
    for _ in range(epochs):
        for batch in batched(draw.sample(train, len(train)), 32, strict=False):
            rows, starts = feature_rows([row for example in batch for row in example.features])
            scores = chooser(rows, starts, torch.dropout(torch.ones(len(rows)), 0.3, train=True))
            by_text = zip(batch, scores.split([len(example.reasons) for example in batch]), strict=True)
            loss = sum(own.logsumexp(0) - own[example.is_right].logsumexp(0) for example, own in by_text)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    return chooser


@torch.no_grad()
def calibrate(chooser: Chooser, dev: list[Example]) -> None:
    chosen = [likeliest(example.reasons, chooser(*feature_rows(example.features)).tolist()) for example in dev]
    is_right = [
        category_of(reason.coding.icd) == example.category for (reason, _), example in zip(chosen, dev, strict=True)
    ]
    rows = [evidence(*choice, example.reasons) for choice, example in zip(chosen, dev, strict=True)]
    regression = LogisticRegression().fit(rows, is_right)
    chooser.calibration.copy_(torch.tensor([*regression.coef_[0], *regression.intercept_]))
    print(f"The right category for {sum(is_right) / len(dev):.1%} of the dev referrals.")


if __name__ == "__main__":
    typer.run(main)
