"""The scores of runs, kept as `OUTPUT/NAME-SEED/scores.json`, so that a command resumes and its tables grow."""

import json
from pathlib import Path

import flair_clinical as fc
from flair_clinical.formats.output import replacing


def scores_on(tagger: fc.ClinerDialogTagger, held_out: dict[str, list[fc.Conversation]]) -> dict[str, dict]:
    scores = {}
    for name, gold in held_out.items():
        found = tagger.tag(gold)
        scores[name] = fc.score_dialogs(gold, found).to_dict() | {"whole records": right_records(gold, found)}
    return scores


def right_records(gold: list[fc.Conversation], found: list[fc.Conversation]) -> int:
    """How many dialogs have every item and state right, and no other item."""
    records = ([{(entry.type, entry.state) for entry in dialog.record} for dialog in side] for side in (gold, found))
    return sum(first == second for first, second in zip(*records, strict=True))


def is_done(folder: Path) -> bool:
    return (folder / "scores.json").exists()


def keep_scores(scores: dict, folder: Path) -> None:
    with replacing(folder / "scores.json") as draft:
        draft.write_text(json.dumps(scores))


def scores_by_name(output: Path, names: list[str]) -> dict[str, list[dict]]:
    paths = {name: sorted(output.glob(f"{name}-[0-9]*/scores.json")) for name in names}
    return {name: [json.loads(path.read_text()) for path in found] for name, found in paths.items() if found}


def print_table(title: str, header: list[str], rows: list[list[object]]) -> None:
    lines = (f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
    print("", title, "", *lines, sep="\n")
