"""A typed transcript: `Doctor: ...` on one line and `Paciente: ...` on the next."""

import re
from collections import Counter

from ..conversations import Conversation, Turn
from ..errors import InputError, Losses
from ..speakers import known_role

_SPOKEN = re.compile(
    r"""
    [\s*-]* (?: \[? \d{1,2}:\d\d (?::\d\d)? \]? [\s-]* )?  # a bullet or a time
    (?P<speaker> [^\W\d_] [\w. ()]{0,29}? ) [\s*]* [:\uff1a\t] \** (?P<text> .* )
    """,
    re.VERBOSE,
)


def parse_transcript(text: str, losses: Losses) -> Conversation:
    """A line that names no speaker continues the turn before it.

    An unknown name is a speaker's only if it recurs, so that the symptom in a line such as `Fiebre: no` is still read.
    """
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    matches = [_SPOKEN.fullmatch(line) for line in lines]
    uses = Counter(match["speaker"].lower() for match in matches if match)
    speakers = {name for name, count in uses.items() if count > 1 or (known_role(name) and len(name.split()) <= 3)}
    turns: list[Turn] = []
    for line, match in zip(lines, matches, strict=True):
        if match and match["speaker"].lower() in speakers:
            turns.append(Turn(match["speaker"], match["text"].strip()))
        elif turns:
            turns[-1].text = f"{turns[-1].text}\n{line}".lstrip()
        else:
            losses["lines passed over because they come before the first speaker"] += 1
    if lines and not turns:
        raise InputError('no line starts with a speaker, as in "Doctor: ..." or "Paciente: ..."')
    return Conversation(turns)
