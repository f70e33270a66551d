"""A tagged dialog as HTML, and the picture of the attention behind its states (Ren et al., Fig. 4)."""

from collections.abc import Iterable
from dataclasses import replace
from html import escape
from itertools import groupby

from ..records import Document
from ..records.conversation import AttendedToken, Attention, Conversation, Explanation
from .html import NO_FORMULAS, colours_of, document_html
from .pages import page
from .terminal import sources_text

_SPEAKER_STYLE = "padding:2px 12px 2px 0;text-align:left;vertical-align:baseline;white-space:nowrap;opacity:0.65"
_TEXT_STYLE = "padding:2px 0;text-align:left;vertical-align:baseline;white-space:pre-wrap"


def conversation_html(conversation: Conversation) -> str:
    documents = [
        Document(turn.text, [replace(entity, attributes=(entity.state or "",)) for entity in turn.entities])
        for turn in conversation.turns
    ]
    colours = colours_of(documents)
    rows = [
        _row(index, turn.speaker, document_html(document, colours=colours))
        for index, (turn, document) in enumerate(zip(conversation.turns, documents, strict=True))
    ]
    entries = "".join(
        f"<li><b>{escape(entry.type)}</b>: {escape(entry.state)} {escape(sources_text(entry, conversation))}</li>"
        for entry in conversation.record
    )
    return f'<div class="{NO_FORMULAS}"><table>{"".join(rows)}</table><ul>{entries}</ul></div>'


def explanation_html(explanation: Explanation) -> str:
    pictures = "".join(_picture(attention, explanation.conversation) for attention in explanation.attention)
    return f'<div class="{NO_FORMULAS}">{pictures or "<p>Nothing was found.</p>"}</div>'


def explanations_page(explanations: Iterable[Explanation]) -> str:
    """A page of its own, which makes no network request."""
    sections = "".join(
        f"<h2>Dialog {escape(str(item.conversation.id or number))}</h2>{conversation_html(item.conversation)}"
        f"{explanation_html(item)}"
        for number, item in enumerate(explanations, start=1)
    )
    return page("Dialogs", sections)


def _picture(attention: Attention, conversation: Conversation) -> str:
    shown = {attention.window: "where it comes up"}
    if attention.later_window is not None and attention.window_weights[attention.later_window]:
        shown[attention.later_window] = "the later window with the most attention"
    max_token_weight = max(token.weight for window in shown for token in attention.tokens[window]) or 1
    max_window_weight = max(attention.window_weights) or 1
    cells = "".join(
        f'<span title="{weight:.0%}" style="display:inline-block;min-width:1.8em;margin:1px;text-align:center;'
        f'border:{"2px" if window in shown else "1px"} solid gray;{_shade(weight / max_window_weight)}">{window}</span>'
        for window, weight in enumerate(attention.window_weights)
    )
    parts = [f"<h4>{escape(attention.item)}: {escape(attention.state)}</h4>"]
    for entry in conversation.record:
        if entry.type == attention.item and (deciding := conversation.deciding_turn(entry)):
            row = _row(entry.decided_by or 0, deciding.speaker, f"<b>{escape(deciding.text)}</b>")
            parts.append(f"<p><i>The turn that decided it</i></p><table>{row}</table>")
    parts.append(f"<p>Attention by window: {cells}</p>")
    for window, caption in shown.items():
        rows = []
        for index, tokens in groupby(attention.tokens[window], key=lambda token: token.turn):
            turn = conversation.turns[index]
            rows.append(_row(index, turn.speaker, _shaded_text(turn.text, list(tokens), max_token_weight)))
        parts.append(f"<p><i>Window {window}, {caption}</i></p><table>{''.join(rows)}</table>")
    return "".join(parts)


def _shaded_text(text: str, tokens: list[AttendedToken], max_weight: float) -> str:
    parts, written = [], None
    for _, start, end, weight in tokens:
        # The one token without text is the mark that starts a turn.
        gap, word = (text[written or start : start], text[start:end]) if end else ("", "▸ ")
        parts.append(
            f'{escape(gap)}<span title="{weight:.0%}" style="{_shade(weight / max_weight)}">{escape(word)}</span>'
        )
        written = end or written
    return "".join(parts)


def _row(index: int, speaker: str, text_html: str) -> str:
    speaker_cell = f'<td style="{_SPEAKER_STYLE}">{index} {escape(speaker)}</td>'
    return f'<tr>{speaker_cell}<td style="{_TEXT_STYLE}">{text_html}</td></tr>'


def _shade(share: float) -> str:
    return f"background:rgb(255 110 0 / {0.8 * share:.0%})"
