"""Progress bars, shown on a terminal once a run has taken a while."""

from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

from tqdm.auto import tqdm

_RECORDS_PER_UPDATE = 256


def progress_bar(total: int | None) -> Any:
    return tqdm(total=total or None, delay=1, leave=False, disable=None, unit_scale=True, smoothing=0, unit="")


def with_progress[Record](results: Iterable[Record], source: Iterable[Any]) -> Iterator[Record]:
    """`source` may learn its length as it is read."""
    with progress_bar(length_hint(source)) as bar:
        for number, result in enumerate(results, start=1):
            yield result
            if number % _RECORDS_PER_UPDATE == 0:
                bar.total = length_hint(source) or None
                bar.update(_RECORDS_PER_UPDATE)
