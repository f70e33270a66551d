import os
import subprocess
import sys

import psutil
import pytest

from flair_clinical.runtime.processes import worker_pool

BUSY_WORKER = """
import os, time
from flair_clinical.runtime.processes import worker_pool
with worker_pool(1) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    pool.submit(time.sleep, 600).result()
"""


def test_workers_end_with_a_killed_parent():
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKER], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        # The pipe closes once no process is left that could write to it.
        parent.communicate(timeout=60)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE


def test_a_killed_worker_is_a_plain_error():
    with pytest.raises(ChildProcessError, match="was killed"), worker_pool(1) as pool:
        pool.submit(os._exit, 1).result()


def test_a_command_that_loads_a_model_ends_in_silence():
    command = [sys.executable, "-m", "flair_clinical", "tag", "--text", "No HTA"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Disease" in done.stdout and done.stderr == ""
