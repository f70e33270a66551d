"""Keep Python's garbage collector from searching all of Flair's and PyTorch's objects, again and again."""

import atexit
import gc
import sys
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
    atexit.register(_release_for_triton)


def _release_for_triton() -> None:
    """Triton prints pages about leaks if its types outlive the program. To free all frozen objects takes a second."""
    if "triton" in sys.modules:
        gc.unfreeze()
