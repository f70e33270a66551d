"""The pages that point into the code must follow it."""

import inspect
import re
from annotationlib import Format
from operator import attrgetter
from pathlib import Path

import pytest

import flair_clinical

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "flair_clinical"


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def api_entries():
    """Each name or method in a first column of the API reference, with the signature shown for it."""
    cells = re.findall(r"^\| (`.*?`) \|", page("api.md"), re.MULTILINE)
    return {shown.partition("(")[0]: shown for cell in cells for shown in re.findall("`(.*?)`", cell)}


def signature(name):
    """Without annotations, and with `...` for a default that is no literal."""
    value = attrgetter(name)(flair_clinical)
    if isinstance(value, property) or (isinstance(value, type) and issubclass(value, Exception)):
        return name
    shown = []
    for parameter in inspect.signature(value, annotation_format=Format.STRING).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in shown:
            shown.append("*")
        default = "..." if repr(parameter.default).startswith("<") else repr(parameter.default).replace("'", '"')
        bare = str(parameter.replace(annotation=parameter.empty, default=parameter.empty))
        shown.append(bare if parameter.default is parameter.empty else f"{bare}={default}")
    return f"{name}({', '.join(part for part in shown if part != 'self')})"


def test_the_api_reference_has_every_public_name_and_no_other():
    assert {name for name in api_entries() if "." not in name} == set(flair_clinical.__all__)


def test_the_api_reference_has_the_real_signatures():
    assert [signature(name) for name, shown in api_entries().items() if shown != signature(name)] == []


def test_the_papers_page_names_files_and_what_they_hold():
    """A link's text, if it is code, is the file's name or stands in the file."""
    links = re.findall(r"\[`([^`]+)`\]\(([^)#]+)\)", page("papers.md"))
    assert len(links) > 30
    for code, target in links:
        path = ROOT / "docs" / target
        assert path.exists(), target
        if not target.endswith(code):
            assert re.search(rf"(class|def) {code.rpartition('.')[2]}\b", path.read_text(encoding="utf-8")), code


@pytest.mark.parametrize(
    ("paper", "counts"),
    [("Báez et al.", {"Table": 8, "Fig.": 10, "Definition": 2}), ("Ren et al.", {"Table": 5, "Fig.": 4, "Eq.": 18})],
)
def test_the_papers_page_has_a_row_for_each_table_figure_and_equation(paper, counts):
    section = next(part for part in page("papers.md").split("\n## ") if part.startswith(paper))
    for kind, count in counts.items():
        rows = re.findall(rf"^\| {re.escape(kind)} (\d+)(?:-(\d+))?", section, re.MULTILINE)
        numbers = {number for first, last in rows for number in range(int(first), int(last or first) + 1)}
        assert numbers == set(range(1, count + 1)), kind


def test_the_architecture_page_has_every_part_and_names_only_real_modules():
    cells = re.findall(r"^\| (`.*?`) \|", page("architecture.md"), re.MULTILINE)
    named = {name.rstrip("/") for cell in cells for name in re.findall("`(.*?)`", cell)}
    real = {
        path.relative_to(PACKAGE).with_suffix("").as_posix()
        for pattern in ("**/*.py", "**/")
        for path in PACKAGE.glob(pattern)
        if path != PACKAGE and "__" not in path.name
    }
    assert named - real == set()
    assert {name for name in real if "/" not in name} - named == set()


def test_links_to_sections_find_their_headings():
    lost = []
    for source in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", source.read_text(encoding="utf-8")):
            text = (source.parent / target if target else source).read_text(encoding="utf-8")
            headings = re.findall("^#+ (.*)", text, re.MULTILINE)
            if anchor not in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}:
                lost.append(f"{source.name}: {target}#{anchor}")
    assert lost == []
