"""The two ways of telling users about their data: an error that stops, and a count of what could not be kept."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("flair_clinical")


class InputError(ValueError):
    """A mistake in a user's file or arguments. The message names the place and the cause, never the text."""


class Losses(Counter[str]):
    """What a format or a model could not hold, counted by kind."""

    def __setitem__(self, kind: str, count: int) -> None:
        # Callers add the result of a test, so most additions are of zero; an empty count then means "no loss".
        if count:
            super().__setitem__(kind, count)

    def report(self, subject: object) -> Losses:
        for kind, count in self.most_common():
            log.warning("%s: %s: %d", subject, kind, count)
        return self


@contextmanager
def until_failure[Record](
    records: Iterable[Record], kind: type[BaseException] = InputError
) -> Iterator[Iterator[Record]]:
    """A failure of `records` looks like their end, so the block finishes those before it. Then it is raised."""
    failures: list[BaseException] = []

    def guarded() -> Iterator[Record]:
        try:
            yield from records
        except GeneratorExit:
            raise
        except kind as failure:
            failures.append(failure)

    yield guarded()
    if failures:
        raise failures[0]
