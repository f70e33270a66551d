"""Train `es-referrals`, or the same network on the labels of the paper's train split alone.

docs/results.md says what DATA must hold. Run the same command again to resume.
"""

import random
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import flair
import typer
from statements import statements
from titles import heading, icd_title, mentions

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES, WAITING_LIST_RULES
from flair_clinical.embeddings import VectorTable, train_word_vectors
from flair_clinical.formats.output import replacing
from flair_clinical.formats.tables import names, read_pairs
from flair_clinical.formats.text_files import read_text
from flair_clinical.tokenization import letters, load_spacy

SEED = 1
# The best on dev of the values from 0 to 0.5.
THRESHOLD = 0.5


def main(data: Path, output: Path, paper_split_only: bool = False, epochs: int = 14) -> None:
    conll = fc.read_splits(data / "waiting-list/conll")
    held_out = {letters(document.text) for document in conll["dev"] + conll["test"]}
    train, dev = conll["train"], conll["dev"]
    texts = [document.text for document in train]
    icd = read_pairs(data / "cie-10.csv", names.CODE, names.TITLE)
    unlabelled = [title for _, title in icd]
    for path in sorted((data / "spanish-clinical-text").glob("*.txt")):
        unlabelled += read_text(path).splitlines()
    if not paper_split_only:
        extra = fc.read_documents(data / "waiting-list/extra")
        # The same referrals as users have them, uncut. The last one runs on into the first dev sentence.
        raw = fc.read_documents(data / "waiting-list/brat/train")[:-1]
        train = train + extra + raw + titles(raw, train + extra) + statements(raw, 4000, SEED)
        train += [title for title in icd_titles(icd) if letters(title.text) not in held_out]
        dev = fc.read_documents(data / "waiting-list/brat/dev")
        texts += [document.text for document in extra]
        unlabelled += [row.text for row in fc.read_documents(data / "waiting-list/short-diagnoses.csv")]
    texts += [text for text in unlabelled if letters(text) not in held_out]

    corpus = fc.DocumentCorpus({"train": train, "dev": dev}, parent_types=WAITING_LIST_PARENT_TYPES)
    vectors = [general_vectors(), clinical_vectors(texts, output / "clinical.kv")]
    flair.set_seed(SEED)
    embeddings = [
        *map(fc.WordVectors, vectors),
        fc.HashedSubwordEmbeddings(size=48),
        fc.CharacterBiLSTMEmbeddings(folded=True),
        fc.WordShapeEmbeddings(),
    ]
    scheme = fc.Scheme() if paper_split_only else fc.Scheme.of(corpus.documents["train"], WAITING_LIST_RULES)
    config = fc.TaggerConfig(parent_types=WAITING_LIST_PARENT_TYPES, scheme=scheme)
    tagger = fc.MultiSingleEntityTagger(embeddings, corpus.entity_types, config)
    fc.train(tagger, corpus, output, fc.TrainingSettings(max_epochs=epochs, seed=SEED))
    tagger.config = replace(config, threshold=THRESHOLD)
    tagger.save(output / "model.safetensors", half_precision=True)


def titles(raw: list[fc.Document], sentences: list[fc.Document]) -> list[fc.Document]:
    """Most real rows are a bare diagnosis, and the corpus has none: so headings and mentions are cut out as such."""
    headings = {title.text: title for title in map(heading, raw) if title}
    alone = {mention.text: mention for document in sentences for mention in mentions(document)}
    return [*headings.values(), *random.Random(SEED).sample(list(alone.values()), 2000)]


def icd_titles(rows: list[tuple[str, str]]) -> list[fc.Document]:
    """Every category of disease or injury with a short title, and a sample of the subcategories."""
    short = {title: code for code, title in rows if re.fullmatch(r"[A-QST]\d{2,3}", code) and len(title) < 80}
    categories = [title for title, code in short.items() if len(code) == 3]
    finer = random.Random(SEED).sample([title for title, code in short.items() if len(code) > 3], 3500)
    return list(map(icd_title, categories + finer))


def general_vectors() -> VectorTable:
    """The commoner half of spaCy's words, in fewer dimensions, to keep the model under 20 MB."""
    vocabulary = load_spacy("es_core_news_md").vocab
    words = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
    return VectorTable.from_words(islice(words, 200_000), vocabulary.vectors.data).standardized(128)


def clinical_vectors(texts: list[str], path: Path) -> VectorTable:
    if not path.exists():
        random.Random(SEED).shuffle(texts)
        with replacing(path) as draft:
            train_word_vectors(texts, min_documents=3, seed=SEED).save(str(draft), separately=[])
    return VectorTable.read(path).standardized()


if __name__ == "__main__":
    typer.run(main)
