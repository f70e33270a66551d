"""Statements from the model-written frames in `recipes/labels/statements`, filled with mentions of the train split."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from labelled import LABELS, Referral, written_wordings

from flair_clinical import Document, Entity
from flair_clinical.tokenization import unaccented
from flair_clinical.training.augmentation import mistyped

TYPES = {"D": "Disease", "M": "Medication", "P": "Procedure"}
STATUSES = dict(
    zip("psxnrqav", ("patient", "suspected", "past", "negated", "relative", "pending", "allergy", "visit"), strict=True)
)
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_SLOT = re.compile(r"\{([DMP])(\*?):(\w)(?: ([^{}]+))?\}")
_PLAIN_MENTION = re.compile(r"[^\W\d]\w*(?: \w+){0,3}")


class Frames:
    def __init__(self, referrals: list[Referral], seed: int) -> None:
        self.draw = random.Random(seed)
        files = sorted((LABELS / "statements").glob("*.txt"))
        self.by_topic = {path.stem: path.read_text("utf-8").splitlines() for path in files}
        self._frames = [frame for frames in self.by_topic.values() for frame in frames]
        mentions = defaultdict(list)
        for text, labels in referrals:
            for label in labels:
                mention = text[label.start : label.end]
                # A mention that is a visit by its own words would contradict the frame.
                if _PLAIN_MENTION.fullmatch(mention) and not label.code.startswith("Z"):
                    mentions[label.kind].append(mention if len(mention) <= 4 else mention.lower())
        rare = [text for code, text in written_wordings() if code < "R" and _PLAIN_MENTION.fullmatch(text)]
        short = [mention for mention in mentions["Disease"] if " " not in mention]
        self._mentions = {
            "D": [mentions["Disease"], short, sorted(set(short)), rare],
            **{kind: [mentions[TYPES[kind]], sorted(set(mentions[TYPES[kind]]))] for kind in "MP"},
        }

    def statements(self, count: int, topic: str | None = None) -> Iterator[Document]:
        """Texts of one to three statements, typed in various ways."""
        for _ in range(count):
            frames = self.draw.choices(
                self.by_topic[topic] if topic else self._frames, k=self.draw.choice([1, 1, 1, 2, 2, 3])
            )
            yield retyped(joined([self._filled(frame) for frame in frames], self.draw), self.draw)

    def _filled(self, frame: str) -> Document:
        draw = self.draw
        while _CHOICE.search(frame):
            frame = _CHOICE.sub(lambda match: draw.choice(match[1].split("|")), frame)
        frame = re.sub(" ?¶ ?", draw.choice(["\n", "\n", "\n", "\r\n", ".\n", "\n\n", ". ", "  "]), frame)
        frame = _SLOT.sub(lambda slot: self._listed(slot, frame) if slot[2] else slot[0], frame)
        document, position = Document(""), 0
        for slot in _SLOT.finditer(frame):
            document.text += frame[position : slot.start()]
            mention = slot[4] or draw.choice(draw.choice(self._mentions[slot[1]]))
            start, position = len(document.text), slot.end()
            document.entities.append(
                Entity(start, start + len(mention), mention, TYPES[slot[1]], status=STATUSES[slot[3]])
            )
            document.text += mention
        document.text += frame[position:]
        return document

    def _listed(self, slot: re.Match[str], frame: str) -> str:
        items = [f"{{{slot[1]}:{slot[3]}}}"] * self.draw.choice([1, 2, 2, 3, 3, 4, 6, 9])
        if "\n" in frame and frame[: slot.start()].endswith(": ") and self.draw.random() < 0.5:
            bullet = self.draw.choice(["- ", "- ", "* ", "• ", "", "-", "1. "])
            return "".join(f"\n{bullet}{item}" for item in items)
        between = self.draw.choice([", ", ", ", ", ", ", ", " - ", "/"])
        last = self.draw.choice([between, " y ", " y ", *([" ni ", " ni ", " o "] if slot[3] == "n" else [" e "])])
        return between.join(items[:-1]) + last * (len(items) > 1) + items[-1]


def screening(disease: str, code: str, draw: random.Random) -> tuple[str, str]:
    """A search for the disease, and that search's own code."""
    lead = draw.choice(["tamizaje", "screening", "examen de pesquisa", "detección precoz", "cribado"])
    return f"{lead} de {disease}", "Z11" if code < "C" else "Z12" if code < "D5" else "Z13"


def joined(documents: list[Document], draw: random.Random) -> Document:
    whole = Document("")
    for document in documents:
        if whole.text:
            whole.text += draw.choice([". ", ". ", ".\n", ".\n\n"])[whole.text.rstrip()[-1:] in ".?" :]
        whole.entities += [entity.shifted(len(whole.text)) for entity in document.entities]
        whole.text += document.text[:1].upper() + document.text[1:]
    whole.text += draw.choice(["", "."]) * (whole.text[-1] not in ".?")
    return whole


def retyped(document: Document, draw: random.Random) -> Document:
    """Now and then in capitals or small letters, without accents, or with a few typing errors."""
    recase = draw.choices([str, str.upper, str.lower, lambda text: unaccented_letters(text).upper()], [6, 1, 2, 1])[0]
    rate = draw.choice([0, 0, 0.1])
    edges = sorted({0, len(document.text), *(edge for entity in document.entities for edge in entity.pieces[0])})
    text, moved = "", {0: 0}
    for start, end in pairwise(edges):
        piece = re.sub(
            r"[^\W\d]{6,}",
            lambda word: mistyped(word[0], draw) if draw.random() < rate else word[0],
            document.text[start:end],
        )
        text += recase(piece)
        moved[end] = len(text)
    entities = [
        replace(e, start=moved[e.start], end=moved[e.end], text=text[moved[e.start] : moved[e.end]])
        for e in document.entities
    ]
    return Document(text, entities)


def unaccented_letters(text: str) -> str:
    return re.sub(r"\w+", lambda word: unaccented(word[0]), text)
