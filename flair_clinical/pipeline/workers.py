"""A model on all cores. Threads would not do: about half of tagging is Python."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from functools import partial
from itertools import starmap
from typing import Any, NamedTuple, Self

import flair
import torch
from loky import cpu_count

from ..runtime.errors import InputError, log
from ..runtime.processes import worker_pool
from .worker_side import adopt, run_in_worker

# A worker takes some seconds and most of a gigabyte to start, which less text than this does not repay.
_CHARACTERS_WORTH_WORKERS = 500_000
_MOST_WORKERS_UNASKED = 8
# One to work on, and one to follow it while this process is busy with its own.
_TASKS_PER_WORKER = 2
_RECORDS_TO_WARM_UP = 50


class Task(NamedTuple):
    """Some `records` with that many `characters` to tag. `context` stays in this process."""

    records: list[Any]
    characters: int
    context: Any = None


class Workers:
    """Runs `work(model, records)`. This process is one of `count` workers: no time is lost while the others start."""

    def __init__(self, work: Callable[[Any, list[Any]], list[Any]], model: Any, count: int | None = None) -> None:
        if count is not None and count < 1:
            raise InputError(f"workers must be at least 1, got {count}")
        usual = min(cpu_count(), torch.get_num_threads(), _MOST_WORKERS_UNASKED)
        self._work, self._model = work, model
        self._others = (count or usual) - 1 if torch.device(flair.device).type == "cpu" else 0
        self._characters = 0
        self._pool: Executor | None = None
        self._ready: Future[list[Any]] = Future()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def results(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, list[Any]]]:
        """In order. The others work on while the caller reads its input and writes its output."""
        begun: deque[tuple[Task, Future[list[Any]]]] = deque()
        for task in tasks:
            begun.append((task, self._begin(task, running=sum(not result.done() for _, result in begun))))
            while begun and (begun[0][1].done() or len(begun) > _TASKS_PER_WORKER * (self._others + 2)):
                yield self._awaited_result(*begun.popleft())
        yield from starmap(self._awaited_result, begun)

    def _begin(self, task: Task, running: int) -> Future[list[Any]]:
        self._characters += task.characters
        if not self._pool and self._others and self._characters >= _CHARACTERS_WORTH_WORKERS:
            self._start(task.records[:_RECORDS_TO_WARM_UP])
        if self._pool and task.records and self._ready.done() and running < _TASKS_PER_WORKER * self._others:
            try:
                return self._pool.submit(run_in_worker, self._work, task.records)
            except BrokenExecutor:
                self._go_on_alone()
        result: Future[list[Any]] = Future()
        result.set_result(self._work(self._model, task.records))
        return result

    def _awaited_result(self, task: Task, result: Future[list[Any]]) -> tuple[Task, list[Any]]:
        try:
            return task, result.result()
        except BrokenExecutor:
            self._go_on_alone()
            return task, self._work(self._model, task.records)

    def _go_on_alone(self) -> None:
        if self._others:
            log.warning("A worker process was killed, perhaps for want of memory. The run goes on in one process.")
            self._others = 0

    def _start(self, records: list[Any]) -> None:
        self._pool = self._cleanup.enter_context(
            worker_pool(
                self._others, partial(adopt, pickle.dumps(self._model)), OMP_NUM_THREADS="1", CUDA_VISIBLE_DEVICES=""
            )
        )
        # A first task imports spaCy and compiles kernels, and all results after a real one would wait for that.
        for _ in range(self._others):
            self._ready = self._pool.submit(run_in_worker, self._work, records)
        self._cleanup.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
