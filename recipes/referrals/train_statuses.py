"""Train `es-statuses` into the folder OUTPUT. Run the same command again to resume."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import flair
import typer
from frames import Frames, joined, retyped
from labelled import LABELS, Label, Referral, corpus_documents, labelled_referrals, training_referrals
from status_corpora import nubes_documents, trial_documents

import flair_clinical as fc
from flair_clinical.coding.catalogue import is_visit, titles
from flair_clinical.datasets.base import SplitCorpus
from flair_clinical.datasets.statuses import status_sentences
from flair_clinical.embeddings import VectorTable
from flair_clinical.models import StatusConfig, StatusTagger
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.records.statuses import FINDING, TYPES_WITH_STATUS
from flair_clinical.tokenization import load_spacy


def main(
    data: Path, output: Path, model: str = "es-referrals", statements: int = 90_000, epochs: int = 6, seed: int = 1
) -> None:
    tagger = fc.NestedTagger.load(model)
    tagger.config = replace(tagger.config, statuses=False, codes=False)
    splits = {"train": train_documents(data, tagger, statements, seed), "dev": dev_documents(data, tagger)}
    sentences = {name: list(status_sentences(documents, tagger.text_tokenizer)) for name, documents in splits.items()}
    flair.set_seed(seed)
    student = StatusTagger(embeddings(tagger), StatusConfig())
    settings = fc.TrainingSettings(batch_size=64, max_epochs=epochs, seed=seed)
    fc.train(student, SplitCorpus(sentences, "statuses"), output, settings)
    student.save(output / MODEL_FILE, half_precision=True)


def embeddings(tagger: fc.NestedTagger) -> list[flair.embeddings.TokenEmbeddings]:
    """The commonest of spaCy's words, and the tagger's clinical vectors, which know the referrals' shorthand."""
    vocabulary = load_spacy("es_core_news_md").vocab
    words = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
    general = VectorTable.from_words(islice(words, 100_000), vocabulary.vectors.data).standardized(48)
    clinical = tagger.frozen_embeddings.parts[1].table.standardized(48)
    return [
        *map(fc.WordVectors, (general, clinical)),
        fc.HashedSubwordEmbeddings(40, 30_000),
        fc.WordShapeEmbeddings(8),
    ]


def train_documents(data: Path, tagger: fc.NestedTagger, statements: int, seed: int) -> list[fc.Document]:
    draw, referrals = random.Random(seed), training_referrals(data)
    frames, annotated = Frames(referrals, seed), {item.text: item for item in corpus_documents(data, "train")}
    real = [as_annotated(referral, annotated.get(referral.text, fc.Document(""))) for referral in referrals]
    rare = [
        document
        for document in real
        if any(e.status not in ("patient", "pending", *_OF_FINDINGS) for e in document.entities)
    ]
    # A statement within a referral shows that a cue's reach ends.
    mixed = [
        joined(draw.sample([draw.choice(real), statement], 2), draw) for statement in frames.statements(len(real) // 2)
    ]
    return [
        *real,
        *as_tagged(referrals, tagger),
        *(retyped(document, draw) for document in 2 * rare),
        *mixed,
        *frames.statements(statements // 2),
        *as_tagged(list(map(as_referral, frames.statements(statements // 2))), tagger),
        *title_documents(tagger, draw),
        *nubes_documents(data, range(1, 8), tagger),
        *trial_documents(data),
    ]


def dev_documents(data: Path, tagger: fc.NestedTagger) -> list[fc.Document]:
    lines = map(json.loads, (LABELS / "statements-dev.jsonl").read_text("utf-8").splitlines())
    statements = []
    for line in lines:
        (found,) = tagger.tag(line["text"])
        allowed = "|".join(line["status"])
        entities = [replace(e, status=allowed if e.start <= line["start"] < e.end else None) for e in found.entities]
        statements.append(fc.Document(found.text, [entity for entity in entities if entity.type in TYPES_WITH_STATUS]))
    return [
        *as_tagged(labelled_referrals(data, "dev"), tagger),
        *statements,
        *nubes_documents(data, range(8, 9), tagger),
    ]


_OF_FINDINGS = _DENIED, _STATED = "negated", "patient|suspected|past|relative"


def as_annotated(referral: Referral, annotated: fc.Document) -> fc.Document:
    """The labelled mentions, and the corpus's findings, of which it says only whether they are denied."""
    kinds = {"Adjective": "Disease", "Reason": FINDING}
    entities = [
        fc.Entity(label.start, label.end, "", kinds.get(label.kind, label.kind), status=label.status)
        for label in referral.labels
    ]
    entities += [
        replace(entity, type=FINDING, fragments=(), status=_DENIED if "Negated" in entity.attributes else _STATED)
        for entity in annotated.entities
        if entity.type in ("Sign_or_Symptom", "Clinical_Finding")
    ]
    return fc.Document(referral.text, entities)


def as_referral(statement: fc.Document) -> Referral:
    return Referral(statement.text, [Label(e.start, e.end, e.type, "", e.status, False) for e in statement.entities])


def as_tagged(referrals: list[Referral], tagger: fc.NestedTagger) -> Iterator[fc.Document]:
    """The entities that the tagger finds, each with the status of the labelled mention that it overlaps."""
    for referral, found in zip(referrals, tagger.tag([referral.text for referral in referrals]), strict=True):
        entities = [entity for entity in found.entities if entity.type in TYPES_WITH_STATUS]
        labels = map(referral.label_of, entities)
        yield fc.Document(
            found.text, [replace(e, status=label and label.status) for e, label in zip(entities, labels, strict=True)]
        )


def title_documents(tagger: fc.NestedTagger, draw: random.Random) -> Iterator[fc.Document]:
    """Most rows of a real list are a title alone, and words such as *no especificada* or *sin* deny nothing there."""
    codes = [code for code in titles() if len(code) <= 5 and code < "U" and draw.random() < 0.3]
    codes += 3 * list(filter(is_visit, titles()))
    texts = [retyped(fc.Document(titles()[code]), draw).text for code in codes]
    for code, found in zip(codes, tagger.tag(texts), strict=True):
        status = "visit" if is_visit(code) else "suspected" if titles()[code].startswith("Sospecha") else "patient"
        entities = [e for e in found.entities if e.type in (*TYPES_WITH_STATUS, FINDING)]
        yield fc.Document(
            found.text, [replace(e, status=status) if is_visit(code) or not e.start else e for e in entities]
        )


if __name__ == "__main__":
    typer.run(main)
