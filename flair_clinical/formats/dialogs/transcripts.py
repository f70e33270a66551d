"""A typed transcript: `Doctor: ...` on one line and `Paciente: ...` on the next."""

import re
from collections import Counter
from itertools import pairwise

from ...records.conversation import Conversation, Turn
from ...records.limits import check_turn_count
from ...records.speakers import known_role, narrowed
from ...runtime.errors import InputError, Losses

_TIME = r"[\[(]? (?: \d{1,2}:\d\d (?::\d\d)? | \d{1,2}：\d\d (?:：\d\d)? (?!：?\d) ) [\])]?"
_NUMBER = r"[\[(]? \d{1,4} [.)\]、]"
_REMARK = r"[\[(] [^\[\]():：]{0,30} [\])]"
_SPEAKER_LABEL = re.compile(
    rf"""
    [\s*•·>\u2013\u2014\u200b-\u200f\ufeff-]* (?: (?: {_TIME} | {_NUMBER} ) [\s*-]* )?  # bullet, time, number
    [\[(]? (?P<speaker> [^\W\d_] (?: [\w. ] | {_REMARK} ){{0,29}}? ) [\])]?
    \s* (?: {_TIME} )? [\s*]* (?! (?<=\d) :\d ) [:：\t] \**
    """,
    re.VERBOSE,
)
# The pattern is quadratic in a run of spaces, so it sees only a line's start.
_LONGEST_LABEL = 200


def parse_transcript(text: str, losses: Losses) -> Conversation:
    """A line that names no speaker continues the turn before it."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    matches = [_SPEAKER_LABEL.match(narrowed(line[:_LONGEST_LABEL])) for line in lines]
    speakers = _speakers([match["speaker"].lower() for match in matches if match])
    turns: list[tuple[str, list[str]]] = []
    for line, match in zip(lines, matches, strict=True):
        if match and match["speaker"].lower() in speakers:
            turns.append((line[match.start("speaker") : match.end("speaker")], [line[match.end() :].strip()]))
            check_turn_count(len(turns))
        elif turns:
            turns[-1][1].append(line)
            losses["lines read as part of the turn before, though they may name a speaker"] += bool(match)
        else:
            losses["lines passed over because they come before the first speaker"] += 1
    if lines and not turns:
        raise InputError('no line starts with a speaker, as in "Doctor: ..." or "患者：..."; is it saved as UTF-8?')
    return Conversation([Turn(speaker, "\n".join(said).lstrip()) for speaker, said in turns])


def _speakers(names: list[str]) -> set[str]:
    """Decide which of the names that start lines are speakers. The symptom in `Fiebre: no` is not one.

    An unknown name is a speaker if it follows the doctor more than once, or if one side of the dialog has no known
    name.
    """
    known = {name for name in names if known_role(name)}
    doctors = {name for name in known if known_role(name) == "doctor"}
    if not known:
        return {name for name, count in Counter(names).items() if count > 1} or set(names)
    if not doctors:
        before_known_speaker = Counter(name for name, following in pairwise(names) if following in known)
        return known | {name for name, _ in before_known_speaker.most_common(1)}
    after_doctor = Counter(name for before, name in pairwise(names) if before in doctors)
    return known | {name for name, count in after_doctor.items() if count > 1 or known == doctors}
