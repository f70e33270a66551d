import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from flair_clinical import write_dialogs, write_documents
from tests.analysis_samples import one_of_each_error
from tests.samples import marked


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, dialog_splits):
    monkeypatch.chdir(tmp_path)
    (gold,), (guess,) = one_of_each_error()
    other = marked("[Disease asma] y [Disease tos]", "b")
    write_documents([gold, other], "gold")
    write_documents([guess, other], "guess")
    write_documents([other, replace(guess, entities=[replace(e, score=0.95) for e in guess.entities])], "guess.jsonl")
    write_documents([gold], "short")
    write_dialogs(dialog_splits["dev"][:1], "dialogs.jsonl")
    Path("plain.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in (gold.text, "asma y tus")))
    Path("groups.csv").write_text("id,group\na.txt,medical\nb,dental\n")
    Path("twice.csv").write_text("id,group\na,medical\na,dental\n")


def test_predictions_are_scored_analysed_and_compared(run):
    arguments = ["evaluate", "gold", "--predictions", "guess.jsonl", "--errors", "--intervals"]
    arguments += ["--compare-predictions", "gold"]
    found = json.loads(run(*arguments, "--json")[1])
    assert found["micro"]["strict"]["f1"] == found["intervals"]["scores"]["strict"]["f1"] == 3 / 7
    assert found["comparison"]["scores"]["strict"]["difference"] == pytest.approx(-4 / 7)
    assert (found["nesting"]["inner"]["f1"], set(found["errors"]["kinds"].values())) == (1, {1})
    assert all(title in run(*arguments)[1] for title in ("Nesting", "Confusion", "95% intervals", "p_value"))
    assert run(*arguments, "-o", "page.html")[:2] == (0, "")
    assert "✗ false negative" in Path("page.html").read_text(encoding="utf-8")


def test_gold_types_fold_as_the_predictions_subtypes_show(run):
    fine = marked("[Symptom tos]", "a")
    write_documents([fine], "fine")
    write_documents([fine.fold_types({"Symptom": "Finding"})], "folded.jsonl")
    types = json.loads(run("evaluate", "fine", "--predictions", "folded.jsonl", "--json")[1])["types"]
    assert {name: scores["strict"]["f1"] for name, scores in types.items()} == {"Finding": 1}
    out = run("evaluate", "fine", "--predictions", "folded.jsonl", "--fold", "Finding=Problem", "--json")[1]
    assert list(json.loads(out)["types"]) == ["Problem"]


def test_a_gold_type_that_the_predictions_cannot_fold_is_named(run):
    write_documents([marked("[Symptom tos] [Result anemia]")], "fine.jsonl")
    write_documents([marked("[Symptom tos] [Symptom anemia]").fold_types({"Symptom": "Finding"})], "folded.jsonl")
    arguments = ["evaluate", "fine.jsonl", "--predictions", "folded.jsonl"]
    assert "never predicts Result" in run(*arguments)[2]
    assert "never" not in run(*arguments, "--fold", "Result=Finding")[2]


def test_a_model_ties_with_what_it_wrote_for_the_whole_corpus(run, brat_folder, model_folder):
    for _ in range(2):
        assert run("tag", brat_folder, "-o", "tagged", "-m", model_folder)[0] == 0
    assert "\nBody_Part\n" in Path("tagged/annotation.conf").read_text()
    out = run("evaluate", brat_folder, "-m", model_folder, "--compare-predictions", "tagged", "--json")[1]
    strict = json.loads(out)["comparison"]["scores"]["strict"]
    assert strict["first"] > 0.9 and (strict["difference"], strict["p_value"]) == (0, 1)


def test_stats_by_group_with_folded_types(run):
    found = json.loads(run("stats", "gold", "--groups", "groups.csv", "--fold", "Disease,Finding=X", "--json")[1])
    counts = {(row["group"], row["type"]): row["entities"] for row in found["by_type"]}
    assert (counts["(all)", "X"], counts["medical", "X"], counts["dental", "X"]) == (6, 4, 2)
    assert run("stats", "gold", "-o", "page.html")[0] == 0
    assert Path("page.html").read_text(encoding="utf-8").count("<img") == 2


def test_agreement_and_show(run):
    assert run("agreement", "gold", "guess")[1].splitlines()[-1].split() == ["(all)", "7", "7", "42.9%", "57.1%"]
    assert "\n    colon " in run("show", "gold")[1]
    for command, sections in (("agreement gold guess", 1), ("show gold", 2)):
        assert run(*command.split(), "-o", "page.html")[0] == 0
        assert Path("page.html").read_text(encoding="utf-8").count("<section") == sections


def test_check(run):
    assert run("check", "gold")[1].startswith("Inconsistent labels: 1 of 1")
    assert run("check", "short")[1] == "Nothing to review.\n"
    assert run("check", "gold", "--predictions", "guess.jsonl", "-o", "review.csv")[0] == 0
    assert len(Path("review.csv").read_text(encoding="utf-8").splitlines()) == 5


@pytest.mark.parametrize(
    ("arguments", "also_absent"),
    [
        ("--help", {"polars", "numpy"}),
        ("stats gold", set()),
        ("agreement gold guess", set()),
        ("check gold", set()),
        ("evaluate gold --predictions guess", {"polars"}),
    ],
)
def test_corpus_work_imports_nothing_slow(arguments, also_absent):
    command = [sys.executable, "-X", "importtime", "-m", "flair_clinical", *arguments.split()]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "typer" in modules and not modules & {"flair", "torch", "spacy", "scipy", "matplotlib", *also_absent}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("agreement gold", "at least two"),
        ("agreement gold short", "document b is in gold but not in short"),
        ("agreement gold guess -o guess/a.html", "would overwrite or add to the input"),
        ("evaluate gold --predictions short", "document b is in gold but not in short"),
        ("evaluate gold --predictions plain.jsonl", "document b has different texts in gold and plain.jsonl"),
        ("evaluate gold --predictions guess --model out", "either --model or --predictions"),
        ("evaluate short --predictions short --intervals", "at least 2"),
        ("evaluate dialogs.jsonl --errors", "holds dialogs"),
        ("stats dialogs.jsonl", "holds dialogs"),
        ("stats gone", "gone: no such file"),
        ("stats gold --by specialty", "gold: no document has a group"),
        ("stats gold --groups twice.csv", "two groups"),
        ("stats gold --fold disease=X", "no type disease"),
        ("stats gold -o a.pdf", "ends in .html"),
        ("check gold --predictions guess", "no scores"),
        ("check gold -o a.jsonl", "expected a table"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, arguments, cause):
    before = sorted(Path().rglob("*"))
    status, out, err = run(*arguments.split())
    assert (status, out) == (1, "") and cause in err and "asma" not in err
    assert sorted(Path().rglob("*")) == before
