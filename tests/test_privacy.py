"""Patient text reaches the results that were asked for, and nothing else."""

import json

from flair_clinical import Conversation, write_dialogs, write_documents
from tests.dialog_samples import turn
from tests.offline import run_offline
from tests.samples import marked

SECRETS = ["Zoraidita", "Quilapán", "17654321", "欧阳梓萱"]
WHO = " ".join(SECRETS)
COMMANDS = [
    "train given/texts -o texts --epochs 2 --hidden-size 8",
    "train given/texts -o continued --epochs 2 --model texts",
    "train given/dialogs.jsonl -o dialogs --epochs 2 --hidden-size 8",
    "tag given/texts -m continued -o results/tagged.jsonl",
    "tag given/list.csv -o results/entities.xlsx",
    "report given/list.csv -o results/report.html",
    "dialog given/dialogs.jsonl -m dialogs -o results/dialogs.jsonl",
    "evaluate given/texts -m continued --errors",
    "evaluate given/dialogs.jsonl -m dialogs",
]
# Checkpoints then stay to be searched, as they do after a kill.
KEEP_CHECKPOINTS = """
import types
from flair_clinical.training import run
run.shutil = types.SimpleNamespace(rmtree=lambda folder: None)
"""


def secrets_in(content):
    spellings = {secret: (secret, secret.lower(), secret.lower().replace("á", "a")) for secret in SECRETS}
    return [
        secret
        for secret, forms in spellings.items()
        for form in forms
        if any(data in content for data in (form.encode(), form.encode("utf-32-le"), json.dumps(form)[1:-1].encode()))
    ]


def test_no_name_or_number_is_left_anywhere_and_the_network_is_not_used(splits, dialog_splits, tmp_path):
    given, results, home, scratch = (tmp_path / name for name in ("given", "results", "home", "scratch"))
    for folder in (given, home, scratch):
        folder.mkdir()
    # One name is labelled too, and stands in a dev split as well.
    planted = [marked(f"{WHO} con [Disease asma], [Family_Member Zoraidita]", f"{name}/x") for name in ("train", "dev")]
    write_documents([*splits["train"][:8], *planted], given / "texts")
    spoken = Conversation([turn("Paciente", f"Soy {WHO}, tengo [Tos_positive tos]")], "train/x")
    write_dialogs([*dialog_splits["train"][:4], spoken], given / "dialogs.jsonl")
    (given / "list.csv").write_text(f"id,text\n1,{WHO} con asma\n", encoding="utf-8")

    out, err = run_offline(COMMANDS, tmp_path, KEEP_CHECKPOINTS, HOME=home, TMPDIR=scratch)

    assert set(secrets_in((results / "tagged.jsonl").read_bytes())) == set(SECRETS)
    left = [path for path in tmp_path.rglob("*") if path.is_file() and not {given, results} & {*path.parents}]
    assert len([path for path in left if path.suffix == ".safetensors"]) == 6
    assert [path for path in left if secrets_in(str(path).encode() + path.read_bytes())] == []
    assert secrets_in((out + err).encode()) == []
    assert len(list(results.iterdir())) == 4
