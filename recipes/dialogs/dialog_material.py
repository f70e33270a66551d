"""What `zh-symptoms` learns from and is scored on, all under CMDD's names for items."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

from chains import Frames, synthetic_dialogs
from markup import read_marked

import flair_clinical as fc
from flair_clinical.datasets.dialog_corpora import tenth_of
from flair_clinical.records.conversation import WindowLabels

WRITTEN = Path(__file__).parent / "written"
# Which tenths of MDCFNPC's dialogs each split has.
MDCFNPC_TENTHS = {"train": range(3, 10), "dev": range(1), "test": range(1, 3)}
# Most other single characters that CMDD labels mean something else in an adult's dialog.
_ONE_CHARACTER_WORDINGS = "咳吐痰烧喘"
_MIE_NAMES = {"感冒": "普通感冒", "打嗝": "呃逆", "胃部不适": "腹部不适"}


class Material:
    def __init__(self, data: Path) -> None:
        self.folder, self.frames = data / "dialogs", Frames("zh")
        self.cmdd = fc.CmddCorpus(self.folder / "cmdd")
        self.items = {*self.cmdd.items, *self.frames.wordings}
        self.lexicon = _lexicon(self.cmdd.conversations["train"]) | self.frames.items

    def training_corpus(self, synthetic: int) -> fc.DialogCorpus:
        """CMDD's dev tenth chooses the epochs."""
        train = [*self.cmdd.conversations["train"], *self.mdcfnpc("train"), *synthetic_dialogs(self.frames, synthetic)]
        return fc.DialogCorpus({"train": train, "dev": self.cmdd.conversations["dev"]}, "zh-symptoms")

    def held_out(self, split: str) -> dict[str, list[fc.Conversation]]:
        """The `dev` or `test` split of each corpus. MIE's labels are never trained on."""
        return {
            "CMDD": self.cmdd.conversations[split],
            "MDCFNPC": self.mdcfnpc(split),
            "MIE": self.mie(split),
            **{kind: written_dialogs(kind, split) for kind in ("plain", "later")},
        }

    def mdcfnpc(self, split: str) -> list[fc.Conversation]:
        """Its states, on the mentions that hold a known wording. Its spans are looser than CMDD's, so each is narrowed
        to the longest such wording.
        """
        dialogs = [d for d in fc.read_dialogs(self.folder / "mdcfnpc") if tenth_of(d) in MDCFNPC_TENTHS[split]]
        return [replace(dialog, turns=list(map(self._narrowed, dialog.turns))) for dialog in dialogs]

    def mie(self, split: str) -> list[fc.Conversation]:
        """Its window labels for the symptoms that are items of ours."""

        def renamed(window: WindowLabels) -> WindowLabels:
            names = ((label.removeprefix("症状:"), state) for label, state in window.labels)
            labels = ((_MIE_NAMES.get(name, name), state) for name, state in names)
            return window._replace(labels=tuple((item, state) for item, state in labels if item in self.items))

        dialogs = [dialog for dialog in fc.read_dialogs(self.folder / "mie") if str(dialog.id).startswith(f"{split}/")]
        return [replace(dialog, windows=list(map(renamed, dialog.windows or []))) for dialog in dialogs]

    def _narrowed(self, turn: fc.Turn) -> fc.Turn:
        kept: list[fc.Entity] = []
        for entity in turn.entities:
            if wording := max((known for known in self.lexicon if known in entity.text), key=len, default=None):
                start = entity.start + entity.text.index(wording)
                if not kept or kept[-1].end <= start:
                    end = start + len(wording)
                    kept.append(replace(entity, start=start, end=end, text=wording, type=self.lexicon[wording]))
        return replace(turn, entities=kept)


def written_dialogs(kind: str, split: str) -> list[fc.Conversation]:
    """Model-written short dialogs: `plain` ones, or ones that a `later` window settles."""
    return read_marked(WRITTEN / f"{kind}-{split}.txt", Frames("zh").items)


def _lexicon(conversations: list[fc.Conversation]) -> dict[str, str]:
    """The usual item of each wording that is labelled at least three times."""
    items = defaultdict(Counter)
    for entity in (entity for dialog in conversations for turn in dialog.turns for entity in turn.entities):
        if entity.text.isalpha() and (len(entity.text) > 1 or entity.text in _ONE_CHARACTER_WORDINGS):
            items[entity.text][entity.type] += 1
    return {wording: counts.most_common(1)[0][0] for wording, counts in items.items() if counts.total() >= 3}
