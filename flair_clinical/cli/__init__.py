"""The `flair-clinical` command: arguments in, library calls out."""

import logging
import sys

import typer

from ..runtime.errors import InputError, log
from ..runtime.signals import orderly_termination
from .agreement import agreement
from .check import check
from .code import code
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
for command in (code, report, tag, dialog, train, evaluate, convert, stats, agreement, check, show):
    app.command()(command)


def main(arguments: list[str] | None = None) -> None:
    handler = logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with orderly_termination():
            app(arguments, prog_name="flair-clinical")
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
    finally:
        log.removeHandler(handler)
