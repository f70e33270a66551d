"""What could be the reason for a referral, and the features by which one is chosen."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..coding.catalogue import category_of, is_visit, without_block
from ..coding.coder import Coding, Source
from ..models.nested.answers import Answers, TaggedTexts
from ..records.statuses import DISEASE, FINDING, PROCEDURE, Status
from ..tokenization import STATUS, SUBTYPE, TokenSpan, fold

WHOLE_TEXT = "whole text"
_NOT_THE_PATIENTS = (Status.NEGATED, Status.RELATIVE)
# A longer text is a reason as a whole only if it names no disease.
_MOST_TOKENS_OF_A_TITLE = 50


class Reason(NamedTuple):
    span: TokenSpan
    coding: Coding
    status: str


def possible_reasons(tagged: TaggedTexts, answers: Answers) -> list[list[Reason]]:
    """Each text's diseases, findings and procedures, and the text as a whole. The diseases get their codes here."""
    asked = [list(_spans_to_code(words, spans)) for words, spans in zip(tagged.words, tagged.spans, strict=True)]
    codings = iter(answers.add_codes(tagged, asked))
    return [
        _reasons(text.text, [Reason(span, next(codings), _status(span)) for span in spans])
        for text, spans in zip(tagged.texts, asked, strict=True)
    ]


def corrected_reason(correction: Coding, chosen: Reason | None, rivals: list[Reason], whole: TokenSpan) -> Reason:
    """The reason that a row's correction stands for: one of the same category, or else the text as a whole."""
    if not correction.code:
        return Reason(whole, correction._replace(icd=""), Status.PATIENT.value)
    if chosen and chosen.coding.code == correction.code and chosen.coding.source != Source.CORRECTION:
        return chosen
    mentions = [reason for reason in rivals if reason.span.type != WHOLE_TEXT and reason.status != Status.VISIT]
    if alike := [reason for reason in mentions if category_of(reason.coding.icd) == category_of(correction.icd)]:
        return max(alike, key=lambda reason: reason.span.type == DISEASE)._replace(coding=correction)
    is_doubted = any(
        reason.status == Status.SUSPECTED and reason.coding.icd[0] == correction.icd[:1] for reason in mentions
    )
    status = Status.VISIT if is_visit(correction.icd) else Status.SUSPECTED if is_doubted else Status.PATIENT
    return Reason(whole, correction, status.value)


def _spans_to_code(words: Sequence[str], spans: list[TokenSpan]) -> Iterator[TokenSpan]:
    has_disease = any(span.type == DISEASE for span in spans)
    yield from (
        span for span in spans if span.type in (DISEASE, FINDING) or (span.type == PROCEDURE and not has_disease)
    )
    if words and (len(words) <= _MOST_TOKENS_OF_A_TITLE or not has_disease):
        yield TokenSpan(0, len(words), WHOLE_TEXT)


def _status(span: TokenSpan) -> str:
    detail = span.detail(STATUS)
    return detail.value if detail else Status.PATIENT.value


def _reasons(text: str, coded: list[Reason]) -> list[Reason]:
    mentions = [reason for reason in coded if reason.span.type != WHOLE_TEXT]
    reasons = [
        reason for reason in mentions if reason.status not in _NOT_THE_PATIENTS and not _is_struck_out(reason.coding)
    ]
    if len(coded) == len(mentions):
        return reasons
    whole = coded[-1]
    problems = [reason for reason in reasons if reason.span.type != PROCEDURE]
    longest = max(
        problems, key=lambda reason: (reason.span.type == DISEASE, reason.span.stop - reason.span.first), default=whole
    )
    whole = whole._replace(status=Status.VISIT.value if is_visit(whole.coding.icd) else longest.status)
    # "No HTA", taken whole, would be hypertension. What follows a title may deny it too: "Asma, (descartada)".
    is_all_the_patients = len(reasons) == len(mentions)
    if whole.coding.source == Source.TITLE and (is_all_the_patients or without_block(text) == text):
        return [whole]
    return [*reasons, whole] if is_all_the_patients else reasons


def _is_struck_out(coding: Coding) -> bool:
    return coding.source == Source.CORRECTION and not coding.code


def features(words: Sequence[str], reasons: list[Reason]) -> list[list[str]]:
    """For each reason: what it is, where it stands, what leads up to it, and how many of the others agree with it."""
    codes = [reason.coding.icd for reason in reasons]
    agreeing = Counter(
        code[:length]
        for reason, code in zip(reasons, codes, strict=True)
        if reason.coding.score > 0.5
        for length in (1, 2, 3)
    )
    diseases = [reason for reason in reasons if reason.span.type == DISEASE]
    starts = [reason.span.first for reason in diseases]
    problems = min(len({category_of(reason.coding.icd) for reason in diseases}), 4)
    first_code = diseases[0].coding.icd if diseases else ""
    rows = []
    for span, (_, code, score, source), status in reasons:
        subtype = span.detail(SUBTYPE)
        kind = subtype.value if subtype else span.type
        others = [other.span for other in reasons if other.span is not span and other.span.type != WHOLE_TEXT]
        inner = [other.stop - other.first for other in others if span.first <= other.first and other.stop <= span.stop]
        earlier = bisect_left(starts, span.first)
        of_its_kind = {
            "": "",
            "status": status,
            "score": int(5 * score**2),
            "found": int(4 * span.score),
            "stated": (source != Source.NETWORK, code[4:5] in ("8", "9", "")),
            "length": (span.stop - span.first).bit_length(),
            "start": span.first.bit_length(),
            "end": (len(words) - span.stop).bit_length(),
            "earlier": min(earlier, 3),
            "later": min(len(starts) - earlier, 4),
            "problems": problems,
            "nested": any(other.first <= span.first and span.stop <= other.stop for other in others),
            "holds": (min(len(inner), 3), 4 * max(inner, default=0) // (span.stop - span.first)),
            "chapter": code[0],
        }
        before = [fold(word)[:6] for word in reversed(words[max(span.first - 6, 0) : span.first])]
        after = [fold(word)[:6] for word in words[span.stop : span.stop + 3]]
        rows.append(
            [
                *(f"{kind} {name} {value}" for name, value in of_its_kind.items()),
                *(f"agree {length} {min(agreeing[code[:length]], 4)} {problems}" for length in (1, 2, 3)),
                *(f"code {code[:length]}" for length in (2, 3, 5)),
                f"code {code[:3]} first {not earlier}",
                f"after {first_code[:3] if earlier else ''} {code[0] == first_code[:1]}",
                f"like the first {[code[:length] == first_code[:length] for length in (1, 2, 3)]} {not earlier}",
                f"led by {before[:1]}",
                f"led by {before[:2]}",
                f"followed by {after[:1]}",
                *(f"before {word}" for word in before),
                *(f"after {word}" for word in after),
            ]
        )
    return rows
