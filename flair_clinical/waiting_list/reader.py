"""A tagger that also finds each referral's principal diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..coding.coder import Source
from ..models import Tagger
from ..models.nested.answers import TaggedTexts
from ..models.nested.documents import Texts, tagged_documents
from ..models.nested.inference import TokenizedText
from ..records import Document
from ..records.statuses import DISEASE, FINDING, TYPES_WITH_STATUS
from ..tokenization import ATTRIBUTE, CODE, STATUS, SUBTYPE, Detail, TokenSpan
from .chooser import shipped_chooser
from .reasons import WHOLE_TEXT, Reason, corrected_reason, features, possible_reasons
from .referrals import ONLY_DISEASE, PRINCIPAL


@dataclass(frozen=True)
class ReferralReader:
    """The principal diagnosis comes as a last entity, so that it takes the same road as the others."""

    tagger: Tagger

    def tag(self, texts: Texts) -> list[Document]:
        find_spans = self._find_spans if self.tagger.answers.coder else self.tagger.find_spans
        return tagged_documents(texts, self.tagger.text_tokenizer, find_spans)

    def reasons(self, texts: Sequence[TokenizedText]) -> tuple[TaggedTexts, list[list[Reason]]]:
        tagged, answers = self.tagger.find_entities(texts), self.tagger.answers
        answers.add_statuses(tagged, (*TYPES_WITH_STATUS, FINDING))
        return tagged, possible_reasons(tagged, answers)

    def _find_spans(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        with self.tagger.threads_for(texts):
            return self._with_principals(texts)

    def _with_principals(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        tagged, reasons = self.reasons(texts)
        rows = [row for words, rivals in zip(tagged.words, reasons, strict=True) for row in features(words, rivals)]
        coder = self.tagger.answers.coder
        assert coder
        choices = shipped_chooser().choose(reasons, rows)
        for text, spans, rivals, chosen in zip(texts, tagged.spans, reasons, choices, strict=True):
            reason, score = chosen or (None, 0.0)
            if text.tokens and (correction := coder.corrected(text.text, reason.coding.icd if reason else "")):
                whole = TokenSpan(0, len(text.tokens), WHOLE_TEXT)
                reason, score = corrected_reason(correction, reason, rivals, whole), 1.0
                spans[:] = [_recoded(span, reason) for span in spans]
            if reason:
                spans.append(_principal(reason, score, spans))
        return tagged.spans


def _recoded(span: TokenSpan, reason: Reason) -> TokenSpan:
    if span.type != DISEASE or span.place != reason.span.place or not reason.coding.code:
        return span
    others = tuple(detail for detail in span.details if detail.layer != CODE)
    return span._replace(details=(*others, Detail(CODE, reason.coding.code)))


def _principal(reason: Reason, score: float, spans: list[TokenSpan]) -> TokenSpan:
    span, (code, icd, _, source), status = reason
    details = [Detail(SUBTYPE, icd), Detail(STATUS, status), Detail(CODE, code or "")]
    diseases = sum(other.type == DISEASE for other in spans)
    is_one_wording = source == Source.TITLE or (diseases == 1 and source != Source.CORRECTION)
    if span.type == WHOLE_TEXT and diseases and is_one_wording:
        details.append(Detail(ATTRIBUTE, ONLY_DISEASE))
    return TokenSpan(span.first, span.stop, PRINCIPAL, round(score, 2), tuple(details))
