"""Turn a head's attention weights into `Attention` records, from which the paper's Fig. 4 is drawn."""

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
    mentions = [next(m for m in candidates if (m.item, m.state) == (entry.type, entry.state)) for entry in entries]
    mentions.sort()
    if not mentions:
        return []
    token_weights, window_weights = head.attention(DialogBatch([dialog]), encoder, mentions)
    explained = []
    for mention, weights, shares in zip(mentions, token_weights.tolist(), window_weights.tolist(), strict=True):
        tokens: list[list[AttendedToken]] = [[] for _ in dialog.windows]
        for part in dialog.turn_parts:
            indices = range(part.first, part.stop)
            tokens[part.window] += [
                AttendedToken(part.turn, *dialog.offsets[token], weights[token]) for token in indices
            ]
        window = next(number for number, window in enumerate(dialog.windows) if mention.first in window)
        explained.append(Attention(mention.item, mention.state, window, tokens, shares))
    return explained
