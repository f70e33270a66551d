"""Documents, dialogs and scores as plain text."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from ..evaluation import Counts, DialogScores, EntityScores, Tabular, TaggerScores
from ..records import Document, reading_order
from ..records.conversation import Conversation, RecordEntry
from .tables import cell_texts

# A terminal would act on these instead of showing them.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDEST_ALIGNED_ENTITY = 50
_LONGEST_QUOTE = 40
_SCORE_HEADINGS = f"{'P':>8}{'R':>8}{'F1':>8}"


def document_text(document: Document) -> str:
    """The text, and below it a line for each entity, indented under the entities that hold it."""
    heading = "" if document.id is None else f"[{document.id}] "
    order = sorted(range(len(document.entities)), key=lambda index: reading_order(document.entities[index]))
    entities = [document.entities[index] for index in order]
    names: list[str] = []
    outer_ends: list[int] = []
    for entity in entities:
        while outer_ends and outer_ends[-1] < entity.end:
            outer_ends.pop()
        names.append("  " * len(outer_ends) + " ".join(entity.text.split()))
        outer_ends.append(entity.end)
    name_width = min(max(map(len, names), default=0), _WIDEST_ALIGNED_ENTITY)
    type_width = max((len(entity.type) for entity in entities), default=0)
    lines = [heading + "\n".join(document.text.splitlines()).rstrip()]
    links: dict[int, list[str]] = defaultdict(list)
    for relation in document.relations:
        tail = " ".join(document.entities[relation.tail].text.split())
        links[relation.head].append(f"{relation.type}: {tail}")
    for index, name, entity in zip(order, names, entities, strict=True):
        score = "" if entity.score is None else f"{entity.score:.2f}  "
        details = "; ".join(
            filter(None, [entity.code, entity.status, entity.subtype, *entity.attributes, *links[index]])
        )
        place = f"{entity.start}-{entity.end}"
        lines.append(f"  {name:{name_width}}  {entity.type:{type_width}}  {score}{place:7}  {details}".rstrip())
    return _CONTROL.sub("\ufffd", "\n".join(lines if entities else [*lines, "  (no entities)"]))


def conversation_text(conversation: Conversation) -> str:
    """The numbered turns, each with its mentions below it, and then the record."""
    lines = [] if conversation.id is None else [f"[{conversation.id}]"]
    for index, turn in enumerate(conversation.turns):
        lines.append(f"{index:3} {turn.speaker}: {' '.join(turn.text.split())}")
        for entity in turn.entities:
            score = "" if entity.score is None else f"  {entity.score:.2f}"
            lines.append(f"      {entity.text} = {entity.type}, {entity.state}{score}")
    lines.append("Record:" if conversation.record else "Record: empty")
    lines += [f"  {entry.type}: {entry.state} {sources_text(entry, conversation)}" for entry in conversation.record]
    return _CONTROL.sub("\ufffd", "\n".join(lines))


def sources_text(entry: RecordEntry, conversation: Conversation) -> str:
    """The turns behind an entry of the record, and the start of the one that decided it."""
    turns = f"(turn{'s' * (len(entry.turns) > 1)} {', '.join(map(str, entry.turns))})"
    if not (turn := conversation.deciding_turn(entry)):
        return turns
    said = " ".join(turn.text.split())
    said = said if len(said) <= _LONGEST_QUOTE else f"{said[:_LONGEST_QUOTE]}…"
    return f"{turns}, decided by turn {entry.decided_by}, {turn.speaker}: {said}"


def table_text(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], amounts: Collection[str] = ()
) -> str:
    """Align texts left and numbers right. Floats become percentages, except in the columns named in `amounts`."""
    cells = cell_texts(header, (header, *rows), amounts)
    formats = [
        f"{'>' if rows and isinstance(rows[0][index], int | float) else '<'}{max(map(len, column))}"
        for index, column in enumerate(zip(*cells, strict=True))
    ]
    lines = ["  " + "  ".join(map(format, row, formats, strict=False)).rstrip() for row in cells]
    return _CONTROL.sub("\ufffd", "\n".join([title, *lines]))


def tables_text(result: Tabular) -> str:
    return "\n\n".join(
        table_text(title, table.columns, table.rows(), result.amounts) for title, table in result.tables().items()
    )


def scores_text(scores: EntityScores) -> str:
    rows = {name: (strict, scores.relaxed_by_type[name]) for name, strict in scores.strict_by_type.items()}
    tables = [_two_sided("Type", "strict", "relaxed", rows | {"All (micro)": (scores.strict, scores.relaxed)})]
    if isinstance(scores, TaggerScores):
        if scores.nesting.nested != Counts():
            tables.append(_one_sided("Nesting", scores.nesting.rows()))
        details = scores.details.rows()
        if details and (given := scores.details_given_entities.rows()):
            rows = {name: (counts, given.get(name, Counts())) for name, counts in details.items()}
            tables.append(_two_sided("Detail", "end to end", "given the entities", rows))
        elif details:
            tables.append(_one_sided("Detail", details))
    return _CONTROL.sub("\ufffd", "\n\n".join(tables))


def _two_sided(subject: str, left: str, right: str, rows: dict[str, tuple[Counts, Counts]]) -> str:
    width = max(map(len, [subject, *rows]))
    lines = [
        f"{'':{width + 16}}{left:>24}{right:>24}",
        f"{subject:{width}}{'Gold':>8}{'Found':>8}{_SCORE_HEADINGS}{_SCORE_HEADINGS}",
        *(
            f"{name:{width}}{first.gold:8}{first.predicted:8}{_percentages(first)}{_percentages(second)}"
            for name, (first, second) in rows.items()
        ),
    ]
    return "\n".join(lines)


def dialog_scores_text(scores: DialogScores) -> str:
    return _one_sided("", scores.rows())


def _one_sided(subject: str, rows: dict[str, Counts]) -> str:
    width = max(map(len, [subject, *rows]))
    lines = (f"{name:{width}}{row.gold:8}{row.predicted:8}{_percentages(row)}" for name, row in rows.items())
    return "\n".join([f"{subject:{width}}{'Gold':>8}{'Found':>8}{_SCORE_HEADINGS}", *lines])


def _percentages(counts: Counts) -> str:
    return "".join(f"{100 * value:8.2f}" for value in (counts.precision, counts.recall, counts.f1))
