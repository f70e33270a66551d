"""Tag each distinct text of a stream once. Most rows of a real waiting list are repeats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter

from cachetools import LRUCache

from ..errors import InputError
from ..records import Document, Entity, Relation
from .packing import unpacked
from .workers import Workers

_REMEMBERED_BYTES = 150_000_000
_NEW_CHARACTERS_PER_STEP = 1_500_000
_NEW_TEXTS_PER_STEP = 4000
_DOCUMENTS_PER_STEP = 100_000
_UNPACKED_AT_ONCE = 2000


@dataclass
class _Step:
    """Documents with their keys, the results that are known, and the texts that are `new`."""

    documents: list[tuple[Document, object]] = field(default_factory=list)
    results: dict[object, bytes] = field(default_factory=dict)
    new: dict[object, Document] = field(default_factory=dict)
    new_characters: int = 0

    def is_full(self) -> bool:
        has_work = self.new_characters >= _NEW_CHARACTERS_PER_STEP or len(self.new) >= _NEW_TEXTS_PER_STEP
        return has_work or len(self.documents) >= _DOCUMENTS_PER_STEP


class Repeats:
    """Remembers, in memory alone and up to a fixed size, the texts that it has seen last."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._known: LRUCache[object, tuple[int, bytes]] = LRUCache(_REMEMBERED_BYTES, itemgetter(0))

    def tag(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document tagged, with its id, tokens and metadata. Repeats may share their lists of results."""
        step = _Step()
        try:
            for document in documents:
                key = (document.text, tuple(document.tokens)) if document.tokens else document.text
                step.documents.append((document, key))
                if key not in step.results and key not in step.new:
                    if known := self._known.get(key):
                        step.results[key] = known[1]
                    else:
                        step.new[key] = Document(document.text, tokens=document.tokens)
                        step.new_characters += len(document.text)
                if step.is_full():
                    full, step = step, _Step()
                    yield from self._finish(full)
        except InputError:
            # The rows before a bad one are worth keeping.
            yield from self._finish(step)
            raise
        yield from self._finish(step)

    def _finish(self, step: _Step) -> Iterator[Document]:
        for (key, document), result in zip(step.new.items(), self._workers.tag(list(step.new.values())), strict=True):
            step.results[key] = result
            size = 400 + len(document.text) + len(result) + 120 * len(document.tokens or ())
            if size <= _REMEMBERED_BYTES:
                self._known[key] = size, result

        @lru_cache(_UNPACKED_AT_ONCE)
        def records(key: object, text: str) -> tuple[list[Entity], list[Relation]]:
            return unpacked(step.results[key], text)

        for document, key in step.documents:
            text = document.text
            yield Document(text, *records(key, text), document.id, document.tokens, metadata=document.metadata)
