"""Documents as a table with a row for each entity."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import polars as pl
from more_itertools import chunked

from ...records import Document, Entity

_DOCUMENTS_AT_ONCE = 1000
ENTITY_COLUMNS: dict[str, Any] = {
    "entity": pl.Int64,
    "start": pl.Int64,
    "end": pl.Int64,
    "text": pl.String,
    "type": pl.String,
    "subtype": pl.String,
    "score": pl.Float64,
    "attributes": pl.String,
    "relations": pl.String,
}


# A disease's, a medication's or a procedure's term, and that term's key.
type TermOf = Callable[[Entity], tuple[str | None, str | None]]
ANSWER_COLUMNS = ("status", "term", "term_key", "code")


def entity_frames(
    documents: Iterable[Document], kept: Sequence[str] = (), term_of: TermOf | None = None
) -> Iterator[pl.DataFrame]:
    """Yield at least one frame, with each document's `row` number, its `id` and the `kept` keys of its metadata."""
    schema: Mapping[str, Any] = {
        "row": pl.Int64,
        "id": pl.String,
        **dict.fromkeys(kept, pl.String),
        **ENTITY_COLUMNS,
        **dict.fromkeys(ANSWER_COLUMNS, pl.String),
    }
    for chunk in chain([[]], chunked(enumerate(documents, start=1), _DOCUMENTS_AT_ONCE)):
        rows, known = [], {}
        for number, document in chunk:
            of_row = (number, None if document.id is None else str(document.id), *map(document.metadata.get, kept))
            # Repeats of a text share their list of entities.
            if id(document.entities) not in known:
                known[id(document.entities)] = list(_entity_rows(document, term_of))
            rows += [of_row + row for row in known[id(document.entities)]]
        try:
            frame = pl.DataFrame(rows, schema, orient="row")
        except UnicodeEncodeError:
            frame = pl.DataFrame([tuple(map(_encodable, row)) for row in rows], schema, orient="row")
        yield frame


def _encodable(value: Any) -> Any:
    """JSON can hold half a surrogate pair, as where an emoji was cut off, and UTF-8 cannot."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _entity_rows(document: Document, term_of: TermOf | None) -> Iterator[tuple[Any, ...]]:
    links = defaultdict(list)
    for relation in document.relations:
        links[relation.head].append(f"{relation.type} {relation.tail}")
    for index, entity in enumerate(document.entities):
        values = entity.status, *(term_of(entity) if term_of else (None, None)), entity.code
        lists = ("; ".join(items) or None for items in (entity.attributes, links.get(index, ())))
        yield index, entity.start, entity.end, entity.text, entity.type, entity.subtype, entity.score, *lists, *values
