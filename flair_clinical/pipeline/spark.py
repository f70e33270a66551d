"""The same tagging over a Spark DataFrame."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from ..coding.term_files import load_coder
from ..coding.terms import term_columns
from ..formats.tables import ColumnNames, TableDocuments, TableOptions, entity_frames
from ..models import NestedTagger
from ..records import Document
from .tagging import tagged, tagger_of

_SPARK_TYPES: dict[Any, str] = {pl.Int64: "long", pl.Float64: "double", pl.String: "string"}


def tag_spark(
    frame: Any,
    model: str | Path = "es-referrals",
    *,
    column: str | None = None,
    id_column: str | None = None,
    keep: Sequence[str] = (),
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    corrections: str | Path | None = None,
) -> Any:
    """As `tag_table`, lazily, and without `row`, since Spark's rows have no order. Every executor must see `model`."""
    layout = TableDocuments(ColumnNames(frame.columns), TableOptions(column, id_column, keep))
    has_id, kept = layout.has_id, layout.kept
    coder = load_coder(terminology, abbreviations, corrections, column)
    _tagger(model)  # A wrong name should fail here, not in every task.
    dropped = ["row"] if has_id else ["row", "id"]
    schema = next(entity_frames([], kept)).drop(dropped).schema

    def tag_partition(batches: Iterator[Any]) -> Iterator[Any]:
        documents = (
            Document(text or "", id=own_id, metadata=dict(zip(kept, others, strict=True)))
            for batch in batches
            for text, own_id, *others in pl.DataFrame(batch).iter_rows()
        )
        results = tagged(tagger_of(_tagger(model), coder), documents, workers=1)
        for entities in entity_frames(results, kept, term_columns(coder)):
            table = entities.drop(dropped).to_arrow()
            yield from table.cast(_plain_strings(table.schema)).to_batches()

    # By position, since Spark would read a dot in a name as a field of a struct.
    numbered = frame.toDF(*(f"_{index}" for index in range(len(frame.columns))))
    texts = numbered.selectExpr(*(f"string(_{index}) as text_{n}" for n, index in enumerate(layout.columns.values())))
    fields = (f"`{name.replace('`', '``')}` {_SPARK_TYPES[kind]}" for name, kind in schema.items())
    return texts.mapInArrow(tag_partition, ", ".join(fields))


@lru_cache(maxsize=1)
def _tagger(model: str | Path) -> NestedTagger:
    """Spark keeps a worker process for task after task."""
    return NestedTagger.load(model)


def _plain_strings(schema: Any) -> Any:
    """Polars makes Arrow's large strings, which Spark does not take."""
    import pyarrow as pa

    return pa.schema(
        field.with_type(pa.string()) if pa.types.is_large_string(field.type) else field for field in schema
    )
