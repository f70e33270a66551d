"""spaCy's flat recogniser and its span categoriser, with their default networks, trained on our train split."""

import random
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Span
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, minibatch

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.formats.output import replacing

CONFIGS = {
    "ner": {},
    "spancat": {"suggester": {"@misc": "spacy.ngram_range_suggester.v1", "min_size": 1, "max_size": 12}},
}


def referrals(data: Path, split: str) -> list[fc.Document]:
    documents = fc.read_documents(data / "waiting-list/brat" / split)
    return [document.fold_types(WAITING_LIST_PARENT_TYPES) for document in documents]


def train_peer(kind: str, data: Path, path: Path, epochs: int) -> None:
    """Keep the best epoch on dev. The flat recogniser learns the outermost entities."""
    fix_random_seed(1)
    nlp = spacy.blank("es")
    nlp.add_pipe(kind, config=CONFIGS[kind])
    examples, dev = [_example(nlp, document) for document in referrals(data, "train")], referrals(data, "dev")
    optimizer, epochs_seen = nlp.initialize(lambda: examples), []
    for _ in range(epochs):
        random.shuffle(examples)
        for batch in minibatch(examples, 8):
            nlp.update(batch, sgd=optimizer, drop=0.1)
        found = tag(nlp, [document.text for document in dev])
        epochs_seen.append((fc.score_entities(dev, found).strict.f1, nlp.to_bytes()))
    with replacing(path) as draft:
        nlp.from_bytes(max(epochs_seen)[1]).to_disk(draft)


def tag(nlp: Language, texts: Iterable[str]) -> list[fc.Document]:
    return [fc.Document(doc.text, list(map(_entity, doc.spans.get("sc", doc.ents)))) for doc in nlp.pipe(texts)]


def _entity(span: Span) -> fc.Entity:
    return fc.Entity(span.start_char, span.end_char, span.text, span.label_)


def _example(nlp: Language, document: fc.Document) -> Example:
    gold = nlp.make_doc(document.text)
    spans = [gold.char_span(e.start, e.end, e.type, alignment_mode="expand") for e in document.entities]
    gold.spans["sc"] = [span for span in spans if span and not (span[0].is_space or span[-1].is_space)]
    gold.ents = filter_spans(gold.spans["sc"])
    return Example(nlp.make_doc(document.text), gold)
