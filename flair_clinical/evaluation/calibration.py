"""Whether scores mean what they say: of the entities that score 0.9, nine in ten should be right."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from statistics import mean
from typing import TYPE_CHECKING

from ..records import Document
from .pairing import paired
from .places import places_of
from .tables import frame

if TYPE_CHECKING:
    from polars import DataFrame

_EDGES = (0.0, 0.5, 0.65, 0.85, 0.95, 1.0)


def calibration_table(gold: Iterable[Document], predicted: Iterable[Document]) -> DataFrame:
    """For each band of scores, its entities, their mean score, and the share of them that are strictly right."""
    bands = defaultdict(list)
    for truth, guess in paired(gold, predicted):
        wanted = set(places_of(truth))
        for entity, place in zip(guess.entities, places_of(guess), strict=True):
            if entity.score is not None:
                bands[bisect_right(_EDGES[1:-1], entity.score)].append((entity.score, float(place in wanted)))
    rows = (
        (f"{_EDGES[band]:g}-{_EDGES[band + 1]:g}", len(own), *map(mean, zip(*own, strict=True)))
        for band, own in sorted(bands.items())
    )
    return frame(rows, scores=str, entities=int, mean_score=float, right=float)
