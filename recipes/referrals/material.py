"""What the referral models learn from. docs/results.md says what DATA must hold."""

import random
import re
from functools import cached_property
from itertools import islice
from pathlib import Path

from flair.embeddings import TokenEmbeddings
from statements import statements
from titles import heading, icd_title, mentions

import flair_clinical as fc
from flair_clinical.embeddings import VectorTable, train_word_vectors
from flair_clinical.formats.output import replacing
from flair_clinical.formats.tables import names, read_pairs
from flair_clinical.formats.text_files import read_text
from flair_clinical.tokenization import letters, load_spacy

SEED = 1
STATEMENTS = 4000


def sample[T](items: list[T], most: int) -> list[T]:
    return random.Random(SEED).sample(items, min(most, len(items)))


class Material:
    """Unlabelled text and ICD-10 titles come without any line that equals a dev or test sentence."""

    def __init__(self, data: Path, output: Path) -> None:
        self.data, self.output = data, output
        conll = fc.read_splits(data / "waiting-list/conll")
        self.train, self.dev = conll["train"], conll["dev"]
        self.extra = fc.read_documents(data / "waiting-list/extra")
        self._held_out = {letters(document.text) for document in conll["dev"] + conll["test"]}
        self._icd = read_pairs(data / "cie-10.csv", names.CODE, names.TITLE)

    @cached_property
    def raw(self) -> list[fc.Document]:
        """The train referrals as users have them, uncut. The last one runs on into the first dev sentence."""
        return fc.read_documents(self.data / "waiting-list/brat/train")[:-1]

    @cached_property
    def raw_dev(self) -> list[fc.Document]:
        return fc.read_documents(self.data / "waiting-list/brat/dev")

    @cached_property
    def made_up(self) -> list[fc.Document]:
        """Most real rows are a bare diagnosis, and the corpus has none: so headings and mentions stand alone too."""
        headings = {title.text: title for title in map(heading, self.raw) if title}
        alone = {mention.text: mention for document in self.train + self.extra for mention in mentions(document)}
        titles = [*headings.values(), *sample(list(alone.values()), 2000)]
        return titles + statements(self.raw, STATEMENTS, SEED) + self._labelled_icd_titles()

    def icd_titles(self) -> list[str]:
        return self._not_held_out([title for _, title in self._icd])

    def prose(self) -> list[str]:
        paths = sorted((self.data / "spanish-clinical-text").glob("*.txt"))
        return self._not_held_out([line for path in paths for line in read_text(path).splitlines()])

    def short_diagnoses(self) -> list[str]:
        rows = fc.read_documents(self.data / "waiting-list/short-diagnoses.csv")
        return self._not_held_out([row.text for row in rows])

    def word_vectors(self, general_size: int = 128, clinical_size: int | None = None) -> list[TokenEmbeddings]:
        """The commoner half of spaCy's words, and skip-gram vectors from all our text."""
        vocabulary = load_spacy("es_core_news_md").vocab
        words = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
        general = VectorTable.from_words(islice(words, 200_000), vocabulary.vectors.data).standardized(general_size)
        path = self.output / "clinical.kv"
        if not path.exists():
            texts = [document.text for document in self.train + self.extra]
            texts += self.icd_titles() + self.prose() + self.short_diagnoses()
            random.Random(SEED).shuffle(texts)
            with replacing(path) as draft:
                train_word_vectors(texts, min_documents=3, seed=SEED).save(str(draft), separately=[])
        return [fc.WordVectors(general), fc.WordVectors(VectorTable.read(path).standardized(clinical_size))]

    def _labelled_icd_titles(self) -> list[fc.Document]:
        """Every category of disease or injury with a short title, and a sample of the subcategories."""
        short = {title: code for code, title in self._icd if re.fullmatch(r"[A-QST]\d{2,3}", code) and len(title) < 80}
        categories = [title for title, code in short.items() if len(code) == 3]
        finer = sample([title for title, code in short.items() if len(code) > 3], 3500)
        return list(map(icd_title, self._not_held_out(categories + finer)))

    def _not_held_out(self, texts: list[str]) -> list[str]:
        return [text for text in texts if letters(text) not in self._held_out]
