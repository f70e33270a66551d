"""The paper's baselines, which read one window at a time.

Each is a head for `ClinerDialogTagger`, so that all rows of a table share their encoder, batches and early stopping.
"""

from collections import Counter, defaultdict
from difflib import get_close_matches

import flair
import torch
from torch import nn
from torch.nn.functional import cross_entropy

import flair_clinical as fc
from flair_clinical.layers import IMPOSSIBLE, CrfBank
from flair_clinical.models.cliner.batch import Found
from flair_clinical.models.cliner.label_head import LabelHead
from flair_clinical.records.conversation import STATES
from flair_clinical.tokenization import Mention


class PlainHead(LabelHead):
    """The plain classifier of Table 3: a window's pooled states, scored against every label."""

    def __init__(self, items: list[str], config: fc.DialogConfig) -> None:
        super().__init__(items, config)
        size = config.hidden_size
        self.classifier = nn.Sequential(nn.Linear(size, size), nn.ReLU(), nn.Linear(size, len(self.labels)))
        nn.init.constant_(self.classifier[-1].bias, -5)

    def label_vectors(self, labels, encoder):
        rows = {label: row for row, label in enumerate(self.labels)}
        return torch.tensor([rows[label] for label in labels], device=flair.device)

    def window_logits(self, batch, states, vectors):
        groups = batch.sequences.groups
        return self.classifier(groups.join_sequences([group.pad(states).amax(0) for group in groups]))[:, vectors]


class LexiconHead(nn.Module):
    """A subclass finds spans with their states, and a mention's item is the commonest for its words in train.

    Tags for items too would number over 1,700, and a CRF holds their square for every token.
    """

    def __init__(self, corpus: fc.DialogCorpus) -> None:
        super().__init__()
        self.lexicon = defaultdict(Counter)
        for turn in (turn for conversation in corpus.conversations["train"] for turn in conversation.turns):
            for entity in turn.entities:
                self.lexicon["".join(entity.text.split())][entity.type] += 1

    def decode(self, batches, encoder):
        for batch in batches:
            found = [Found([], []) for _ in batch.dialogs]
            numbers, parts = batch.sequences.sequence_ids.tolist(), batch.turn_parts.tolist()
            for first, stop, state in sorted(self.spans(batch, encoder(batch))):
                # A span lies within one turn, after the speaker's mark.
                if first and parts[first - 1] == parts[stop - 1]:
                    number = numbers[first]
                    first, stop = first - batch.firsts[number], stop - batch.firsts[number]
                    item = self._item("".join(batch.dialogs[number].words[first:stop]))
                    found[number].mentions.append(Mention(first, stop, item, STATES[state]))
            yield from found

    def _item(self, text: str) -> str:
        nearest = text if text in self.lexicon else get_close_matches(text, self.lexicon, n=1, cutoff=0)[0]
        return self.lexicon[nearest].most_common(1)[0][0]


class TagHead(LexiconHead):
    """BIOES tags for each state, learned by a CRF, or token by token and then decoded to a valid sequence."""

    def __init__(self, corpus: fc.DialogCorpus, size: int, crf: bool) -> None:
        super().__init__(corpus)
        self.crf = CrfBank(chains=1, types_per_chain=len(STATES)).requires_grad_(crf)
        self.tags = nn.Linear(size, self.crf.tags)

    def loss(self, batch, encoder):
        emissions, gold = self.tags(encoder(batch)), _gold_spans(batch)
        if not self.crf.transitions.requires_grad:
            tags = self.crf.shares_of(((0, state, *span, 1.0) for *span, state in gold), len(emissions), 1)
            return cross_entropy(emissions, tags.flatten(1).to(emissions.device), reduction="sum")
        windows, losses = batch.batch_windows.tolist(), []
        for group in batch.sequences.groups:
            places = {window: place for place, window in enumerate(group.sequences)}
            starts = group.rows[0].tolist()
            targets = [
                (place, state, first - starts[place], stop - starts[place], 1.0)
                for first, stop, state in gold
                if (place := places.get(windows[first])) is not None
            ]
            losses.append(self.crf.losses(group.pad(emissions)[:, :, None], group.lengths, targets).sum())
        return sum(losses)

    def spans(self, batch, states):
        emissions = self.tags(states).log_softmax(-1)
        emissions[:, 1:].masked_fill_(batch.is_mark[:, None], IMPOSSIBLE)
        for group in batch.sequences.groups:
            starts = group.rows[0].tolist()
            for place, state, first, stop in self.crf.decode(group.pad(emissions)[:, :, None], group.lengths)[
                0
            ].tolist():
                yield starts[place] + first, starts[place] + stop, state


class StartEndHead(LexiconHead):
    """BERT-SPAN: each token is classed as the start, and as the end, of a mention in some state or of none."""

    def __init__(self, corpus: fc.DialogCorpus, size: int) -> None:
        super().__init__(corpus)
        self.edges = nn.Linear(size, 2 * (len(STATES) + 1))

    def loss(self, batch, encoder):
        logits = self.edges(encoder(batch)).view(-1, len(STATES) + 1)
        targets = [0] * len(logits)
        for first, stop, state in _gold_spans(batch):
            targets[2 * first] = targets[2 * stop - 1] = state + 1
        return cross_entropy(logits, batch.turns.new_tensor(targets), reduction="sum")

    def spans(self, batch, states):
        first, opened = 0, 0
        for index, (start, end) in enumerate(self.edges(states).unflatten(1, (2, -1)).argmax(-1).tolist()):
            first, opened = (index, start) if start else (first, opened)
            if end and end == opened:
                yield first, index + 1, opened - 1
                opened = 0


def _gold_spans(batch) -> list[tuple[int, int, int]]:
    """Each mention's first and stop among the batch's tokens, and the number of its state."""
    return [
        (shift + mention.first, shift + mention.stop, STATES.index(mention.state))
        for shift, dialog in zip(batch.firsts, batch.dialogs, strict=True)
        for mention in dialog.mentions
    ]
