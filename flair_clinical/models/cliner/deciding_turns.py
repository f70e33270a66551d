"""Which turn decided a mention's state: its own, the answer to it, or a later correction."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...layers import IMPOSSIBLE
from ...layers.precision import in_float32
from ...tokenization import Mention
from . import links
from .batch import DialogBatch
from .spans import Spans

# A mention's own turn and those that follow it.
_CANDIDATES = 24
_TURN_EDGES = (1, 2, 3, 4, 6)
_WINDOW_EDGES = (1, 2)
# A turn is also the doctor's or not, and names the same item or not.
_RELATIONS = (len(_TURN_EDGES) + 1) * (len(_WINDOW_EDGES) + 1) * 4


class DecidingTurnPointer(nn.Module):
    """Scores turns against a mention's last vector."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Sequential(nn.LayerNorm(size), nn.Linear(size, size), nn.GELU())
        self.key = nn.Linear(2 * size, size // 4)
        self.wanted = nn.Linear(size, size // 4 + _RELATIONS)

    def forward(self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, vectors: Tensor) -> Tensor:
        """Return each mention's deciding turn (mentions,)."""
        scores, turns = self._scores(batch, states, spans, items, vectors)
        return turns.gather(1, scores.argmax(1, keepdim=True))[:, 0]

    def loss(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, vectors: Tensor, gold: Sequence[Mention]
    ) -> Tensor:
        """Mentions whose deciding turn is not known, or is out of reach, add nothing."""
        scores, turns = self._scores(batch, states, spans, items, vectors)
        wanted = turns.new_tensor([-1 if mention.decided_by is None else mention.decided_by for mention in gold])
        is_known, columns = (turns == wanted[:, None]).max(1)
        return (cross_entropy(scores, columns, reduction="none") * is_known).sum()

    def _scores(
        self, batch: DialogBatch, states: Tensor, spans: Spans, items: Tensor, vectors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return the scores and the turns of the candidates, both (mentions, candidates)."""
        marks, mention_parts = batch.is_mark.nonzero()[:, 0], batch.turn_parts[spans.firsts, None]
        _, dialog_stops = links.run_of(batch.sequences.sequence_ids, spans.firsts)
        steps = torch.arange(_CANDIDATES, device=states.device)
        parts = (mention_parts + steps).minimum(batch.turn_parts[dialog_stops - 1, None])
        candidates = marks[parts]
        # Each pair of a turn and an item that it names, as one number.
        names_item = torch.isin(items[:, None] * len(marks) + parts, items * len(marks) + mention_parts[:, 0])
        windows_apart = links.bucket(batch.windows[candidates] - batch.windows[spans.firsts, None], _WINDOW_EDGES)
        places = links.bucket(steps, _TURN_EDGES) * (len(_WINDOW_EDGES) + 1) + windows_apart
        relations = 4 * places + 2 * names_item + batch.is_doctor[candidates]
        with in_float32(states):
            sums = states.new_zeros(len(marks), states.shape[1]).index_add(0, batch.turn_parts, states)
            means = sums / sums.new_tensor(batch.turn_part_lengths)[:, None]
            keys = nn.functional.embedding(parts, self.key(torch.cat([states.index_select(0, marks), means], dim=1)))
            query, biases = self.wanted(self.query(vectors)).split([keys.shape[2], _RELATIONS], dim=1)
            scores = (keys * query[:, None]).sum(2) / keys.shape[2] ** 0.5 + biases.gather(1, relations)
        return scores.masked_fill(parts != mention_parts + steps, IMPOSSIBLE), batch.turns[candidates]
