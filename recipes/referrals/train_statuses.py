"""Train `es-statuses` into OUTPUT/statuses: a transformer learns our labels first, and labels more text for it.

The transformer wants a GPU. Run the same command again to resume.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import flair
import typer
from adapt_transformer import adapted
from flair.data import Sentence
from flair.embeddings import TokenEmbeddings, TransformerWordEmbeddings
from frames import Frames, joined, retyped
from labelled import LABELS, Label, Referral, corpus_documents, labelled_referrals, training_referrals
from material import SEED, Material
from status_corpora import nubes_documents, trial_documents

import flair_clinical as fc
from flair_clinical.coding.catalogue import is_visit, titles
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.datasets.base import SplitCorpus
from flair_clinical.datasets.statuses import status_sentences
from flair_clinical.embeddings import VectorTable
from flair_clinical.models import StatusConfig, StatusTagger
from flair_clinical.models.locate import MODEL_FILE
from flair_clinical.records.statuses import FINDING, TYPES_WITH_STATUS
from flair_clinical.tokenization import load_spacy
from flair_clinical.training.augmentation import varied_texts


def main(
    data: Path, output: Path, model: str = "es-referrals", statements: int = 90_000, epochs: int = 6, copies: int = 4
) -> None:
    material, tagger = Material(data, output), fc.NestedTagger.load(model)
    tagger.config = replace(tagger.config, statuses=False, codes=False)
    dev, folder = dev_documents(data, tagger), output / "teachers/statuses"
    if not (folder / MODEL_FILE).exists():
        train_teacher(material, train_documents(data, tagger, statements // 4, SEED), dev, folder)
    taught = tagger.with_statuses(StatusTagger.load(folder))
    taught.config = replace(tagger.config, statuses=True)
    train = [*train_documents(data, tagger, statements, SEED), *taught.tag(unlabelled_texts(material, copies))]
    train_student(embeddings(tagger), train, dev, output / "statuses", epochs)


def train_teacher(material: Material, train: list[fc.Document], dev: list[fc.Document], folder: Path) -> None:
    transformer = TransformerWordEmbeddings(adapted(material), fine_tune=True, subtoken_pooling="mean")
    flair.set_seed(SEED)
    teacher = StatusTagger([transformer], StatusConfig(hidden_size=128, word_dropout=0.0))
    settings = fc.TrainingSettings(learning_rate=1e-3, pretrained_learning_rate=2e-5, batch_size=64, max_epochs=2)
    fc.train(teacher, corpus_of(train, dev), folder, settings)


def train_student(
    parts: list[TokenEmbeddings], train: list[fc.Document], dev: list[fc.Document], folder: Path, epochs: int
) -> None:
    student = StatusTagger(parts, StatusConfig())
    fc.train(student, corpus_of(train, dev), folder, fc.TrainingSettings(batch_size=192, max_epochs=epochs))
    student.save(folder / MODEL_FILE, half_precision=True)


def corpus_of(train: list[fc.Document], dev: list[fc.Document]) -> SplitCorpus[Sentence]:
    splits = {"train": train, "dev": dev}
    return SplitCorpus({name: list(status_sentences(own, fc.Tokenizer())) for name, own in splits.items()}, "statuses")


def unlabelled_texts(material: Material, copies: int) -> list[str]:
    real = [document.fold_types(WAITING_LIST_PARENT_TYPES) for document in material.raw + material.extra]
    return [
        *varied_texts(real, copies, SEED),
        *varied_texts(real, copies, SEED + 1, material.donors()),
        *material.short_prose(),
    ]


def embeddings(tagger: fc.NestedTagger) -> list[TokenEmbeddings]:
    """The commonest of spaCy's words, and the tagger's clinical vectors, which know the referrals' shorthand."""
    vocabulary = load_spacy("es_core_news_md").vocab
    words = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
    general = VectorTable.from_words(islice(words, 100_000), vocabulary.vectors.data).standardized(48)
    clinical = tagger.frozen_embeddings.parts[1].table.standardized(48)
    flair.set_seed(SEED)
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
