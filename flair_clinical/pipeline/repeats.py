"""Tag each distinct text of a stream once. Most rows of a real waiting list are repeats."""

from collections.abc import Iterable, Iterator

from cachetools import LRUCache

from ..errors import InputError
from ..records import Document
from .workers import Workers

_REMEMBERED_BYTES = 150_000_000
_NEW_CHARACTERS_PER_STEP = 1_500_000
_NEW_TEXTS_PER_STEP = 4000
_DOCUMENTS_PER_STEP = 100_000


class Repeats:
    """Remembers, in memory alone and up to a fixed size, the texts that it has seen last."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known: LRUCache[object, Document] = LRUCache(_REMEMBERED_BYTES, _bytes_of)

    def tag(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document tagged, with its id, tokens and metadata. Repeats share their lists of results."""
        step: list[tuple[Document, object]] = []
        results: dict[object, Document] = {}
        new: dict[object, Document] = {}
        characters = 0
        try:
            for document in documents:
                key = (document.text, tuple(document.tokens)) if document.tokens else document.text
                step.append((document, key))
                if key not in results and key not in new:
                    if known := self._known.get(key):
                        results[key] = known
                    else:
                        new[key] = Document(document.text, tokens=document.tokens)
                        characters += len(document.text)
                if (
                    characters >= _NEW_CHARACTERS_PER_STEP
                    or len(new) >= _NEW_TEXTS_PER_STEP
                    or len(step) >= _DOCUMENTS_PER_STEP
                ):
                    yield from self._finish(step, results, new)
                    step, results, new, characters = [], {}, {}, 0
        except InputError:
            # The rows before a bad one are worth keeping.
            yield from self._finish(step, results, new)
            raise
        yield from self._finish(step, results, new)

    def _finish(
        self, step: list[tuple[Document, object]], results: dict[object, Document], new: dict[object, Document]
    ) -> Iterator[Document]:
        for key, result in zip(new, self._workers.tag(list(new.values())), strict=True):
            results[key] = result
            if _bytes_of(result) <= _REMEMBERED_BYTES:
                self._known[key] = result
        for document, key in step:
            result = results[key]
            yield Document(
                document.text,
                result.entities,
                result.relations,
                document.id,
                document.tokens,
                metadata=document.metadata,
            )


def _bytes_of(document: Document) -> int:
    return 700 + len(document.text) + 280 * len(document.entities) + 120 * len(document.tokens or ())
