"""A tagger that also finds each referral's principal diagnosis."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..coding.coder import Source
from ..models import NestedTagger
from ..models.nested.answers import TaggedTexts
from ..models.nested.documents import Texts, tagged_documents
from ..models.nested.inference import TokenizedText
from ..records import Document
from ..records.statuses import DISEASE, FINDING, TYPES_WITH_STATUS, Status
from ..tokenization import ATTRIBUTE, CODE, STATUS, SUBTYPE, Detail, TokenSpan
from .chooser import shipped_chooser
from .reasons import WHOLE_TEXT, Reason, features, possible_reasons
from .referrals import ONLY_DISEASE, PRINCIPAL


@dataclass(frozen=True)
class ReferralReader:
    """The principal diagnosis comes as a last entity, so that it takes the same road as the others."""

    tagger: NestedTagger

    def tag(self, texts: Texts) -> list[Document]:
        find_spans = self._find_spans if self.tagger.answers.coder else self.tagger.find_spans
        return tagged_documents(texts, self.tagger.text_tokenizer, find_spans)

    def reasons(self, texts: Sequence[TokenizedText]) -> tuple[TaggedTexts, list[list[Reason]]]:
        tagged, answers = self.tagger.find_entities(texts), self.tagger.answers
        answers.add_statuses(tagged, (*TYPES_WITH_STATUS, FINDING))
        return tagged, possible_reasons(tagged, answers)

    def _find_spans(self, texts: Sequence[TokenizedText]) -> list[list[TokenSpan]]:
        tagged, reasons = self.reasons(texts)
        rows = [row for words, rivals in zip(tagged.words, reasons, strict=True) for row in features(words, rivals)]
        coder = self.tagger.answers.coder
        assert coder
        for text, spans, chosen in zip(texts, tagged.spans, shipped_chooser().choose(reasons, rows), strict=True):
            reason, score = chosen or (None, 0.0)
            if text.tokens and (correction := coder.corrected(text.text, reason.coding.icd if reason else "")):
                correction = correction if correction.code else correction._replace(icd="")
                status = reason.status if reason else Status.PATIENT.value
                reason, score = Reason(TokenSpan(0, len(text.tokens), WHOLE_TEXT), correction, status), 1.0
            if reason:
                spans.append(_principal(reason, score, diseases=sum(span.type == DISEASE for span in spans)))
        return tagged.spans


def _principal(reason: Reason, score: float, diseases: int) -> TokenSpan:
    span, (code, icd, _, source), status = reason
    details = [Detail(SUBTYPE, icd), Detail(STATUS, status), Detail(CODE, code or "")]
    if span.type == WHOLE_TEXT and diseases and (diseases == 1 or source == Source.TITLE):
        details.append(Detail(ATTRIBUTE, ONLY_DISEASE))
    return TokenSpan(span.first, span.stop, PRINCIPAL, round(score, 2), tuple(details))
