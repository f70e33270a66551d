import shutil
import subprocess
import sys
from pathlib import Path

from tests.offline import run_offline

ROOT = Path(__file__).parent.parent


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"}


def test_a_wheel_holds_the_whole_package_and_works_offline_outside_the_checkout(tmp_path):
    # A copy, so that the build neither reads nor leaves build files in the checkout.
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT / "flair_clinical", source / "flair_clinical", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--target", site, source], check=True)
    installed = files_in(site / "flair_clinical")
    assert installed == files_in(source / "flair_clinical")
    assert {Path("py.typed"), Path("pretrained/es-referrals.md"), Path("pretrained/zh-symptoms.md")} <= installed
    assert list(site.glob("*/flair-clinical*"))

    shutil.copytree(ROOT / "recipes/samples", tmp_path / "samples")
    commands = ["tag --text 'No HTA'", "dialog samples/dialog.txt", "report samples/waiting-list.csv -o report.html"]
    out, _ = run_offline(commands, tmp_path, "import flair_clinical; print(flair_clinical.__file__)", PYTHONPATH=site)
    assert out.startswith(str(site)) and "Negated" in out and "发热" in out
    assert "Hipertensión esencial" in (tmp_path / "report.html").read_text(encoding="utf-8")
