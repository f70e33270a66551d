import copy
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

RECIPES = Path(__file__).parents[2] / "recipes"
NOTEBOOKS = {path.stem: nbformat.read(path, as_version=4) for path in sorted(RECIPES.glob("notebooks/*.ipynb"))}
SHOWN = {
    "dialogs": ["咳嗽", "Attention by window"],
    "tag-and-look": ["Body_Part", "<table", "image/png"],
    "train-and-read-errors": ["Disease", "Nesting", "95% intervals", "image/png", "✗"],
}


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """One kernel, emptied between the notebooks, saves importing Flair three times."""
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(RECIPES / "samples", folder / "samples")
    (folder / "notebooks").mkdir()
    cells = {name: copy.deepcopy(notebook.cells) for name, notebook in NOTEBOOKS.items()}
    joined = nbformat.v4.new_notebook()
    for own in cells.values():
        joined.cells += [nbformat.v4.new_code_cell("%reset -f"), *own]
    NotebookClient(joined, timeout=300, kernel_name="python3").execute(cwd=str(folder / "notebooks"))
    return {name: [output for cell in own for output in cell.get("outputs", [])] for name, own in cells.items()}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_stored_without_outputs(name):
    nbformat.validate(NOTEBOOKS[name])
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in NOTEBOOKS[name].cells)


@pytest.mark.parametrize("name", SHOWN)
def test_a_notebook_runs_and_shows_its_results(outputs, name):
    html = "".join(output.get("data", {}).get("text/html", "") for output in outputs[name])
    assert [part for part in SHOWN[name] if part not in html] == []
    assert "…</td>" not in html
