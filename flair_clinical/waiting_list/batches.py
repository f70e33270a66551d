"""From the rows of a table to its referrals, a batch at a time, and each distinct text once."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from ..coding.coder import Coder
from ..coding.terms import Terms
from ..formats.tables import Table
from ..models import Tagger
from ..pipeline.progress import progress_bar
from ..pipeline.repeats import distinct_tagger
from ..records import Document
from ..runtime.errors import Losses
from .reader import ReferralReader
from .referrals import Referral, check_types

type Read = Callable[[Iterable[str]], Iterator[Referral]]


class Batch(NamedTuple):
    """`distinct` has each `text` of the rows with its `count`, and `referrals` are those texts, read in that order."""

    rows: pl.DataFrame
    distinct: pl.DataFrame
    referrals: Iterator[Referral]


@contextmanager
def referral_reader(tagger: Tagger, coder: Coder, workers: int | None) -> Iterator[Read]:
    """A function from texts to referrals, which uses all cores for many, and remembers the latest."""
    check_types(tagger.entity_types)
    terms = Terms.of(tagger.answers.coder or coder)
    with distinct_tagger(ReferralReader(tagger), workers) as distinct:
        yield lambda texts: (Referral.of(document, terms) for document in distinct.tag(map(Document, texts)))


def read_referrals(table: Table, columns: Mapping[str, int], read: Read, losses: Losses) -> Iterator[Batch]:
    """`columns` are as for `Table.batches`, and have `text`."""
    with progress_bar(table.size) as bar:

        def advancing(texts: pl.Series, rows: int) -> Iterator[Referral]:
            for referral in read(texts):
                bar.update(rows / len(texts))
                yield referral

        for rows in table.batches(columns, losses):
            bar.total, distinct = table.size, rows.group_by("text", maintain_order=True).len("count")
            yield Batch(rows, distinct, advancing(distinct["text"], len(rows)))
