"""A tagger on all cores. Threads would not do: about half of tagging is Python."""

import gc
import os
import pickle
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any

import flair
import torch
from loky import ProcessPoolExecutor, cpu_count

from ..errors import InputError
from ..models import Tagger
from ..records import Document
from .packing import packed

# A worker takes some seconds and 700 MB to start, which less text than this does not repay.
_CHARACTERS_WORTH_WORKERS = 500_000
_MOST_WORKERS_UNASKED = 8
_CHARACTERS_PER_TASK = 40_000
_worker_tagger: Tagger


class Workers:
    """This process is one of `count` workers, so that no time is lost while the others start."""

    def __init__(self, tagger: Tagger, count: int | None = None) -> None:
        if count is not None and count < 1:
            raise InputError(f"workers must be at least 1, got {count}")
        usual = min(cpu_count(), torch.get_num_threads(), _MOST_WORKERS_UNASKED)
        self._tagger = tagger
        self._others = (count or usual) - 1 if torch.device(flair.device).type == "cpu" else 0
        self._characters = 0
        self._pool: Any = None
        self._ready: Future[int] = Future()

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            torch.set_num_threads(self._threads)

    def tag(self, documents: Sequence[Document]) -> list[bytes]:
        """Each document's results, packed."""
        self._characters += sum(len(document.text) for document in documents)
        if not self._pool and self._others and self._characters >= _CHARACTERS_WORTH_WORKERS:
            self._start()
        waiting, results = deque(_tasks(documents)), [b""] * len(documents)
        running: dict[Future[list[bytes]], list[int]] = {}
        finished = []
        while waiting:
            # One task to work on and one to follow it, until the last few, which nobody should have to wait for.
            while self._ready.done() and sum(not task.done() for task in running) < min(
                2 * self._others, len(waiting) - 1
            ):
                indices = waiting.popleft()
                running[self._pool.submit(_tag, [documents[index] for index in indices])] = indices
            indices = waiting.pop()
            finished.append((indices, _tag([documents[index] for index in indices], self._tagger)))
        for indices, tagged in [*finished, *((indices, task.result()) for task, indices in running.items())]:
            for index, result in zip(indices, tagged, strict=True):
                results[index] = result
        return results

    def _start(self) -> None:
        # As bytes, or else this process would wait while each worker imports Flair in the middle of reading them.
        arguments = (pickle.dumps(self._tagger),)
        # Loky would take the growth from the first, empty task to a real one for a leak, and restart the worker.
        environment = {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": "", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
        self._pool = ProcessPoolExecutor(self._others, initializer=_adopt, initargs=arguments, env=environment)
        self._ready = self._pool.submit(os.getpid)
        self._threads = torch.get_num_threads()
        torch.set_num_threads(1)


def _tasks(documents: Sequence[Document]) -> list[list[int]]:
    """Indices of texts of like length, which fill a tagger's batches best."""
    tasks: list[list[int]] = []
    size = _CHARACTERS_PER_TASK
    for index in sorted(range(len(documents)), key=lambda index: len(documents[index].text)):
        if size >= _CHARACTERS_PER_TASK:
            tasks.append([])
            size = 0
        tasks[-1].append(index)
        size += len(documents[index].text) + 1
    return tasks


def _adopt(pickled: bytes) -> None:
    global _worker_tagger
    _worker_tagger = pickle.loads(pickled)
    gc.freeze()


def _tag(documents: Sequence[Document], tagger: Tagger | None = None) -> list[bytes]:
    return list(map(packed, (tagger or _worker_tagger).tag(documents)))
