import re
from pathlib import Path

import pytest

from flair_clinical import write_dialogs, write_documents

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere_and_python_examples_run(page, splits, dialog_splits, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    monkeypatch.chdir(tmp_path)
    write_documents([*splits["train"][:8], *splits["test"][:2]], "corpus")
    write_dialogs(dialog_splits["train"][:4], "dialogs.jsonl")
    Path("recipes").symlink_to(ROOT / "recipes")
    Path("cwlce.vec").write_text("1 2\nasma 1 0\n")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})


def test_the_readme_shows_real_output(run):
    shown = re.findall(r"```text\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[0]
    assert shown in run("tag", ROOT / "recipes/samples/referrals.jsonl")[1]
