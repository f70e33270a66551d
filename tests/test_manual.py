"""The manual's links, Python examples and commands, on tiny stand-ins for what a reader would have."""

import re
import runpy
import shlex
import shutil
from dataclasses import replace
from itertools import chain, pairwise, takewhile
from pathlib import Path
from string import Template

import openpyxl
import polars as pl
import pytest
import typer

from flair_clinical import (
    Document,
    Entity,
    NestedTagger,
    TrainingSettings,
    Turn,
    read_documents,
    write_dialogs,
    write_documents,
)
from flair_clinical.records.statuses import Status
from tests.samples import marked, tiny_language_model, tiny_transformer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "embeddings/README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Each of its commands needs the output of one before, so they are run in order.
LOOP_PAGE = ROOT / "docs/annotating.md"
# What the manual gives to these options would be a download, or a slow start of other processes.
STAND_INS = {
    "--vectors": "cwlce.vec",
    "--flair-lm": "lm.pt",
    "--transformer": "bert",
    "--tokenizer": "es",
    "--workers": "1",
}
FINE_TYPES = marked(
    "[Sign_or_Symptom tos], [Clinical_Finding soplo], [Laboratory_or_Test_Result anemia], "
    "[Laboratory_Procedure hemograma], [Diagnostic_Procedure eco], [Therapeutic_Procedure cirugía]",
    "train/fine",
)
DOUBTED = Document("¿asma?", [Entity(1, 5, "asma", "Disease", attributes=("Suspected", "Dudoso"))], id="train/doubted")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def shell_lines(page):
    """Each line's words, with the page's variables filled in, up to any pipe or redirection."""
    variables = {}
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(Template(line).safe_substitute(variables), comments=True)
        variables |= dict(word.split("=", 1) for word in takewhile(lambda word: "=" in word, words))
        yield list(takewhile(lambda word: word not in ("|", ">", "&&"), words))


def calls_of(program):
    """A test case for each distinct call of a program whose name matches: that name and the arguments."""
    calls = {
        tuple(words[index:]): page
        for page in PAGES
        if page != LOOP_PAGE
        for words in shell_lines(page)
        for index, word in enumerate(words)
        if re.fullmatch(program, word)
    }
    assert calls
    return [
        pytest.param(call, id=f"{page.relative_to(ROOT)}: {' '.join(call)}", marks=marks_of(call))
        for call, page in calls.items()
    ]


def marks_of(code):
    return [pytest.mark.gensim] * any("--vectors" in part or ".vec" in part for part in code)


@pytest.fixture(scope="module")
def readers_files(splits, dialog_splits, tmp_path_factory):
    """Every input that the manual names. A page that names another needs its stand-in here."""
    folder = tmp_path_factory.mktemp("manual")
    documents = [*splits["train"][:8], FINE_TYPES, DOUBTED, *splits["dev"][:2], *splits["test"][:2]]
    corpora = ("corpus", "annotator-a", "annotator-b", "consolidated", "waiting-list/brat", "DATA/waiting-list/brat")
    for name in (*corpora, "notes", "corpus.jsonl", "tagged.jsonl", "referrals.jsonl"):
        write_documents(documents, folder / name)
    write_documents([*splits["train"], *splits["dev"]], folder / "more.jsonl")
    write_documents(documents, folder / "waiting-list/conll/train.conll")
    # The shipped model refuses a dialog that has no turn in its language.
    dialogs = [*dialog_splits["train"][:4], dialog_splits["dev"][0]]
    dialogs = [replace(dialog, turns=[*dialog.turns, Turn("doctor", "好的")]) for dialog in dialogs]
    for name in ("dialogs.jsonl", "DATA/dialogs/cmdd/dialogs.jsonl"):
        write_dialogs(dialogs, folder / name)
    referrals = pl.read_csv(ROOT / "recipes/samples/waiting-list.csv", separator=";", infer_schema=False)
    referrals.with_columns(COMUNA=pl.lit("Arica")).write_excel(folder / "lista.xlsx")
    referrals.head(6).write_excel(folder / "last-week.xlsx")
    referrals.rename({"SOSPECHA_DIAG": "motivo"}).write_csv(folder / "lista.csv")
    pl.DataFrame({"text": ["Cataratas"], "code": ["H25.9"]}).write_excel(folder / "corrections.xlsx")
    (folder / "cie-10.csv").write_text("code,title\nJ45,Asma\n")
    (folder / "specialties.csv").write_text("id,group\n" + "".join(f"{item.id},dental\n" for item in documents))
    (folder / "cwlce.vec").write_text("1 2\nasma 1 0\n")
    tiny_language_model().lm.save(folder / "lm.pt")
    tiny_transformer(folder / "bert")
    shutil.copytree(ROOT / "recipes/samples", folder / "recipes/samples")
    return folder


@pytest.fixture
def as_a_reader(readers_files, model_folder, tmp_path, monkeypatch):
    """Work in a fresh folder with those inputs and a model in `out`, and train for two epochs."""
    monkeypatch.chdir(tmp_path)
    for path in readers_files.iterdir():
        if path.is_dir():
            Path(path.name).symlink_to(path)
        else:
            shutil.copy(path, tmp_path)
    shutil.copytree(model_folder, "out")
    completed = TrainingSettings.completed
    monkeypatch.setattr(TrainingSettings, "completed", lambda *given: replace(completed(*given), max_epochs=2))


@pytest.mark.parametrize(
    "page",
    [pytest.param(page, marks=marks_of(blocks(page, "python"))) for page in PAGES],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere_and_python_examples_run(page, as_a_reader):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
    exec("\n".join(blocks(page, "python")), {})


@pytest.mark.parametrize("call", calls_of(r"(.*/)?flair-clinical"))
def test_a_command_runs(call, run, as_a_reader):
    status, out, err = run(*(STAND_INS.get(before, word) for before, word in pairwise(call)))
    assert status == 0, err
    outputs = [Path(word) for before, word in pairwise(call) if before in ("-o", "--output")]
    assert all(map(Path.exists, outputs)) and (outputs or out)


def test_the_loop_of_tagging_correcting_training_and_comparing(run, as_a_reader):
    printed = {}
    for _, command, *arguments in shell_lines(LOOP_PAGE):
        status, printed[command], err = run(command, *arguments)
        assert status == 0, err
        if arguments[-1] == "entities.xlsx":
            retype("entities.xlsx", "Medication", "Drug")
    corrected = [(entity.text, entity.type) for item in read_documents("corrected.jsonl") for entity in item.entities]
    assert ("losartán", "Drug") in corrected and "Drug" in NestedTagger.load("ours").entity_types
    assert "F1 compared" in printed["evaluate"]
    assert all(read_documents(name)[0].entities for name in ("tasks.json", "tasks.jsonl", "train.spacy"))


def retype(path, old, new):
    book = openpyxl.load_workbook(path)
    for cell in chain.from_iterable(book.active):
        cell.value = new if cell.value == old else cell.value
    book.save(path)


def test_the_label_studio_interface_has_all_that_the_shipped_model_says():
    tagger = NestedTagger.load("es-referrals")
    scheme = tagger.config.scheme
    names = {*tagger.entity_types, *chain(*scheme.subtypes.values(), *scheme.attributes.values()), *Status}
    names |= {rule.attribute for rule in scheme.rules} | {name for name, _, _ in scheme.relations}
    assert names <= set(re.findall('value="(.*?)"', blocks(LOOP_PAGE, "xml")[0]))


@pytest.mark.parametrize("call", calls_of(r"(recipes|embeddings)/.*\.py"))
def test_a_script_takes_its_options_and_runs_if_it_needs_no_real_corpus(call, as_a_reader, monkeypatch):
    script, *arguments = call
    monkeypatch.syspath_prepend((ROOT / script).parent)
    app = typer.Typer()
    app.command()(runpy.run_path(str(ROOT / script))["main"])
    command = typer.main.get_command(app)
    command.make_context(script, arguments.copy())
    if script.startswith("embeddings/") and not any("DATA" in word for word in arguments):
        command.main([*arguments, "--epochs", "1"], standalone_mode=False)
        assert Path(arguments[-1]).exists()


@pytest.mark.parametrize("call", calls_of("make"))
def test_a_make_target_exists(call):
    assert f"\n{call[1]}:" in (ROOT / "Makefile").read_text()


def test_the_readme_shows_real_output(run):
    assert blocks(ROOT / "README.md", "text")[0] in run("tag", ROOT / "recipes/samples/referrals.jsonl")[1]
