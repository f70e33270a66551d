"""What a report without examples may hold: our own words, and counts from which no small one can be worked out."""

from functools import lru_cache
from importlib.resources import files

import polars as pl
import polars.selectors as cs

from ..coding.terms import Term
from ..coding.words import Words, stems

FEWEST_SHARED_ROWS = 5
# With fewer rows, the 90th percentile is all but the longest wait, which is one person's.
_FEWEST_DATED_ROWS = {"median_days": FEWEST_SHARED_ROWS, "p90_days": 2 * FEWEST_SHARED_ROWS}
# These have the same lines for any list, so a line gives nothing away by being there.
_FIXED_TABLES = ("summary", "statuses", "waits", "wait_bands", "changes")


def shareable_term(term: Term) -> Term | None:
    """A code's title, or else the first name of our own list that the term holds, as that list spells it.

    A model can take a patient's name or number for part of a mention, so no word of the mention itself is kept.
    """
    if term.code:
        return term
    words, names = stems(term.name), _shipped_names()
    phrases = (words[start:stop] for start in range(len(words)) for stop in range(start + 3, start, -1))
    name = next(filter(None, map(names.get, phrases)), None)
    return Term(name, name, None) if name else None


def withheld(name: str, table: pl.DataFrame) -> pl.DataFrame:
    """Round every count down to a multiple of five, and withhold it if that is nought.

    Blanking single cells would not do: the tables overlap in many ways, and each sum that two of them share gives a
    cell back. Rounded counts differ by nought or by five and more, also from those of last week's report.
    Shares, differences and the order of lines must be made from the result.
    """
    counts = cs.integer().as_expr()
    table = table.drop("longest_days", strict=False).with_columns(
        # A fraction of a day would tell how many rows lie behind it.
        pl.when(pl.col("dated") >= fewest).then(pl.col(column).round(mode="half_away_from_zero"))
        for column, fewest in _FEWEST_DATED_ROWS.items()
        if column in table.columns
    )
    table = table.with_columns((counts - counts % FEWEST_SHARED_ROWS).replace(0, None))
    return table if name in _FIXED_TABLES else table.filter(pl.any_horizontal(counts.is_not_null()))


@lru_cache(maxsize=1)
def _shipped_names() -> dict[Words, str]:
    names = files(__package__).joinpath("shared_terms.txt").read_text("utf-8").splitlines()
    return {stems(name): name[0].upper() + name[1:] for name in names}
