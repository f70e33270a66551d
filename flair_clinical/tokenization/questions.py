"""Training targets for the deciding turn, where a corpus names none and the wording leaves little doubt."""

from bisect import bisect_right
from itertools import dropwhile, takewhile
from operator import attrgetter

from .dialogs import DialogTokens, Mention, TurnPart

# Chinese questions often end in a particle alone.
_QUESTION_ENDS = frozenset("?？\u061f吗嗎么呢")
_STATEMENT_ENDS = frozenset(".!\u3002\uff01")


def with_plain_deciding_turns(dialog: DialogTokens) -> list[Mention]:
    """A statement decides its own mentions, and the reply those of a doctor's question. Others stay undecided."""
    parts = dialog.turn_parts
    places = [bisect_right(parts, mention.first, key=attrgetter("first")) - 1 for mention in dialog.mentions]
    named = {(place, mention.item) for place, mention in zip(places, dialog.mentions, strict=True)}

    def deciding_turn(mention: Mention, place: int) -> int | None:
        mention_part = parts[place]
        words = dialog.words[mention.stop : mention_part.stop]
        end = next((word for word in words if word in _QUESTION_ENDS or word in _STATEMENT_ENDS), None)
        if end not in _QUESTION_ENDS:
            return mention_part.turn if end or not mention_part.is_doctor else None
        if not mention_part.is_doctor:
            return None
        reply = _reply(parts, place)
        naming = [later for later in reply if (later, mention.item) in named]
        return parts[(naming or reply)[0]].turn if reply else mention_part.turn

    return [
        mention if mention.decided_by is not None else mention._replace(decided_by=deciding_turn(mention, place))
        for mention, place in zip(dialog.mentions, places, strict=True)
    ]


def _reply(parts: list[TurnPart], place: int) -> list[int]:
    """The places of the others' turns that end the window of the doctor's turn at `place`."""
    in_window = takewhile(lambda later: parts[later].window == parts[place].window, range(place, len(parts)))
    return list(dropwhile(lambda later: parts[later].is_doctor, in_window))
