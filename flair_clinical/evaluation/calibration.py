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

_BAND_EDGES = (0.0, 0.5, 0.65, 0.85, 0.95, 1.0)


def calibration_table(gold: Iterable[Document], predicted: Iterable[Document]) -> DataFrame:
    """For each band of scores, its entities, their mean score, and the share of them that are strictly right."""
    bands = defaultdict(list)
    for gold_document, predicted_document in paired(gold, predicted):
        gold_places = set(places_of(gold_document))
        for entity, place in zip(predicted_document.entities, places_of(predicted_document), strict=True):
            if entity.score is not None:
                bands[bisect_right(_BAND_EDGES[1:-1], entity.score)].append((entity.score, float(place in gold_places)))
    rows = (
        (f"{_BAND_EDGES[band]:g}-{_BAND_EDGES[band + 1]:g}", len(outcomes), *map(mean, zip(*outcomes, strict=True)))
        for band, outcomes in sorted(bands.items())
    )
    return frame(rows, scores=str, entities=int, mean_score=float, right=float)
