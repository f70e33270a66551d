"""Print a model's mention F1 on CMDD with its interval, and how often its scores are right."""

from dataclasses import replace
from pathlib import Path

import typer

import flair_clinical as fc
from flair_clinical.evaluation import calibration_table


def main(data: Path, model: str = "zh-symptoms", split: str = "dev") -> None:
    """`dev` is the tenth of train that is kept aside, and `test` is CMDD's dev folder."""
    conversations = fc.CmddCorpus(data / "dialogs/cmdd").conversations[split]
    found = fc.ClinerDialogTagger.load(model).tag(conversations)
    gold, predicted = (list(map(with_states_in_types, side)) for side in (conversations, found))
    f1, low, high = (100 * value for value in fc.bootstrap_intervals(gold, predicted).scores["strict"])
    print(f"mentions F1 {f1:.2f} ({low:.1f}-{high:.1f})", calibration_table(gold, predicted), sep="\n")


def with_states_in_types(conversation: fc.Conversation) -> fc.Document:
    document = conversation.as_document()
    return replace(document, entities=[replace(e, type=f"{e.type} {e.attributes[0]}") for e in document.entities])


if __name__ == "__main__":
    typer.run(main)
