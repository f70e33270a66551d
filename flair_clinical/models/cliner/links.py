"""What each mention may attend to: the words of its window, its occurrences elsewhere, and the following windows.

Each reach is bounded, which keeps the cost of a very long dialog linear.
"""

import torch
from torch import Tensor

from ...layers import Pairs, rows_in_ranges
from .batch import DialogBatch
from .spans import Spans

_TOKENS_BEFORE, _TOKENS_AFTER = 32, 96
_OCCURRENCES_EACH_WAY = 12
_FOLLOWING_WINDOWS = 8
# A distance counts as the number of these edges that it reaches.
_TOKEN_EDGES = (-8, -4, -2, -1, 0, 1, 2, 3, 5, 9)
_TURN_EDGES = (-1, 0, 2, 3, 4)
_OCCURRENCE_EDGES = (-7, -3, -1, 0, 2, 4, 8)
_FOLLOWING_EDGES = (2, 3, 5, 7)
_PLACES_IN_TURN = len(_TOKEN_EDGES) + 1
_PLACES_IN_WINDOW = _PLACES_IN_TURN + 2 * (len(_TURN_EDGES) + 1)
# A word is in no mention, in one of another item, or in one of the same item.
WINDOW_RELATIONS = 3 * _PLACES_IN_WINDOW
# An occurrence is the doctor's or not, and of a word or of the item.
MEMORY_RELATIONS = 4 * (len(_OCCURRENCE_EDGES) + 1)
FOLLOWING_RELATIONS = len(_FOLLOWING_EDGES) + 1


def words_in_window(batch: DialogBatch, spans: Spans, items: Tensor) -> Pairs:
    """Each mention with the tokens around it in its own window."""
    starts, stops = run_of(batch.batch_windows, spans.firsts)
    mentions, tokens = rows_in_ranges(
        starts.maximum(spans.firsts - _TOKENS_BEFORE), stops.minimum(spans.stops + _TOKENS_AFTER)
    )
    firsts, lasts = spans.firsts[mentions], spans.stops[mentions] - 1
    turns_apart = batch.turns[tokens] - batch.turns[firsts]
    places = torch.where(
        turns_apart == 0,
        bucket(tokens - tokens.clamp(firsts, lasts), _TOKEN_EDGES),
        _PLACES_IN_TURN + 2 * bucket(turns_apart, _TURN_EDGES) + batch.is_doctor[tokens],
    )
    key_items = items_by_token(batch, spans, items)[tokens]
    kinds = (key_items >= 0).long() + (key_items == items[mentions])
    return Pairs(mentions, tokens, 3 * places + kinds)


def occurrences_elsewhere(batch: DialogBatch, spans: Spans, items: Tensor) -> Pairs:
    """Each mention with the tokens in other windows that are identical to one of its own, or start the same item."""
    (owners, own_tokens), token_count = spans.tokens(), len(batch.turns)
    numbers = torch.arange(len(items), device=items.device)
    # An item is entered as one more word at its mention's first token, under a negative identity.
    item_identities = -1 - (items * len(batch.sizes) + batch.sequences.sequence_ids[spans.firsts])
    identities, order = torch.cat([batch.identities(), item_identities]).sort(stable=True)
    own_places = order.argsort()[torch.cat([own_tokens, token_count + numbers])]
    starts, stops = run_of(identities, own_places)
    entries, places = rows_in_ranges(
        starts.maximum(own_places - _OCCURRENCES_EACH_WAY), stops.minimum(own_places + 1 + _OCCURRENCES_EACH_WAY)
    )
    mentions = torch.cat([owners, numbers])[entries]
    tokens = torch.cat([torch.arange(token_count, device=items.device), spans.firsts])[order[places]]
    windows_apart = batch.windows[tokens] - batch.windows[spans.firsts[mentions]]
    relations = 4 * bucket(windows_apart, _OCCURRENCE_EDGES) + 2 * (identities[places] < 0) + batch.is_doctor[tokens]
    elsewhere = windows_apart.nonzero()[:, 0]
    return Pairs(mentions[elsewhere], tokens[elsewhere], relations[elsewhere])


def following_windows(batch: DialogBatch, spans: Spans) -> Pairs:
    """Each mention with the later windows of its dialog, numbered through the batch."""
    mention_windows = batch.batch_windows[spans.firsts]
    _, dialog_stops = run_of(batch.sequences.sequence_ids, spans.firsts)
    lasts = batch.batch_windows[dialog_stops - 1].minimum(mention_windows + _FOLLOWING_WINDOWS)
    mentions, windows = rows_in_ranges(mention_windows + 1, lasts + 1)
    return Pairs(mentions, windows, bucket(windows - mention_windows[mentions], _FOLLOWING_EDGES))


def items_by_token(batch: DialogBatch, spans: Spans, items: Tensor) -> Tensor:
    """(all tokens,): the item of the mention that a token is in, or -1."""
    owners, tokens = spans.tokens()
    return torch.full_like(batch.turns, -1).index_copy(0, tokens, items[owners])


def run_of(ascending: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The start and stop of the run of equal values that each of `rows` is in."""
    values = ascending[rows]
    return torch.searchsorted(ascending, values), torch.searchsorted(ascending, values, right=True)


def bucket(distances: Tensor, edges: tuple[int, ...]) -> Tensor:
    return torch.bucketize(distances, distances.new_tensor(edges), right=True)
