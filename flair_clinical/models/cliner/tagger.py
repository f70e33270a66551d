"""The dialog tagger: an encoder, a head, and the way from conversations to them and back."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from typing import Any

import flair
from flair.embeddings import TokenEmbeddings
from flair.training_utils import EmbeddingStorageMode
from more_itertools import constrained_batches
from torch import Tensor

from ...datasets.dialog import LABEL_TYPE, Dialog, as_conversation
from ...embeddings import flattened
from ...embeddings.storage import embedding_params
from ...embeddings.token_batch import Vocabulary
from ...evaluation import Counts, score_dialogs
from ...records import Entity
from ...records.conversation import Conversation, Explanation, Turn, WindowLabels
from ...runtime.collector import collector_paused
from ...runtime.devices import threads_for
from ...runtime.errors import InputError, Losses, log
from ...tokenization import DialogTokens, Mention, Tokenizer, dialog_tokens
from ...tokenization.questions import with_plain_deciding_turns
from ..base import ClinicalModel
from .batch import DialogBatch, Found
from .config import DialogConfig
from .encoder import WindowEncoder
from .explain import attention_behind
from .label_head import LabelHead
from .language import KnownLanguage
from .mention_head import MentionHead
from .whole_dialog_head import WholeDialogHead
from .window_head import WindowHead

# More than this no longer fits a CPU's cache.
_TOKENS_AT_ONCE = 12_288
_DIALOGS_AT_ONCE, _CHARACTERS_AT_ONCE = 512, 300_000
DialogLike = Dialog | Conversation | Sequence[Turn | tuple[str, str]]


class ClinerDialogTagger(ClinicalModel[Dialog]):
    """Finds the mentions of `items` in a dialog, each with a state that is settled over the whole dialog."""

    data_point_type = Dialog
    loss_batch_size = 4
    # At twice this, the attention of our head often never learns to read the answer to a question.
    usual_learning_rate = 1.5e-3
    # Dialogs lie end to end. Batched by length, a few short ones would move the weights as far as many long ones.
    pads_batches = False

    def __init__(
        self,
        embeddings: TokenEmbeddings | Sequence[TokenEmbeddings],
        items: Sequence[str],
        config: DialogConfig | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        super().__init__(tokenizer)
        self.config = config or DialogConfig()
        if isinstance(items, str) or not items:
            raise InputError("a dialog tagger needs a list of at least one item")
        self.items = list(dict.fromkeys(items))
        self.encoder = WindowEncoder(flattened(embeddings), self.config, self.text_tokenizer)
        self.head = _new_head(self.items, self.config)
        self.language = KnownLanguage()
        self.to(flair.device).eval()

    @property
    def label_type(self) -> str:
        return LABEL_TYPE

    def tag(self, dialogs: Dialog | Conversation | Iterable[DialogLike]) -> list[Conversation]:
        """Return a new, tagged conversation for each dialog, in order. One in another language is refused."""
        given = [dialogs] if isinstance(dialogs, Dialog | Conversation) else dialogs
        return list(noting_missing_doctors(self.tag_quietly(self.in_known_language(given))))

    def in_known_language(self, dialogs: Iterable[DialogLike]) -> Iterator[Conversation]:
        """Yield the dialogs up to one that is clearly in another language, where an empty record would mislead."""
        for index, dialog in enumerate(dialogs):
            conversation = as_conversation(dialog, name=index)
            if cause := self.language.objection(conversation):
                name = index if conversation.id is None else conversation.id
                raise InputError(f"dialog {name} is not in the model's language: {cause}; use or train a model for it")
            yield conversation

    def tag_quietly(self, dialogs: Iterable[DialogLike]) -> list[Conversation]:
        """As `tag`, without its checks of the language and for a doctor, which a stream makes by itself."""
        tagged: list[Conversation] = []
        given = (as_conversation(dialog, name=index) for index, dialog in enumerate(dialogs))
        for chunk in constrained_batches(given, _CHARACTERS_AT_ONCE, _DIALOGS_AT_ONCE, character_count, strict=False):
            with collector_paused(), self._predicting(), self._threads_for(chunk):
                blanks = list(map(self._blank, chunk))
                for conversation, tokens, found in self._find(blanks):
                    self._write(found, tokens, conversation)
            tagged += blanks
        return tagged

    def _label(
        self, points: Sequence[Dialog], label_name: str, batch_size: int | None, storage: EmbeddingStorageMode
    ) -> None:
        for dialog, conversation in zip(points, self.tag(points), strict=True):
            dialog.annotate(label_name, conversation)

    def divide_scores(self, temperature: float) -> None:
        if not isinstance(self.head, MentionHead):
            raise InputError("only a dialog tagger with the head 'mentions' has a temperature")
        for weight in self.head.state[-1].parameters():
            weight.data /= temperature

    def explain(self, dialog: DialogLike, item: str | None = None) -> Explanation:
        """Tag a dialog, and show what was attended to where each item of its record, or just `item`, first came up."""
        if item is not None and item not in self.items:
            raise InputError("`item` must be one of the tagger's `items`, as the record names them")
        (conversation,) = map(self._blank, self.in_known_language([dialog]))
        with self._predicting(), self._threads_for([conversation]):
            for _, tokens, found in self._find([conversation]):
                self._write(found, tokens, conversation)
                entries = [entry for entry in conversation.record if item in (None, entry.type)]
                return Explanation(conversation, attention_behind(entries, tokens, found, self.encoder, self.head))
        return Explanation(conversation, [])

    def guesses(self, dialogs: Sequence[DialogTokens]) -> list[list[Mention]]:
        """Each span that the mentions head finds, with a score for every state. Distillation trains on these."""
        assert isinstance(self.head, MentionHead)
        with self._predicting():
            found = (
                by_span for batch in self._batches(dialogs) for by_span in self.head.candidates(batch, self.encoder)
            )
            return [list(chain.from_iterable(by_span)) for by_span in found]

    def forward_loss(self, data_points: list[Dialog]) -> tuple[Tensor, int]:
        """The loss summed over the dialogs, and their token count."""
        dialogs = [tokens for point in data_points if (tokens := self._tokens_to_learn(point)).words]
        if not dialogs:
            return self._no_loss()
        return self.head.loss(DialogBatch(dialogs), self.encoder), sum(len(dialog.words) for dialog in dialogs)

    def keep_frozen_vectors(self, points: Sequence[Dialog]) -> None:
        # Here too, because a resumed run may have no epoch left.
        for point in points:
            self._learn_language(point)

    def training_view(self, point: Dialog) -> tuple[object, list[Any]]:
        known = [finding for finding in point.conversation.findings() if finding.type in self.items]
        return point.turns, [*known, *(point.guesses or ())]

    def selection_counts(self, points: Sequence[Dialog]) -> Counts:
        scores = score_dialogs([point.conversation for point in points], self.tag_quietly(points))
        return scores.mentions if scores.mentions.gold and self.config.head != "windows" else scores.labels

    def _label_as_learned(self, point: Dialog, gold_label_type: str, name: str) -> None:
        gold = point.annotation(gold_label_type)
        if self.config.head == "windows" and not gold.windows:
            tokens, gold = dialog_tokens(gold, self.text_tokenizer, Losses()), self._blank(gold)
            self._write(Found([], list(map(sorted, tokens.labels))), tokens, gold)
        point.annotate(name, gold)

    def _blank(self, conversation: Conversation) -> Conversation:
        """A copy without labels. Only the `windows` head keeps given windows, because they may overlap."""
        blank = conversation.blank()
        blank.windows = (blank.windows or []) if self.config.head == "windows" else None
        return blank

    def _threads_for(self, conversations: Iterable[Conversation]) -> AbstractContextManager[Any]:
        # There are at most as many tokens as characters, and in Chinese nearly as many.
        return threads_for(sum(map(character_count, conversations)), not self.encoder.embeddings.contextual_parts)

    def _find(self, conversations: list[Conversation]) -> Iterator[tuple[Conversation, DialogTokens, Found]]:
        """Dialogs without turns are passed over."""
        with_turns = [conversation for conversation in conversations if conversation.turns]
        all_tokens = [
            dialog_tokens(replace(conversation, windows=conversation.windows or None), self.text_tokenizer, Losses())
            for conversation in with_turns
        ]
        return zip(with_turns, all_tokens, self.head.decode(self._batches(all_tokens), self.encoder), strict=False)

    def _batches(self, dialogs: Sequence[DialogTokens]) -> Iterator[DialogBatch]:
        vocabulary = Vocabulary(dialog.words for dialog in dialogs)
        for batch in constrained_batches(dialogs, _TOKENS_AT_ONCE, get_len=lambda d: len(d.words), strict=False):
            yield DialogBatch(batch, self.config.bfloat16, vocabulary)

    def _write(self, found: Found, tokens: DialogTokens, conversation: Conversation) -> None:
        firsts = [part.first for part in tokens.turn_parts]

        def turn_at(token: int) -> int:
            return tokens.turn_parts[bisect_right(firsts, token) - 1].turn

        for first, stop, item, state, score, decided_by in found.mentions:
            turn, start, end = conversation.turns[turn_at(first)], tokens.offsets[first][0], tokens.offsets[stop - 1][1]
            text = turn.text[start:end]
            turn.entities.append(Entity(start, end, text, item, round(score, 4), state=state, decided_by=decided_by))
        if conversation.windows is not None:
            conversation.windows = [
                WindowLabels(range(turn_at(window[0]), turn_at(window[-1]) + 1), tuple(labels))
                for window, labels in zip(tokens.windows, found.labels, strict=True)
            ]

    def _tokens_to_learn(self, dialog: Dialog) -> DialogTokens:
        if self.training:
            self._learn_language(dialog)
        return self.gold_tokens(dialog)

    def _learn_language(self, dialog: Dialog) -> None:
        # Distillation's unlabelled copies would make a name that is in one dialog look common.
        if any(dialog.conversation.findings()):
            self.language.learn(dialog.conversation)

    def gold_tokens(self, dialog: Dialog) -> DialogTokens:
        """The dialog's tokens, with what this model learns from it."""
        conversation = dialog.conversation
        has_spans = any(turn.entities for turn in conversation.turns)
        if conversation.windows and not has_spans and self.config.head == "mentions":
            raise InputError(f"dialog {conversation.id} has window labels and no spans; train with head='windows'")
        losses = self._losses_now()
        tokens = dialog_tokens(
            replace(conversation, windows=None) if has_spans else conversation, self.text_tokenizer, losses
        )
        known = set(self.items)
        losses["labels left out because the model lacks their item"] += sum(
            finding.type not in known for finding in conversation.findings()
        )
        mentions = tokens.mentions if dialog.guesses is None else dialog.guesses
        tokens.mentions = [mention for mention in mentions if mention.item in known]
        tokens.mentions = with_plain_deciding_turns(tokens)
        tokens.labels = [{(item, state) for item, state in labels if item in known} for labels in tokens.labels]
        return tokens

    def _get_state_dict(self) -> dict[str, Any]:
        return {
            "config": vars(self.config),
            "items": self.items,
            "language": self.language.to_params(),
            "tokenizer": self.text_tokenizer.to_params(),
            "embeddings": list(map(embedding_params, self.encoder.embeddings.parts)),
            "state_dict": self.state_dict(),
        }

    @classmethod
    def _init_model_with_state_dict(cls, state: dict[str, Any], **kwargs: Any) -> ClinerDialogTagger:
        # Files without these settings were written before there was a choice.
        earlier: dict[str, Any] = {"within_windows": False, "as_printed": True}
        config = DialogConfig(**earlier | cls._stored_config(state))
        tagger = super()._init_model_with_state_dict(state, items=state["items"], config=config)
        tagger.language = (
            KnownLanguage(state["language"]) if "language" in state else KnownLanguage.of_items(tagger.items)
        )
        return tagger


def character_count(conversation: Conversation) -> int:
    return sum(len(turn.text) for turn in conversation.turns)


def _new_head(items: Sequence[str], config: DialogConfig) -> LabelHead | MentionHead:
    if config.head != "mentions":
        return LabelHead(items, config)
    return WindowHead(items, config) if config.within_windows else WholeDialogHead(items, config)


def noting_missing_doctors(conversations: Iterable[Conversation]) -> Iterator[Conversation]:
    without_doctor = 0
    for conversation in conversations:
        without_doctor += len(conversation.turns) > 1 and all(turn.role != "doctor" for turn in conversation.turns)
        yield conversation
    if without_doctor:
        log.warning("dialogs in which no speaker's name is a known word for a doctor: %d", without_doctor)
