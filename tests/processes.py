"""The command line in a process of its own, for what cannot be done to the tests' process."""

import subprocess
import sys


def run_apart(setup, arguments, folder):
    """Run the Python code `setup` and then the command; return its exit status and standard error."""
    code = f"{setup}\nfrom flair_clinical.cli import main\nmain({arguments.split()!r})"
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


def capped(resource, amount):
    return f"import resource\nresource.setrlimit(resource.RLIMIT_{resource}, ({amount}, {amount}))"
