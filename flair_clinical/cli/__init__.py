"""The `flair-clinical` command: arguments in, library calls out."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ..errors import InputError, log
from .agreement import agreement
from .check import check
from .convert import convert
from .dialog import dialog
from .evaluate import evaluate
from .report import report
from .show import show
from .stats import stats
from .tag import tag
from .train import train

# Typer's own tracebacks would print local variables, and with them patient text.
app = typer.Typer(
    help="Turn clinical free text into structured data.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (tag, report, dialog, train, evaluate, convert, stats, agreement, check, show):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _orderly_termination():
            app(arguments, prog_name="flair-clinical")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
    finally:
        log.removeHandler(handler)


@contextmanager
def _orderly_termination() -> Iterator[None]:
    """Let `kill` or a closed terminal unwind the run, which keeps its first results and removes its scratch files."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    # One that is ignored, as under nohup, stays so.
    numbers = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
