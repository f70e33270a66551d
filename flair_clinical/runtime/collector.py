"""Keep Python's garbage collector from searching all of Flair's and PyTorch's objects, again and again."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a block that makes many objects: searching for cycles would take a fifth of tagging."""
    # Only a thread that will turn it on again may turn it off.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """For a block of a command that makes a million objects to keep."""
    with collector_paused():
        yield
        gc.freeze()
    # Extension modules that find their types still alive at the exit print pages about leaks.
    atexit.register(gc.unfreeze)
