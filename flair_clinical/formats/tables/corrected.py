"""A table of entities that someone has corrected in a spreadsheet, joined to its texts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...records import Document, Entity, Offsets
from ...records.codes import dotted
from ...records.statuses import Status
from ...runtime.errors import InputError, Losses
from ...tokenization import unaccented
from ..annotations.tool_spans import Link, linked
from ..json_values import errors_at
from .cells import is_number_or_date
from .corrected_types import with_consistent_types
from .opening import open_table

type Row = dict[str, str]

# The first is the one by which a table tells its records from totals and titles.
_NEEDED = ("type", "start", "end", "text")
_OPTIONAL = ("row", "id", "entity", "subtype", "attributes", "relations", "status", "code")
_WHOLE = re.compile(r"(\d{1,3}(?:[., ]\d{3})+|\d{1,18})(?:[.,]0+)??")
# What stands for a letter that a file's encoding lacks.
_LOST_LETTER = re.compile("[?\ufffd]")


def read_corrected(path: Path, texts: Iterable[Document], losses: Losses) -> Iterator[Document]:
    """Each text with the entities that the table has for it. The rows may be in any order."""
    documents = _Texts(list(texts))
    owners, entities, rows = [], [], []
    for place, row in _rows(path, losses):
        with errors_at(place):
            owner, (start, end) = documents.find(row)
            entities.append(_entity(row, start, end, documents.all[owner].text))
            rows.append((_whole(row["entity"]), _links(row)))
        owners.append(owner)
    by_owner = defaultdict(list)
    for owner, entity, (number, links) in zip(owners, with_consistent_types(entities, losses), rows, strict=True):
        by_owner[owner].append((entity, number, links))
    losses["texts with no row in the table (read as having no entities)"] += len(documents.all) - len(by_owner)
    for index, given in enumerate(documents.all):
        found = by_owner[index]
        # A row that was added has no number, and needs a key of its own.
        keys = [object() if number is None else number for _, number, _ in found]
        relations = [
            Link(name, key, tail) for key, (*_, links) in zip(keys, found, strict=True) for name, tail in links
        ]
        document = linked(given.text, [entity for entity, _, _ in found], keys, relations, losses)
        yield replace(document, id=given.id, tokens=given.tokens)


class _Texts:
    """A spreadsheet may change an id, and the texts may have been sorted since, so the id or the row may serve."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.all = documents
        self._by_id = defaultdict(set)
        for index, document in enumerate(documents):
            self._by_id[_id_key(str(document.id))].add(index)

    def find(self, row: Row) -> tuple[int, Offsets]:
        """The index of the row's text, and the entity's offsets in it."""
        number = _whole(row["row"]) or 0
        by_row = [number - 1] if 1 <= number <= len(self.all) else []
        by_id = self._by_id.get(_id_key(row["id"]), set()) if row["id"] else set()
        is_id_decisive = len(by_id) == 1 and by_id.isdisjoint(by_row)
        if not (candidates := [*by_id, *by_row] if is_id_decisive else by_row):
            raise InputError("its row and id are those of no one text; give the very texts that were tagged")
        for index in candidates:
            if offsets := _offsets(row, self.all[index].text):
                return index, offsets
        if not row["start"]:
            raise InputError("its text does not occur exactly once in the original; give its start and end")
        raise InputError(
            "its text is not what the original has from start to end; give the very texts that were tagged, "
            "and where you change an entity's text, empty its start and end"
        )


def _rows(path: Path, losses: Losses) -> Iterator[tuple[str, Row]]:
    table = open_table(path, [["start"]])
    found = {name: table.find([[name]], "its header") for name in (*_NEEDED, *_OPTIONAL)}
    columns = {f"cell {name}": index for name, index in found.items() if index is not None}
    if None in map(found.get, _NEEDED) or found["row"] is found["id"] is None:
        raise table.lacks(
            "expected a table of entities from `tag`, with the columns row or id, start, end, text and type"
        )
    for frame in table.batches(columns, losses):
        for cells in frame.iter_rows(named=True):
            row = {name: _unguarded(cells.get(f"cell {name}", "")) for name in found}
            if any(row[name] for name in _NEEDED):
                yield f"{table.name}, row {cells['row']} below the header", row


def _unguarded(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=\s*[=+\-@]|[\t\r])", "", cell).strip()


def _offsets(row: Row, text: str) -> Offsets | None:
    if not (row["start"] or row["end"]):
        pattern = rf"(?<!\w){r'\s+'.join(map(re.escape, row['text'].split()))}(?!\w)"
        matches = list(re.finditer(pattern, text, re.IGNORECASE)) if row["text"] else []
        return matches[0].span() if len(matches) == 1 else None
    start, end = _whole(row["start"]), _whole(row["end"])
    if start is None or end is None:
        raise InputError("its start and end must be whole numbers, or both be empty")
    return (start, end) if start <= end <= len(text) and _is_quoted(text[start:end], row["text"]) else None


def _is_quoted(original: str, cell: str) -> bool:
    """A spreadsheet turns `1/2` into a date and `-dolor` into an error."""
    if _has_same_letters(original, cell):
        return True
    is_error = cell.startswith("#") and original.lstrip().startswith(tuple("=+-@"))
    is_number = is_number_or_date(cell) or not any(map(str.isalpha, original))
    return is_error or (is_number and all(re.search(r"\d", each) for each in (original, cell)))


def _has_same_letters(original: str, cell: str) -> bool:
    """The cell may lack letters outside ASCII, if it shows that some were lost."""
    wanted, given = (re.sub(r"[\W_]", "", unaccented(text.upper()).lower()) for text in (original, cell))
    remaining = iter(wanted)
    return (
        wanted.encode("ascii", "ignore") == given.encode("ascii", "ignore")
        and all(letter in remaining for letter in given)
        and (wanted == given or bool(_LOST_LETTER.search(cell)))
    )


def _entity(row: Row, start: int, end: int, text: str) -> Entity:
    if not row["type"]:
        raise InputError("its type is empty; to remove an entity, delete its row")
    status, code = row["status"].lower(), re.sub(r"^(\d+)[.,]0$", r"\1", row["code"])
    if status and status not in list(Status):
        raise InputError(f"its status must be empty or one of {', '.join(Status)}")
    return Entity(
        start,
        end,
        text[start:end],
        row["type"],
        subtype=row["subtype"] or None,
        attributes=tuple(_items(row["attributes"])),
        status=status or None,
        code=dotted(code) or code or None,
    )


def _links(row: Row) -> list[tuple[str, int | None]]:
    links = [
        (name.strip(), _whole(tail)) for name, _, tail in (item.rpartition(" ") for item in _items(row["relations"]))
    ]
    if not all(name and tail is not None for name, tail in links):
        raise InputError("expected its relations as a type and an entity's number, as in: Has 2; Has 3")
    return links


def _items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split(";") if item.strip()]


def _whole(cell: str) -> int | None:
    """Also from `12.0`, `12,00` and `1.200`."""
    match = _WHOLE.fullmatch(cell)
    return int(re.sub(r"\D", "", match[1])) if match else None


def _id_key(cell: str) -> str:
    """A spreadsheet drops the zeros of `007`."""
    match = re.fullmatch(r"0*(\d+?)(?:[.,]0+)?", cell.strip())
    return match[1] if match else cell.strip().casefold()
