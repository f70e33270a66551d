"""The step after the entities are found: their statuses and codes, which rest on the whole text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, chain

import numpy as np

from ...coding.catalogue import category_of
from ...coding.coder import Coder, Coding, Source, known_codes
from ...coding.features import Surroundings, start_hashes
from ...records.statuses import DISEASE, FAMILY_MEMBER, HAS, TYPES_WITH_STATUS, Status, status_named_by
from ...tokenization import CODE, STATUS, Detail, TokenSpan
from ..statuses.passages import passages, token_marks
from ..statuses.tagger import StatusTagger
from .config import TaggerConfig
from .inference import ReadTexts


@dataclass(frozen=True)
class TaggedTexts(ReadTexts):
    """Texts with their entities, outer ones first."""

    spans: list[list[TokenSpan]]

    def of_types(self, types: Sequence[str]) -> list[list[TokenSpan]]:
        return [[span for span in spans if span.type in types] for spans in self.spans]

    def add_details(self, types: Sequence[str], details: Iterable[Detail | None]) -> None:
        """`details` has one for each span of these types, end to end."""
        details = iter(details)
        for spans in self.spans:
            for index, span in enumerate(spans):
                if span.type in types and (detail := next(details)):
                    spans[index] = span.with_details(detail)

    def wording(self, index: int, span: TokenSpan) -> str:
        text = self.texts[index]
        return text.text[slice(*text.offsets(span))]

    def statuses(self, tagger: StatusTagger, asked: Sequence[Sequence[TokenSpan]], exact: bool) -> list[Detail]:
        """The statuses of some spans of each text, end to end."""
        parts = [
            part
            for text, words, spans, wanted in zip(self.texts, self.words, self.spans, asked, strict=True)
            if wanted
            for part in passages(words, token_marks(text.text, text.tokens, spans), wanted)
        ]
        return tagger.to_flair_device().statuses(parts, self.vocabulary, exact)

    def codings(self, coder: Coder, asked: Sequence[Sequence[TokenSpan]]) -> list[Coding]:
        """The codes of some spans of each text, end to end."""
        mentions = [(index, span) for index, spans in enumerate(asked) for span in spans]
        if not mentions:
            return []
        starts = [0, *accumulate(map(len, self.words))]
        places = [(starts[i], starts[i] + span.first, starts[i] + span.stop, starts[i + 1]) for i, span in mentions]
        surroundings = Surroundings(start_hashes(self.vocabulary.words), self._tokens, np.array(places))
        codings = iter(coder.code([self.wording(*mention) for mention in mentions], surroundings))
        return [
            coding
            for text, spans in zip(self.texts, asked, strict=True)
            if spans
            for coding in _as_typed(coder, text.text, [next(codings) for _ in spans])
        ]

    @cached_property
    def _tokens(self) -> np.ndarray:
        return np.fromiter(map(self.vocabulary.numbers.__getitem__, chain.from_iterable(self.words)), np.int64)


@dataclass(frozen=True)
class Answers:
    """What gives statuses and codes. Without a `status_tagger`, a status comes from attributes and relations alone."""

    config: TaggerConfig
    status_tagger: StatusTagger | None
    coder: Coder | None

    def add_to(self, tagged: TaggedTexts) -> None:
        self.add_statuses(tagged, TYPES_WITH_STATUS)
        self.add_codes(tagged, tagged.of_types((DISEASE,)))

    def add_statuses(self, tagged: TaggedTexts, types: Sequence[str]) -> None:
        asked = tagged.of_types(types)
        if not (self.config.statuses and any(asked)):
            return
        if self.status_tagger:
            found = tagged.statuses(self.status_tagger, asked, exact=not self.config.bfloat16)
        else:
            found = [
                _by_relations(span, spans) for spans, wanted in zip(tagged.spans, asked, strict=True) for span in wanted
            ]
        if meanings := self.config.status_attributes:
            named = (
                status_named_by(span.entity_fields()["attributes"], meanings) for span in chain.from_iterable(asked)
            )
            found = [Detail(STATUS, name) if name else status for name, status in zip(named, found, strict=True)]
        tagged.add_details(types, found)

    def add_codes(self, tagged: TaggedTexts, asked: Sequence[Sequence[TokenSpan]]) -> list[Coding]:
        """Give the diseases their codes. `asked` has them all; the codes of its other spans are only returned."""
        if not self.coder:
            return []
        codings = tagged.codings(self.coder, asked)
        of_diseases = (
            coding for span, coding in zip(chain.from_iterable(asked), codings, strict=True) if span.type == DISEASE
        )
        tagged.add_details(
            (DISEASE,), (Detail(CODE, code, score) if code else None for code, _, score, _ in of_diseases)
        )
        return codings


@lru_cache(maxsize=1)
def shipped_status_tagger() -> StatusTagger:
    return StatusTagger.load("es-statuses")


@lru_cache(maxsize=1)
def shipped_coder() -> Coder:
    return Coder()


def _as_typed(coder: Coder, text: str, codings: list[Coding]) -> Iterator[Coding]:
    """In "M171 gonartrosis", the code that the doctor typed settles the subcategory."""
    typed = {category_of(code): code for code in known_codes(text)}
    for coding in codings:
        code = typed.get(category_of(coding.icd)) if typed and coding.source == Source.NETWORK else None
        yield coder.coding_of(code, Source.TYPED_CODE) if code else coding


def _by_relations(span: TokenSpan, spans: Sequence[TokenSpan]) -> Detail:
    links = (detail for other in spans if other.type == FAMILY_MEMBER for detail in other.details)
    is_relatives = any(link.value == HAS and link.tail == span.place for link in links)
    return Detail(STATUS, (Status.RELATIVE if is_relatives else Status.PATIENT).value)
