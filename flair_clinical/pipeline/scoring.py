"""Run a model over annotated records, and score it."""

from collections.abc import Sequence
from dataclasses import replace

from ..evaluation import DialogScores, TaggerScores, score_details, score_dialogs, score_predictions
from ..evaluation.detail_scores import has_answers, may_have_answers
from ..models import ClinerDialogTagger, Tagger
from ..records import Document
from ..records.conversation import Conversation
from .tagging import tagged, tagged_dialogs


def predictions_of(tagger: Tagger, gold: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """The gold documents with their types folded as they were for the model's training, and what the model finds."""
    return [document.fold_types(tagger.config.parent_types) for document in gold], list(tagged(tagger, gold))


def score_tagger(tagger: Tagger, gold: Sequence[Document], predicted: Sequence[Document] | None = None) -> TaggerScores:
    """Score on character offsets, with the gold types folded. Pass both of `predictions_of` to save tagging again."""
    if predicted is None:
        gold, predicted = predictions_of(tagger, gold)
    scores = score_predictions(gold, predicted)
    annotated = list(filter(may_have_answers, gold)) if tagger.config.scheme or any(map(has_answers, gold)) else []
    given = score_details(annotated, tagger.describe(annotated))
    if tagger.config.scheme:
        return replace(scores, details_given_entities=given)
    # A model that has learned no other details still gives statuses and codes.
    return replace(scores, details=scores.details.of_answers(), details_given_entities=given.of_answers())


def score_dialog_tagger(tagger: ClinerDialogTagger, gold: Sequence[Conversation]) -> DialogScores:
    return score_dialogs(gold, tagged_dialogs(tagger, gold))
