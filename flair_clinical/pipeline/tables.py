"""From a table of texts to a table of entities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ..coding.mentions import status_columns
from ..coding.term_files import load_terms
from ..formats.tables import TableDocuments, TableOptions, entity_frames
from ..models import Tagger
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
