"""The signals that stop a run, and where they may strike."""

import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# `kill`, a closed terminal, and a closed console on Windows.
_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def orderly_termination() -> Iterator[None]:
    """Let these signals unwind the run, which keeps its first results and removes its scratch files."""
    # One that is ignored, as under nohup, stays so.
    fatal = [number for number in _TERMINATIONS if signal.getsignal(number) == signal.SIG_DFL]
    with _handling(fatal, lambda number, _: sys.exit(128 + number)):
        yield


@contextmanager
def stopping_between[Record](records: Iterable[Record]) -> Iterator[Iterator[Record]]:
    """Hold back Ctrl-C and its like until the block asks for a record or ends. A second signal is not held back."""
    current = {number: signal.getsignal(number) for number in (signal.SIGINT, *_TERMINATIONS)}
    handlers = {number: handler for number, handler in current.items() if callable(handler)}
    held: list[int] = []
    is_holding, received = True, 0

    def receive(number: int, frame: FrameType | None) -> None:
        nonlocal received
        received += 1
        if is_holding and received == 1:
            held.append(number)
        else:
            handlers[number](number, frame)

    def release() -> None:
        if held:
            number = held.pop()
            handlers[number](number, None)

    def interruptible() -> Iterator[Record]:
        nonlocal is_holding
        is_holding = False
        try:
            release()
            for record in records:
                is_holding = True
                yield record
                is_holding = False
                release()
        finally:
            is_holding = True

    with _handling(handlers, receive):
        yield interruptible()
    release()


@contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, FrameType | None], Any]) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    earlier = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, earlier_handler in earlier.items():
            signal.signal(number, earlier_handler)
