"""Score a model on all held-out dialogs, and on CMDD also give its interval and how often its scores are right."""

from dataclasses import replace
from pathlib import Path

import typer
from dialog_material import Material
from runs import print_table, scores_on

import flair_clinical as fc
from flair_clinical.evaluation import calibration_table

ROWS = ["mentions", "dialog record", "changed mentions", "changed record", "deciding turns"]


def main(data: Path, model: str = "zh-symptoms", split: str = "dev") -> None:
    """For CMDD, `dev` is the tenth of train that is kept aside, and `test` is its dev folder."""
    tagger, held_out = fc.ClinerDialogTagger.load(model), Material(data).held_out(split)
    rows = [
        [name, f"{scores['whole records']} of {len(held_out[name])}", *(_cell(scores.get(row)) for row in ROWS)]
        for name, scores in scores_on(tagger, held_out).items()
    ]
    print_table("F1 (gold)", ["Corpus", "Whole records right", *ROWS], rows)
    gold, predicted = (
        list(map(with_states_in_types, side)) for side in (held_out["CMDD"], tagger.tag(held_out["CMDD"]))
    )
    f1, low, high = (100 * value for value in fc.bootstrap_intervals(gold, predicted).scores["strict"])
    print(f"\nCMDD mentions F1 {f1:.2f} ({low:.1f}-{high:.1f})", calibration_table(gold, predicted), sep="\n")


def with_states_in_types(conversation: fc.Conversation) -> fc.Document:
    document = conversation.as_document()
    return replace(document, entities=[replace(e, type=f"{e.type} {e.attributes[0]}") for e in document.entities])


def _cell(counts: dict | None) -> str:
    return f"{100 * counts['f1']:.1f} ({counts['gold']})" if counts and counts["gold"] else ""


if __name__ == "__main__":
    typer.run(main)
