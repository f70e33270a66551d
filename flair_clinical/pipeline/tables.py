"""From a table of texts to a table of entities."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ..errors import Losses
from ..formats.output import writing
from ..formats.tables import TableDocuments, TableOptions, entity_frames, write_table
from ..models import Tagger
from ..records import Document
from ..waiting_list import Terms, load_terms, status_columns
from .tagging import tagged, tagger_of


def tag_table(
    table: Any,
    model: str | Path | Tagger = "es-referrals",
    *,
    column: str | None = None,
    id_column: str | None = None,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    workers: int | None = None,
) -> Any:
    """A frame with a row for each entity of a file or a frame: pandas for a pandas frame, and otherwise Polars."""
    documents = TableDocuments(table, TableOptions(column, id_column, keep, sheet, encoding))
    more = status_columns(load_terms(terminology, abbreviations))
    entities = pl.concat(entity_frames(tagged(tagger_of(model), documents, workers), documents.kept, more))
    return entities if isinstance(table, str | Path | pl.DataFrame | pl.LazyFrame) else entities.to_pandas()


def write_entities(documents: Iterable[Document], path: Path, kept: Sequence[str], terms: Terms) -> None:
    """Write `tag_table`'s columns as they come. A failure leaves those so far in `path` + `.partial`."""
    losses = Losses()
    with writing(documents, path, keep_partial=True) as (documents, draft):
        write_table(entity_frames(documents, kept, status_columns(terms)), draft, losses)
    losses.report(path)
