"""Several taggers of nested entities that vote with their probabilities."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from ...coding.coder import Coder
from ...records import Document
from ...runtime.errors import InputError
from ...tokenization import Tokenizer, TokenSpan, outer_first, without_rivals
from .answers import Answers, TaggedTexts
from .config import TaggerConfig
from .documents import Texts, tagged_documents
from .inference import TokenizedText
from .tagger import NestedTagger

# A member's probabilities below this count as 0, so a mean is too low by at most this much.
_MIN_MEMBER_SCORE = 0.02


class Ensemble:
    """An entity's score is the mean over the members that have its type, and it is kept if that reaches `threshold`.

    The members may differ in mode, embeddings and types. The first one cuts the text and gives the details.
    """

    def __init__(self, members: Sequence[NestedTagger], threshold: float = 0.45) -> None:
        if not members or not all(isinstance(member, NestedTagger) for member in members):
            raise InputError("an ensemble needs a list of taggers of nested entities, and at least one")
        if not _MIN_MEMBER_SCORE <= threshold < 1:
            raise InputError(f"threshold must be at least {_MIN_MEMBER_SCORE} and below 1, got {threshold}")
        self.members, self.threshold = list(members), threshold
        self.model_card = None
        self._members_per_type = Counter(name for member in members for name in member.entity_types)

    @property
    def config(self) -> TaggerConfig:
        return self.members[0].config

    @property
    def entity_types(self) -> list[str]:
        return list(self._members_per_type)

    @property
    def text_tokenizer(self) -> Tokenizer:
        return self.members[0].text_tokenizer

    @property
    def answers(self) -> Answers:
        return self.members[0].answers

    def with_coder(self, coder: Coder) -> Ensemble:
        return Ensemble([self.members[0].with_coder(coder), *self.members[1:]], self.threshold)

    def tag(self, texts: Texts) -> list[Document]:
        """As a tagger's `tag`."""
        return tagged_documents(texts, self.text_tokenizer, self.find_spans)

    def describe(self, documents: Iterable[Document]) -> list[Document]:
        return self.members[0].describe(documents)

    def guesses(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        """Every entity that any member finds possible, with its mean probability. Entities of one type may overlap."""
        sums: list[dict[tuple[int, int, str], float]] = [defaultdict(float) for _ in texts]
        for member in self.members:
            for text_sums, spans in zip(sums, member.guesses(texts, _MIN_MEMBER_SCORE), strict=True):
                for span in spans:
                    text_sums[span.place] += span.score / self._members_per_type[span.type]
        return [[TokenSpan(*place, round(score, 4)) for place, score in text_sums.items()] for text_sums in sums]

    def find_spans(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        with self.threads_for(texts):
            tagged = self.find_entities(texts)
            self.answers.add_to(tagged)
        return tagged.spans

    def threads_for(self, texts: Sequence[TokenizedText]) -> AbstractContextManager[Any]:
        """As for a member with a transformer or a language model, if there is one."""
        return min(self.members, key=lambda member: member.reads_words_alone).threads_for(texts)

    def find_entities(self, texts: Sequence[TokenizedText]) -> TaggedTexts:
        first, given, others = self.members[0], [], []
        described = set(first.entity_types)
        for text, spans in zip(texts, self.guesses(texts), strict=True):
            kept = without_rivals([span for span in spans if span.score >= self.threshold])
            given.append(text._replace(given=[span for span in kept if span.type in described]))
            others.append([span for span in kept if span.type not in described])
        tagged = first.find_entities(given)
        for with_details, without_details in zip(tagged.spans, others, strict=True):
            with_details[:] = sorted(with_details + without_details, key=outer_first)
        return tagged


Tagger = NestedTagger | Ensemble
