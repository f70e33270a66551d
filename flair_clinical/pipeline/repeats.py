"""Tag each distinct text of a stream once. Most rows of a real waiting list are repeats."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from operator import itemgetter
from typing import Protocol

from cachetools import LRUCache

from ..records import Document, Entity, Relation
from .packing import packed, unpacked
from .workers import Task, Workers

_REMEMBERED_BYTES = 150_000_000
# What Python's objects take, beside a text and its result.
_BYTES_PER_ENTRY, _BYTES_PER_TOKEN = 450, 120
_NEW_CHARACTERS_PER_STEP = 300_000
_NEW_TEXTS_PER_STEP = 1500
_CHARACTERS_PER_STEP = 3_000_000
_DOCUMENTS_PER_STEP = 25_000
_UNPACKED_AT_ONCE = 2000


class Tagging(Protocol):
    def tag(self, texts: list[Document]) -> list[Document]: ...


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

    def tagged_documents(self) -> Iterator[Document]:
        @lru_cache(_UNPACKED_AT_ONCE)
        def annotations(key: object, text: str) -> tuple[list[Entity], list[Relation]]:
            return unpacked(self.results[key].packed, text)

        for document, key in self.documents:
            text = document.text
            yield Document(text, *annotations(key, text), document.id, document.tokens, metadata=document.metadata)


class DistinctTagger:
    """Sends each distinct text to the workers once. It remembers the latest results, in memory and up to a size."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._remembered: LRUCache[object, tuple[int, _Result]] = LRUCache(_REMEMBERED_BYTES, itemgetter(0))
        self._awaited: dict[object, _Result] = {}

    def tag(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document tagged, with its id, tokens and metadata. Repeats may share their lists of results."""
        for task, results in self._workers.results(step.task() for step in self._steps(documents)):
            self._remember(task.context, results)
            yield from task.context.tagged_documents()

    def _steps(self, documents: Iterable[Document]) -> Iterator[_Step]:
        step = _Step()
        for document in documents:
            key = (document.text, tuple(document.tokens)) if document.tokens else document.text
            step.documents.append((document, key))
            step.characters += len(document.text)
            if key not in step.results:
                if remembered := self._remembered.get(key):
                    step.results[key] = remembered[1]
                elif key in self._awaited:
                    step.results[key] = self._awaited[key]
                else:
                    step.results[key] = self._awaited[key] = _Result()
                    step.new[key] = Document(document.text, tokens=document.tokens)
                    step.new_characters += len(document.text)
            if step.is_full():
                yield step
                step = _Step()
        yield step

    def _remember(self, step: _Step, results: list[bytes]) -> None:
        for (key, document), found in zip(step.new.items(), results, strict=True):
            result = self._awaited.pop(key)
            result.packed = found
            size = _BYTES_PER_ENTRY + len(document.text) + len(found) + _BYTES_PER_TOKEN * len(document.tokens or ())
            if size <= _REMEMBERED_BYTES:
                self._remembered[key] = size, result


@contextmanager
def distinct_tagger(tagger: Tagging, workers: int | None = None) -> Iterator[DistinctTagger]:
    with Workers(_tagged_and_packed, tagger, workers) as pool:
        yield DistinctTagger(pool)


def _tagged_and_packed(tagger: Tagging, documents: list[Document]) -> list[bytes]:
    return list(map(packed, tagger.tag(documents)))
