"""Dialogs written one to a line: `D 有[发烧-1]吗 / P 没有`.

A mention has its words, its state (+, - or ?), and the turn that decided it unless that is its own.
"""

import re
from collections.abc import Mapping
from pathlib import Path

import flair_clinical as fc
from flair_clinical.records.conversation import STATES

SIGNS = "+-?"
_SPEAKERS = {"D": "doctor", "P": "patient"}
_MENTION = re.compile(r"\[([^\[\]]+)([-+?])(\d*)\]")


def read_marked(path: Path, items: Mapping[str, str]) -> list[fc.Conversation]:
    """`items` gives the item of each wording."""
    return [marked_dialog(line, items) for line in path.read_text(encoding="utf-8").splitlines()]


def marked_dialog(line: str, items: Mapping[str, str]) -> fc.Conversation:
    turns = []
    for index, said in enumerate(line.split(" / ")):
        speaker, _, markup = said.partition(" ")
        turn = fc.Turn(_SPEAKERS[speaker], _MENTION.sub(r"\1", markup))
        for match in _MENTION.finditer(markup):
            words, sign, decided_by = match.groups()
            start = len(_MENTION.sub(r"\1", markup[: match.start()]))
            details = {"state": STATES[SIGNS.index(sign)], "decided_by": int(decided_by or index)}
            turn.entities.append(fc.Entity(start, start + len(words), words, items[words.lower()], **details))
        turns.append(turn)
    return fc.Conversation(turns)
