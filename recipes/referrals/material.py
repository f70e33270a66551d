"""What the referral models learn from. docs/results.md says what DATA must hold."""

import random
import re
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from flair.embeddings import TokenEmbeddings
from frames import Frames
from labelled import Referral, labelled_referrals, written_wordings
from statements import statements
from status_corpora import TRIAL_TYPES
from titles import heading, icd_title, mentions

import flair_clinical as fc
from flair_clinical.embeddings import VectorTable, train_word_vectors
from flair_clinical.formats.output import replacing
from flair_clinical.formats.tables import names, read_pairs
from flair_clinical.formats.text_files import read_text
from flair_clinical.records.statuses import DISEASE
from flair_clinical.tokenization import fold, letters, load_spacy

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
    def raw_with_adjectives(self) -> list[fc.Document]:
        return list(map(self._with_adjectives, self.raw))

    @cached_property
    def real(self) -> list[fc.Document]:
        """All that annotators labelled, and the diseases said as adjectives, which they seldom marked."""
        return [*map(self._with_adjectives, self.train + self.extra), *self.raw_with_adjectives]

    @cached_property
    def made_up(self) -> list[fc.Document]:
        """Most real rows are a bare diagnosis, and the corpus has none: so headings and mentions stand alone too."""
        headings = {title.text: title for title in map(heading, self.raw) if title}
        alone = {mention.text: mention for document in self.train + self.extra for mention in mentions(document)}
        titles = [*headings.values(), *sample(list(alone.values()), 2000), *self._labelled_icd_titles()]
        return titles + statements(self.raw, STATEMENTS, SEED) + self.disease_statements(STATEMENTS // 2, SEED)

    def disease_statements(self, count: int, seed: int) -> list[fc.Document]:
        """The status model's frames. They also have diseases that are only screened for, or said as adjectives."""
        frames = Frames(self._labelled_referrals, seed)
        return [
            fc.Document(
                statement.text,
                [replace(entity, status=None) for entity in statement.entities if entity.type == DISEASE],
                entities_only=True,
                annotated_types=(DISEASE,),
            )
            for statement in (*frames.statements(count), *frames.statements(count // 3, "adjectives"))
        ]

    def donors(self) -> list[fc.Document]:
        """Mentions that the referrals lack, to be swapped into them: wordings of diseases, and those of trials."""
        trials = fc.read_documents(self.data / "status/ct-ebm-sp/train")
        found = {e.text: TRIAL_TYPES[e.type] for trial in trials for e in trial.entities if e.type in TRIAL_TYPES}
        found |= {text: DISEASE for code, text in written_wordings() if code < "R"}
        return [fc.Document(text, [fc.Entity(0, len(text), text, name)]) for text, name in found.items()]

    def icd_titles(self) -> list[str]:
        return self._not_held_out([title for _, title in self._icd])

    def prose(self) -> list[str]:
        paths = sorted((self.data / "spanish-clinical-text").glob("*.txt"))
        return self._not_held_out([line for path in paths for line in read_text(path).splitlines()])

    def short_prose(self) -> list[str]:
        """The sentences that are about as long as a referral's."""
        sentences = (sentence for line in self.prose() for sentence in re.split(r"(?<=\.) (?=[A-Z])", line))
        return sample([sentence for sentence in sentences if 20 < len(sentence) < 200], 40_000)

    def short_diagnoses(self) -> list[str]:
        rows = fc.read_documents(self.data / "waiting-list/short-diagnoses.csv")
        return self._not_held_out([row.text for row in rows])

    def word_vectors(self) -> list[TokenEmbeddings]:
        """The commoner half of spaCy's words, and skip-gram vectors from all our text."""
        vocabulary = load_spacy("es_core_news_md").vocab
        words = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
        general = VectorTable.from_words(islice(words, 200_000), vocabulary.vectors.data).standardized(96)
        path = self.output / "clinical.kv"
        if not path.exists():
            texts = [document.text for document in self.train + self.extra]
            texts += self.icd_titles() + self.prose() + self.short_diagnoses()
            random.Random(SEED).shuffle(texts)
            with replacing(path) as draft:
                train_word_vectors(texts, min_documents=3, seed=SEED).save(str(draft), separately=[])
        return [fc.WordVectors(general), fc.WordVectors(VectorTable.read(path).standardized(80))]

    @cached_property
    def _labelled_referrals(self) -> list[Referral]:
        return labelled_referrals(self.data, "train")

    @cached_property
    def _adjectives(self) -> set[str]:
        labelled = ((text, label) for text, labels in self._labelled_referrals for label in labels)
        return {fold(text[label.start : label.end]) for text, label in labelled if label.kind == "Adjective"}

    def _with_adjectives(self, document: fc.Document) -> fc.Document:
        added = [
            fc.Entity(*word.span(), word[0], DISEASE)
            for word in re.finditer(r"\w+", document.text)
            if fold(word[0]) in self._adjectives
            and not any(e.start < word.end() and word.start() < e.end for e in document.entities)
        ]
        return replace(document, entities=document.entities + added)

    def _labelled_icd_titles(self) -> list[fc.Document]:
        """Every category of disease or injury with a short title, and a sample of the subcategories."""
        short = {title: code for code, title in self._icd if re.fullmatch(r"[A-QST]\d{2,3}", code) and len(title) < 80}
        categories = [title for title, code in short.items() if len(code) == 3]
        finer = sample([title for title, code in short.items() if len(code) > 3], 3500)
        return list(map(icd_title, self._not_held_out(categories + finer)))

    def _not_held_out(self, texts: list[str]) -> list[str]:
        return [text for text in texts if letters(text) not in self._held_out]
