"""Synthetic dialogs: chains of questions and answers, with corrections, late answers and "I don't know".

Real corpora have too few of these. The wordings come from a file in `frames/`, one for each language.
"""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from markup import SIGNS, marked_dialog

import flair_clinical as fc

FRAMES = Path(__file__).parent / "frames"
_ANSWERS = dict(zip(SIGNS, ("yes", "no", "unsure"), strict=True))
_CLAUSES = dict(zip(SIGNS, ("has", "has_not", "may_have"), strict=True))
_CHOICE = re.compile(r"\(([^()]*)\)")
_BEFORE_ONE_CHARACTER = re.compile(r"(\w)\[(\w)(?=[-+?])")
_PLACE = re.compile("[@©®]")
_REFERENCE = re.compile(r"<(\w+)>")


@dataclass
class Topic:
    """A symptom in one dialog. All its mentions take its last state, as in Ren et al.'s Fig. 1."""

    wordings: list[str]
    sign: str
    decided_by: int = 0
    wording: str = ""

    @property
    def words(self) -> str:
        return self.wording.partition("*")[0]

    @property
    def echo(self) -> str:
        """The character that can stand for the wording in an answer, if there is one."""
        words, star, echo = self.wording.partition("*")
        return echo or words[-1] if star else ""


class Frames:
    """A language's lists of wordings, and its symptoms and diseases."""

    def __init__(self, language: str) -> None:
        content = tomllib.loads((FRAMES / f"{language}.toml").read_text(encoding="utf-8"))
        self.joiners = content["list_joiners"].split()
        self.lists = {name: text.split() for name, text in content["frames"].items()}
        self.kinds: dict[str, list[str]] = {kind: [] for kind in content["items"]}
        self.wordings: dict[str, list[str]] = {}
        for kind, text in content["items"].items():
            for item, weight, wordings in (entry.replace("_", " ").split(":") for entry in text.split()):
                self.kinds[kind] += [item] * int(weight)
                self.wordings[item] = wordings.split(",")
        self.items = {
            wording.partition("*")[0]: item for item, wordings in self.wordings.items() for wording in wordings
        }
        self.items |= {negated: self.items[negated[1:]] for negated in content.get("with_negation", "").split()}

    def expand(self, frame: str, rng: random.Random) -> str:
        frame = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), frame)
        return _REFERENCE.sub(lambda name: self.expand(rng.choice(self.lists[name[1]]), rng), frame).replace("_", " ")


@dataclass
class _Writer:
    """Writes one dialog. A turn is its speaker, and text in which each {} stands for one of its mentions."""

    frames: Frames
    rng: random.Random
    turns: list[tuple[str, str, list[tuple[Topic, str, int]]]] = field(default_factory=list)
    items: set[str] = field(default_factory=set)
    answered: list[Topic] = field(default_factory=list)

    def dialog(self) -> fc.Conversation:
        rng = self.rng
        exchanges = {
            self.question: 46,
            self.several_in_one_question: 10,
            self.answer_with_more: 6,
            self.negative_question: 3,
            self.corrected_at_once: 3,
            self.answered_late: 6,
            self.corrected_when_checked: 3,
            self.patient_asks: 3,
            self.aside: 12,
            self.complaint: 4,
        }
        if rng.random() < 0.25:
            self.complaint()
        for exchange in rng.choices(list(exchanges), list(exchanges.values()), k=rng.choice([1, 1, 2, 2, 3, 3, 4, 6])):
            exchange()
        if self.answered and rng.random() < 0.25:
            self.corrected_later()
        if self.answered and rng.random() < 0.12:
            self.recalled()
        if rng.random() < 0.15:
            self.say("D", "<closing>")
        return marked_dialog(" / ".join(map(self._markup, self.turns)), self.frames.items)

    def question(self) -> None:
        topic = self.topic()
        self.ask(topic)
        if self.rng.random() < 0.06:
            self.say("P", "<wait>")
        self.answer(topic)
        self.answered.append(topic)

    def several_in_one_question(self) -> None:
        rng, topics = self.rng, [self.topic() for _ in range(self.rng.choice([2, 2, 3]))]
        if rng.random() < 0.65:
            self.say("D", "<question>", *topics)
        else:
            for number, topic in enumerate(topics):
                self.say(
                    "D", "<question>" if number == 0 else "_<ask><mark>", topic, join=number and rng.random() < 0.6
                )
        if rng.random() < 0.45:
            for topic in topics:
                topic.sign = topics[0].sign
            self.say("P", f"<all_{_ANSWERS[topics[0].sign]}>", deciding=topics)
        else:
            self.statements(rng.sample(topics, len(topics)))
        self.answered += topics

    def answer_with_more(self) -> None:
        topic, other = self.topic("+-"), self.topic("++-")
        self.ask(topic)
        self.say("P", f"<plain_{_ANSWERS[topic.sign]}>", deciding=[topic])
        self.say("P", f"<but><{_CLAUSES[other.sign]}>", other, deciding=[other], join=True)

    def negative_question(self) -> None:
        topic = self.topic("--+")
        self.say("D", "<negative_question>", topic)
        self.say("P", "<agreed_no>" if topic.sign == "-" else "<disagreed_no>", topic, deciding=[topic])

    def corrected_at_once(self) -> None:
        topic = self.topic("+-")
        self.ask(topic)
        self.say("P", f"<plain_{_ANSWERS[topic.sign]}>")
        is_same_turn = self.rng.random() < 0.5
        self.correct(topic, "<pause>" * is_same_turn + "<retraction>", self.rng.random() < 0.3, is_same_turn)

    def answered_late(self) -> None:
        topic, waits = self.topic("+-"), self.rng.random() < 0.45
        self.ask(topic)
        self.say("P", "<wait>" if waits else "<unsure>")
        self.say("D", "<urge>" if waits else "<check>")
        if waits:
            self.answer(topic)
        else:
            self.settle(topic, "<checked>", named=self.rng.random() < 0.4)

    def corrected_when_checked(self) -> None:
        topic = self.topic("+-")
        self.ask(topic)
        self.answer(topic)
        self.say("D", "<check>")
        if self.rng.random() < 0.3:
            self.say("P", f"(<checked>|)<plain_{_ANSWERS[topic.sign]}>")
        else:
            self.correct(topic, "(<retraction>|<checked>|<checked><retraction>)", named=self.rng.random() < 0.5)

    def corrected_later(self) -> None:
        topic = self.rng.choice(self.answered)
        self.say(
            "D", self.rng.choice(["<closing>", "<check>", self.rng.choice(self.frames.lists["aside"]).split("/")[0]])
        )
        topic.wording = self.rng.choice([topic.wording, topic.wording, *topic.wordings])
        if topic.sign == "?":
            topic.sign = self.rng.choice("+-")
            self.settle(topic, "(<checked>|)", named=True)
        elif self.rng.random() < 0.25:
            # An answer that is only repeated keeps its first deciding turn.
            self.say("P", f"(<checked>|)<{_CLAUSES[topic.sign]}><end>", topic)
        else:
            self.correct(topic, "(<retraction>|<retraction>|<checked><retraction>)", named=True)

    def recalled(self) -> None:
        """The doctor names a symptom again, in words that do not tell its state."""
        topic = self.rng.choice(self.answered)
        topic.wording = self.rng.choice([topic.wording, *topic.wordings])
        self.say("D", "<recollection>", topic)

    def patient_asks(self) -> None:
        topic = self.topic("+-", "diseases")
        self.say("P", "<patient_question>", topic)
        self.say("D", f"<doctor_{_ANSWERS[topic.sign]}>", topic, deciding=[topic])

    def aside(self) -> None:
        question, answer = self.rng.choice(self.frames.lists["aside"]).split("/")
        self.say("D", question)
        self.say("P", answer)

    def complaint(self) -> None:
        if self.turns or self.rng.random() < 0.3:
            self.say("D", "<opening_question>")
        topics = [self.topic("+++-" if number == 0 else "++--") for number in range(self.rng.choice([1, 1, 2, 3]))]
        self.statements(topics, "<opening>")
        self.answered += topics

    def ask(self, topic: Topic) -> None:
        frames = ["<question>"] * 6 + ["<follow_up>"] * bool(self.answered)
        self.say("D", self.rng.choice(frames + ["<short_question>"] * 2 * bool(topic.echo)), topic)

    def answer(self, topic: Topic) -> None:
        kind = _ANSWERS[topic.sign]
        frames = [f"<{kind}>"] * 7 + [f"<named_{kind}>"] * 2
        frames += [f"<short_{kind}>"] * 3 * bool(topic.echo and topic.sign != "?")
        self.say("P", self.rng.choice(frames), topic, deciding=[topic])

    def statements(self, topics: list[Topic], opening: str = "") -> None:
        for number, topic in enumerate(topics):
            join = number > 0 and self.rng.random() < 0.85
            start = "<but>" if join else "" if number else opening
            self.say("P", f"{start}<{_CLAUSES[topic.sign]}>", topic, deciding=[topic], join=join)

    def correct(self, topic: Topic, start: str, named: bool, join: bool = False) -> None:
        topic.sign = "-" if topic.sign == "+" else "+"
        self.settle(topic, start, named, join)

    def settle(self, topic: Topic, start: str, named: bool, join: bool = False) -> None:
        answer = f"<{_CLAUSES[topic.sign]}><end>" if named else f"<plain_{_ANSWERS[topic.sign]}>"
        self.say("P", start + answer, topic, deciding=[topic], join=join)

    def topic(self, signs: str = "+++++-----??", kind: str | None = None) -> Topic:
        kind = kind or ("diseases" if self.rng.random() < 0.1 else "symptoms")
        unused = [item for item in self.frames.kinds[kind] if item not in self.items]
        item = self.rng.choice(unused or [item for item in self.frames.wordings if item not in self.items])
        self.items.add(item)
        wordings = self.frames.wordings[item]
        return Topic(wordings, self.rng.choice(signs), wording=self.rng.choice(wordings))

    def say(self, speaker: str, frame: str, *topics: Topic, deciding: Sequence[Topic] = (), join: bool = False) -> None:
        """Add a turn about `topics`, or with `join`, go on with the last one."""
        _, before, mentions = self.turns.pop() if join else (speaker, "", [])
        text = self.frames.expand(frame, self.rng)
        joiner = self.rng.choice(self.frames.joiners).replace("_", " ").replace("~", "")

        def filled(place: re.Match[str]) -> str:
            said = {"@": [topic.words for topic in topics], "©": [topics[0].echo], "®": [topics[0].words[0]]}[place[0]]
            if place[0] == "®" or said[0] not in self.frames.items:
                return said[0]
            # A mention that repeats a settled answer is decided by its own turn.
            mentions.extend((topic, words, len(self.turns)) for topic, words in zip(topics, said, strict=False))
            return joiner.join(["{}"] * len(said))

        text = _PLACE.sub(filled, text)
        for topic in deciding:
            topic.decided_by = len(self.turns)
        self.turns.append((speaker, (before + text).strip(), mentions))

    def _markup(self, turn: tuple[str, str, list[tuple[Topic, str, int]]]) -> str:
        speaker, text, mentions = turn
        marks = (f"[{wording}{topic.sign}{max(topic.decided_by, index)}]" for topic, wording, index in mentions)
        markup = _BEFORE_ONE_CHARACTER.sub(
            lambda found: f"[{found[1]}{found[2]}" if found[1] + found[2] in self.frames.items else found[0],
            text.format(*marks),
        )
        return f"{speaker} {markup}"


def synthetic_dialogs(frames: Frames, count: int, seed: int = 1) -> Iterator[fc.Conversation]:
    rng = random.Random(seed)
    return (_Writer(frames, rng).dialog() for _ in range(count))
