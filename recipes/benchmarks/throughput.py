"""Time the shipped models from strings to results, on test texts that the process has not seen. Run it alone."""

import time
from pathlib import Path

import torch
import typer

import flair_clinical as fc


def main(data: Path) -> None:
    referrals = [document.text for document in fc.read_documents(data / "waiting-list/brat/test")]
    dialogs = [
        [(turn.speaker, turn.text) for turn in item.turns] for item in fc.read_dialogs(data / "dialogs/cmdd/dev")
    ]
    for kind, name, inputs in (
        (fc.MultiSingleEntityTagger, "es-referrals", referrals),
        (fc.ClinerDialogTagger, "zh-symptoms", dialogs),
    ):
        tagger = kind.load(name)
        tagger.tag(inputs[:5])
        started = time.perf_counter()
        tagger.tag(inputs[5:])
        rate = len(inputs[5:]) / (time.perf_counter() - started)
        print(f"{name}: {rate:.0f} a second on {torch.get_num_threads()} threads")


if __name__ == "__main__":
    typer.run(main)
