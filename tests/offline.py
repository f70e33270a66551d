"""Commands in one process of their own, which has no network."""

import os
import subprocess
import sys

_PROGRAM = """
import shlex, socket, sys

def refuse(*arguments, **options):
    # Not an Exception, which a library would catch to try something else.
    raise SystemExit(f"the network was asked for: {{arguments}}")

socket.getaddrinfo = socket.gethostbyname = socket.socket.connect = socket.socket.connect_ex = refuse
{setup}
from flair_clinical.cli import main

for command in sys.argv[1:]:
    try:
        main(shlex.split(command))
    except SystemExit as stop:
        if stop.code:
            raise
"""


def run_offline(commands, folder, setup="", **variables):
    """Run the Python code `setup` and then each command, which must succeed; return standard output and error."""
    # Left as they are, these could move a cache out of sight, or hide a request.
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "HF_", "FLAIR_", "MPL"))}
    environment = {**kept, "PYTHONIOENCODING": "utf-8", **{name: str(value) for name, value in variables.items()}}
    command = [sys.executable, "-c", _PROGRAM.format(setup=setup), *commands]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr
