"""Worker processes that do not outlive this one."""

import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import Any

from loky import ProcessPoolExecutor


@contextmanager
def worker_pool(count: int, setup: Callable[[], object] | None = None, **variables: str) -> Iterator[Executor]:
    """`count` processes with these environment `variables`, which each run `setup` first.

    They hold patients' text, so they end with this process even after `kill -9`.
    """
    # Loky would take the growth from a first, small task to a real one for a leak, and restart the worker.
    environment = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15", **variables}
    lifeline, held_end = Pipe(duplex=False)
    # As bytes, or this process would wait while each worker imports Flair halfway through reading them.
    arguments = lifeline, pickle.dumps(setup)
    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=arguments, env=environment)
    try:
        yield pool
    except BrokenExecutor:
        raise ChildProcessError("a worker process was killed, perhaps for want of memory") from None
    finally:
        pool.shutdown(kill_workers=True)
        held_end.close()
        lifeline.close()


def _start_worker(lifeline: Any, setup: bytes) -> None:
    # Ctrl-C reaches every process of a terminal, and it is for the main one to stop the others.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()
    if function := pickle.loads(setup):
        function()


def _exit_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent: the read ends when the system closes the other end."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
