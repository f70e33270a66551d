"""Teach one dialog tagger the probabilities of several."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain
from pathlib import Path

from tqdm.auto import tqdm

from ..datasets.base import SplitCorpus
from ..datasets.dialog import Dialog, as_conversation
from ..datasets.dialog_corpora import DialogCorpus, turn_texts
from ..models import ClinerDialogTagger
from ..models.cliner.tagger import DialogLike
from ..records.conversation import Conversation
from ..runtime.collector import collector_paused
from ..runtime.errors import InputError
from ..tokenization import Mention
from .augmentation import varied_dialogs
from .distillation import GOLD_SHARE, required_dev
from .history import History
from .run import train
from .settings import TrainingSettings

_DIALOGS_AT_ONCE = 256


def distill_dialogs(
    teachers: Sequence[ClinerDialogTagger],
    student: ClinerDialogTagger,
    corpus: DialogCorpus,
    folder: str | Path,
    unlabelled: Iterable[DialogLike] = (),
    copies: int = 1,
    settings: TrainingSettings | None = None,
) -> list[History]:
    """As `distill`, for dialog taggers with the mentions head. The teachers read the student's tokens."""
    if not (teachers and isinstance(teachers, Sequence) and all(map(_has_mentions_head, [*teachers, student]))):
        raise InputError("expected a list of teachers and a student, all dialog taggers with the 'mentions' head")
    if missing := {item for teacher in teachers for item in student.items if item not in teacher.items}:
        raise InputError(f"a teacher lacks the student's items {', '.join(sorted(missing))}")
    dev = required_dev(corpus)
    settings, labelled = settings or TrainingSettings(), corpus.conversations["train"]
    given = (as_conversation(dialog, name=index) for index, dialog in enumerate(unlabelled))
    added = _new_dialogs(chain(given, varied_dialogs(labelled, copies, settings.seed)), corpus)
    points = [*taught(teachers, student, labelled, GOLD_SHARE), *taught(teachers, student, added)]
    return train(student, SplitCorpus({"train": points, "dev": dev}, corpus.name), folder, settings)


def taught(
    teachers: Sequence[ClinerDialogTagger],
    student: ClinerDialogTagger,
    conversations: Iterable[Conversation],
    gold_share: float = 0.0,
) -> list[Dialog]:
    """Dialogs whose targets are the teachers' mean vote, beside their own labels' `gold_share`."""
    dialogs = [Dialog(conversation) for conversation in conversations if conversation.turns]
    shares = [gold_share, *[(1 - gold_share) / len(teachers)] * len(teachers)]
    for chunk in batched(tqdm(dialogs, "teachers", leave=False, disable=None), _DIALOGS_AT_ONCE):
        with collector_paused():
            tokens = list(map(student.gold_tokens, chunk))
            votes = zip(*(teacher.guesses(tokens) for teacher in teachers), strict=True)
            for dialog, gold, guesses in zip(chunk, tokens, votes, strict=True):
                dialog.guesses = _weighted_sum([gold.mentions, *guesses], shares)
    return dialogs


def _has_mentions_head(tagger: object) -> bool:
    return isinstance(tagger, ClinerDialogTagger) and tagger.config.head == "mentions"


def _new_dialogs(conversations: Iterable[Conversation], corpus: DialogCorpus) -> Iterator[Conversation]:
    seen = {turn_texts(conversation) for split in corpus.conversations.values() for conversation in split}
    for conversation in conversations:
        if conversation.turns and (key := turn_texts(conversation)) not in seen:
            seen.add(key)
            yield Conversation(conversation.blank().turns)


def _weighted_sum(votes: Sequence[Sequence[Mention]], shares: Sequence[float]) -> list[Mention]:
    """The first vote is the gold one, and it alone names deciding turns."""
    scores: dict[tuple[int, int, str, str], float] = defaultdict(float)
    for mentions, share in zip(votes, shares, strict=True):
        for first, stop, item, state, score, _ in mentions:
            scores[first, stop, item, state] += share * score
    deciding_turns = {(gold.first, gold.stop): gold.decided_by for gold in votes[0]}
    return [
        Mention(first, stop, item, state, round(score, 4), deciding_turns.get((first, stop)))
        for (first, stop, item, state), score in scores.items()
    ]
