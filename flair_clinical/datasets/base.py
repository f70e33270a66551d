"""What our corpora of sentences and of dialogs have in common."""

from collections.abc import Mapping
from typing import Any

from flair.data import Corpus, T_co
from flair.datasets import FlairDatapointDataset


class SplitCorpus(Corpus[T_co]):
    """A Flair corpus in which a split without data points stays missing."""

    def __init__(self, points: Mapping[str, list[Any]], name: str) -> None:
        datasets: dict[str, Any] = {
            split: FlairDatapointDataset(split_points) for split, split_points in points.items() if split_points
        }
        super().__init__(**datasets, name=name, sample_missing_splits=False)

    @staticmethod
    def _obtain_statistics_for(sentences: Any, name: str, tag_type: str | None) -> dict[str, Any]:
        # Flair's own fails on a missing split.
        return Corpus._obtain_statistics_for(sentences or [], name, tag_type)
