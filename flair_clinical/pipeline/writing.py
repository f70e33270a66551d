"""Tagged documents to a file, as they come."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from ..coding.coder import Coder
from ..coding.terms import term_columns
from ..formats import is_table, write_documents
from ..formats.output import writing
from ..records import Document
from ..runtime.errors import Losses


def write_tagged(
    documents: Iterable[Document],
    path: Path,
    kept: Sequence[str] = (),
    coder: Coder | None = None,
    format: str | None = None,
) -> None:
    """A table gets `tag_table`'s columns. A failure leaves the documents so far in `path` + `.partial`."""
    if not is_table(path):
        write_documents(documents, path, keep_partial=True, format=format)
        return
    from ..formats.tables import entity_frames, write_table

    losses = Losses()
    with writing(documents, path, keep_partial=True) as (documents, draft):
        write_table(entity_frames(documents, kept, term_columns(coder or Coder())), draft, losses)
    losses.report(path)
