import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script(monkeypatch):
    def load(name):
        monkeypatch.syspath_prepend((ROOT / name).parent)
        return runpy.run_path(str(ROOT / name))

    return load
