"""What a report says of itself."""

from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from ..models import Tagger
from ..records.statuses import DISEASE, Status, status_named_by


class ModelNotes(NamedTuple):
    """What a page says of the model. `evaluation` has the name of some `data`, and `scores` on it by name."""

    knows_context: bool
    evaluation: Mapping[str, Any] | None
    dev_f1: float

    @classmethod
    def of(cls, tagger: Tagger) -> ModelNotes:
        card, config = tagger.model_card or {}, tagger.config
        named = status_named_by(config.scheme.attributes.get(DISEASE, ()), config.status_attributes)
        knows_context = config.statuses and bool(tagger.answers.status_tagger or named == Status.NEGATED)
        # A model that went on from another was scored in part against that one's labels.
        histories = [] if card.get("trained_before") else card.get("histories", [])
        dev_f1 = min((max(history["dev_scores"]) for history in histories), default=0.0)
        return cls(knows_context, card.get("evaluation"), dev_f1)


class About(NamedTuple):
    """`source` and `previous` name the files, and `group` the column. They are empty in a report to share."""

    model: ModelNotes
    cut_off: date | None
    is_cut_off_given: bool
    for_sharing: bool
    source: str = ""
    previous: str = ""
    group: str = ""

    def cut_off_note(self, words: Mapping[str, Any]) -> str:
        if not self.cut_off:
            return words["no_dates"]
        return words["cut_off_given" if self.is_cut_off_given else "cut_off_found"].format(date=self.cut_off)
