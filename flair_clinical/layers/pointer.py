"""The start and end pointer (CLINER, eq. 14-15)."""

from collections.abc import Sequence

from torch import Tensor, nn


class SpanPointer(nn.Module):
    """A feed-forward network over a token's state and a label's vector, or over the state alone."""

    def __init__(self, size: int, sees_label: bool = True) -> None:
        super().__init__()
        # The two halves of one layer over [state; label], so that neither is projected more than once.
        self.state_layer = nn.Linear(size, size)
        self.label_layer = nn.Linear(size, size, bias=False) if sees_label else None
        self.output = nn.Linear(size, 2)
        nn.init.constant_(self.output.bias, -3)

    def forward(self, states: Tensor, labels: Tensor, token_rows: Tensor, label_rows: Tensor) -> Tensor:
        """Map states (tokens, dim) and labels (labels, dim) to start and end logits (pairs, 2).

        `token_rows` and `label_rows` (pairs,) give the token and the label of each pair.
        """
        hidden = self.state_layer(states.index_select(0, token_rows))
        if self.label_layer is not None:
            hidden = hidden + self.label_layer(labels).index_select(0, label_rows)
        return self.output(hidden.relu())


def pointed_spans(probabilities: Sequence[Sequence[float]]) -> list[tuple[int, int, float]]:
    """Pair each likely end with the latest likely start that is still open: (first, stop, probability)."""
    spans, opened = [], None
    for index, (start, end) in enumerate(probabilities):
        if start > 0.5:
            opened = index, start
        if end > 0.5 and opened:
            spans.append((opened[0], index + 1, opened[1] * end))
            opened = None
    return spans
