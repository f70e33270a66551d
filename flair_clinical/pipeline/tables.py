"""From a table of texts to a table of entities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ..coding.term_files import load_coder
from ..coding.terms import term_columns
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
    corrections: str | Path | None = None,
    workers: int | None = None,
) -> Any:
    """A frame with a row for each entity of a file or a frame: pandas for a pandas frame, and otherwise Polars."""
    documents = TableDocuments(table, TableOptions(column, id_column, keep, sheet, encoding))
    coder = load_coder(terminology, abbreviations, corrections, column)
    results = tagged(tagger_of(model, coder), documents, workers)
    entities = pl.concat(entity_frames(results, documents.kept, term_columns(coder)))
    return entities if isinstance(table, str | Path | pl.DataFrame | pl.LazyFrame) else entities.to_pandas()
