"""From a head's attention weights to the records that the picture of the paper's Fig. 4 is drawn from."""

from ...records.conversation import AttendedToken, Attention, RecordEntry
from ...tokenization import DialogTokens, Mention
from .batch import DialogBatch, Found
from .encoder import WindowEncoder
from .label_head import LabelHead
from .mention_head import MentionHead


def attention_behind(
    entries: list[RecordEntry],
    dialog: DialogTokens,
    found: Found,
    encoder: WindowEncoder,
    head: LabelHead | MentionHead,
) -> list[Attention]:
    # A window's label stands in for a mention where the model has no spans.
    candidates = found.mentions + [
        Mention(window.start, window.stop, *label)
        for window, labels in zip(dialog.windows, found.labels, strict=False)
        for label in labels
    ]
    asked = [next(m for m in candidates if (m.item, m.state) == (entry.type, entry.state)) for entry in entries]
    asked.sort()
    if not asked:
        return []
    token_weights, window_weights = head.attention(DialogBatch([dialog]), encoder, asked)
    explained = []
    for mention, weights, shares in zip(asked, token_weights.tolist(), window_weights.tolist(), strict=True):
        tokens: list[list[AttendedToken]] = [[] for _ in dialog.windows]
        for piece in dialog.pieces:
            own = range(piece.first, piece.stop)
            tokens[piece.window] += [AttendedToken(piece.turn, *dialog.offsets[token], weights[token]) for token in own]
        window = next(number for number, window in enumerate(dialog.windows) if mention.first in window)
        explained.append(Attention(mention.item, mention.state, window, tokens, shares))
    return explained
