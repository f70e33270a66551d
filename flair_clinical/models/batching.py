"""Group passages for prediction so that little is padding."""

from collections.abc import Iterator, Sequence

_BATCH_TOKENS = 4096


def batches_by_length(lengths: Sequence[int], most_passages: int | None = None) -> Iterator[list[int]]:
    """Yield the indices of passages of like length, as many as fill a batch once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and ((len(batch) + 1) * lengths[index] > _BATCH_TOKENS or len(batch) == most_passages):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
