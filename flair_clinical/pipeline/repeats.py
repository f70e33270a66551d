"""Tag each distinct text of a stream once. Most rows of a real waiting list are repeats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter

from cachetools import LRUCache

from ..models import Tagger
from ..records import Document, Entity, Relation
from .packing import packed, unpacked
from .workers import Task, Workers

_REMEMBERED_BYTES = 150_000_000
_NEW_CHARACTERS_PER_STEP = 300_000
_NEW_TEXTS_PER_STEP = 1500
_CHARACTERS_PER_STEP = 3_000_000
_DOCUMENTS_PER_STEP = 25_000
_UNPACKED_AT_ONCE = 2000


@dataclass(slots=True, eq=False)
class _Result:
    """Empty until the step in which its text was new is finished, and steps finish in order."""

    packed: bytes = b""


@dataclass
class _Step:
    """Documents with their keys, the results by key, and the texts that are `new`."""

    documents: list[tuple[Document, object]] = field(default_factory=list)
    results: dict[object, _Result] = field(default_factory=dict)
    new: dict[object, Document] = field(default_factory=dict)
    characters: int = 0
    new_characters: int = 0

    def is_full(self) -> bool:
        has_work = self.new_characters >= _NEW_CHARACTERS_PER_STEP or len(self.new) >= _NEW_TEXTS_PER_STEP
        return has_work or self.characters >= _CHARACTERS_PER_STEP or len(self.documents) >= _DOCUMENTS_PER_STEP

    def task(self) -> Task:
        return Task(list(self.new.values()), self.new_characters, self)


class Repeats(Workers):
    """Workers that remember, in memory alone and up to a fixed size, the texts that they have seen last."""

    def __init__(self, tagger: Tagger, workers: int | None = None) -> None:
        super().__init__(_tagged_and_packed, tagger, workers)
        self._known: LRUCache[object, tuple[int, _Result]] = LRUCache(_REMEMBERED_BYTES, itemgetter(0))
        self._awaited: dict[object, _Result] = {}

    def tag(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document tagged, with its id, tokens and metadata. Repeats may share their lists of results."""
        for task, results in self.results(self._tasks(documents)):
            yield from self._finish(task.context, results)

    def _tasks(self, documents: Iterable[Document]) -> Iterator[Task]:
        step = _Step()
        for document in documents:
            key = (document.text, tuple(document.tokens)) if document.tokens else document.text
            step.documents.append((document, key))
            step.characters += len(document.text)
            if key not in step.results:
                if known := self._known.get(key):
                    step.results[key] = known[1]
                elif key in self._awaited:
                    step.results[key] = self._awaited[key]
                else:
                    step.results[key] = self._awaited[key] = _Result()
                    step.new[key] = Document(document.text, tokens=document.tokens)
                    step.new_characters += len(document.text)
            if step.is_full():
                yield step.task()
                step = _Step()
        yield step.task()

    def _finish(self, step: _Step, results: list[bytes]) -> Iterator[Document]:
        for (key, document), found in zip(step.new.items(), results, strict=True):
            result = self._awaited.pop(key)
            result.packed = found
            size = 450 + len(document.text) + len(found) + 120 * len(document.tokens or ())
            if size <= _REMEMBERED_BYTES:
                self._known[key] = size, result

        @lru_cache(_UNPACKED_AT_ONCE)
        def records(key: object, text: str) -> tuple[list[Entity], list[Relation]]:
            return unpacked(step.results[key].packed, text)

        for document, key in step.documents:
            text = document.text
            yield Document(text, *records(key, text), document.id, document.tokens, metadata=document.metadata)


def _tagged_and_packed(tagger: Tagger, documents: list[Document]) -> list[bytes]:
    return list(map(packed, tagger.tag(documents)))
