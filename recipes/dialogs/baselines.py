"""The paper's baselines that read one window at a time."""

from collections import Counter, defaultdict
from difflib import get_close_matches
from pathlib import Path

import flair
import torch
from flair.data import Corpus, Dictionary, Sentence
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer
from torch import nn

import flair_clinical as fc
from flair_clinical.models.cliner.label_head import LabelHead
from flair_clinical.records.conversation import STATES
from flair_clinical.runtime.errors import Losses
from flair_clinical.tokenization import DialogTokens, dialog_tokens
from flair_clinical.training import LengthSampler

_WINDOWS_IN_BATCH = 24


class PlainHead(LabelHead):
    """The plain classifier of Table 3: a window's pooled states, scored against every label."""

    def __init__(self, items: list[str], config: fc.DialogConfig) -> None:
        super().__init__(items, fc.DialogConfig.paper(head="windows", hidden_size=config.hidden_size))
        size = config.hidden_size
        self.classifier = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, len(self.labels)))
        nn.init.constant_(self.classifier[-1].bias, -5)

    def label_vectors(self, labels, encoder):
        return torch.arange(len(labels), device=flair.device)

    def window_logits(self, batch, states, vectors):
        groups = batch.sequences.groups
        return self.classifier(groups.join_sequences([group.pad(states).amax(0) for group in groups]))[:, vectors]


class StartEndTagger(flair.nn.Classifier[Sentence]):
    """BERT-SPAN: each token is classed as the start, and as the end, of a mention in some state or of none."""

    label_type = "state"

    def __init__(self, embeddings) -> None:
        super().__init__()
        self.embeddings = embeddings
        self.edges = nn.Linear(embeddings.embedding_length, 2 * (len(STATES) + 1))
        self.to(flair.device)

    def forward(self, sentences):
        self.embeddings.embed(sentences)
        logits = self.edges(torch.stack([token.embedding for sentence in sentences for token in sentence]))
        return logits.unflatten(1, (2, -1)).split([len(sentence) for sentence in sentences])

    def forward_loss(self, sentences):
        targets = [torch.zeros(len(sentence), 2, dtype=torch.long) for sentence in sentences]
        for sentence, target in zip(sentences, targets, strict=True):
            for span in sentence.get_spans("state"):
                target[span[0].idx - 1, 0] = target[span[-1].idx - 1, 1] = STATES.index(span.tag) + 1
        logits, target = torch.cat(self(sentences)).flatten(0, 1), torch.cat(targets).flatten().to(flair.device)
        return nn.functional.cross_entropy(logits, target, reduction="sum"), len(target) // 2

    @torch.no_grad()
    def predict(self, sentences, **_):
        for sentence, logits in zip(sentences, self(sentences), strict=True):
            first, state = 0, 0
            for index, (start, end) in enumerate(logits.argmax(-1).tolist()):
                first, state = (index, start) if start else (first, state)
                if end and end == state:
                    sentence[first : index + 1].add_label("state", STATES[state - 1])
                    state = 0
            sentence.clear_embeddings()


def sequence_tagger(embeddings, lstm: bool, crf: bool) -> SequenceTagger:
    states = Dictionary(add_unk=False)
    states.span_labels = True
    for state in STATES:
        states.add_item(state)
    options = {"use_rnn": lstm, "use_crf": crf, "reproject_embeddings": False, "tag_format": "BIO"}
    return SequenceTagger(
        embeddings, states, "state", hidden_size=200, locked_dropout=0.2 * lstm, word_dropout=0, **options
    )


class WindowBaseline:
    """A Flair model tags spans with their states, and a mention's item is the commonest for its words in train.

    Tags for items too would number over 700, and Flair's CRF holds their square for every token.
    """

    def __init__(self, model: flair.nn.Classifier, corpus: fc.CmddCorpus) -> None:
        self.model, self.tokenizer = model, fc.Tokenizer()
        self.conversations = corpus.conversations["train"]
        self.items = defaultdict(Counter)
        for turn in (turn for conversation in self.conversations for turn in conversation.turns):
            for entity in turn.entities:
                self.items[entity.text][entity.type] += 1

    def train(self, folder: Path, settings: fc.TrainingSettings, rate: float) -> None:
        dialogs = [dialog_tokens(conversation, self.tokenizer, Losses()) for conversation in self.conversations]
        sentences = [sentence for dialog in dialogs for sentence in _sentences(dialog)]
        ModelTrainer(self.model, Corpus(sentences, sample_missing_splits=False)).fine_tune(
            folder,
            learning_rate=rate,
            decoder_learning_rate=settings.learning_rate,
            mini_batch_size=_WINDOWS_IN_BATCH,
            sampler=LengthSampler(_WINDOWS_IN_BATCH),
            max_epochs=settings.max_epochs,
            save_final_model=False,
        )

    def tag(self, conversations: list[fc.Conversation]) -> list[fc.Conversation]:
        tagged = [conversation.blank() for conversation in conversations]
        dialogs = [dialog_tokens(conversation, self.tokenizer, Losses()) for conversation in tagged]
        sentences = [_sentences(dialog) for dialog in dialogs]
        by_length = sorted((sentence for dialog_sentences in sentences for sentence in dialog_sentences), key=len)
        for start in range(0, len(by_length), _WINDOWS_IN_BATCH):
            self.model.eval().predict(by_length[start : start + _WINDOWS_IN_BATCH])
        for conversation, dialog, dialog_sentences in zip(tagged, dialogs, sentences, strict=True):
            for window, sentence in zip(dialog.windows, dialog_sentences, strict=True):
                for span in sentence.get_spans("state"):
                    first, last = window[span[0].idx - 1], window[span[-1].idx - 1]
                    for part in (part for part in dialog.turn_parts if part.first < first and last < part.stop):
                        turn, start, end = (
                            conversation.turns[part.turn],
                            dialog.offsets[first][0],
                            dialog.offsets[last][1],
                        )
                        text = turn.text[start:end]
                        turn.entities.append(fc.Entity(start, end, text, self._item(text), state=span.tag))
        return tagged

    def _item(self, text: str) -> str:
        nearest = text if text in self.items else get_close_matches(text, self.items, n=1, cutoff=0)[0]
        return self.items[nearest].most_common(1)[0][0]


def _sentences(dialog: DialogTokens) -> list[Sentence]:
    sentences = []
    for window in dialog.windows:
        sentences.append(Sentence(dialog.words[window.start : window.stop]))
        for mention in (mention for mention in dialog.mentions if mention.first in window):
            sentences[-1][mention.first - window.start : mention.stop - window.start].add_label("state", mention.state)
    return sentences
