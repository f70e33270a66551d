"""Which referrals entered a list, and which left it, since an earlier one."""

import polars as pl

from ..runtime.errors import InputError, Losses, log

CHANGES = ("previous", "entered", "left", "stayed", "no_id")
_FEWEST_ROWS_TO_DOUBT_IDS = 10


def with_changes(rows: pl.DataFrame, previous: pl.DataFrame, names: tuple[str, str]) -> list[pl.DataFrame]:
    """Both lists with a `change`: `stayed`, `no_id`, or else `entered` in the first and `left` in the second."""
    keys = [_keys(side) for side in (rows, previous)]
    repeated = pl.concat(side.filter(pl.col("id").is_duplicated()).select("id") for side in keys).unique()
    # An id that repeats may be a patient's, with several referrals. Their texts tell those apart.
    told_by = pl.when(pl.col("id").is_in(repeated["id"].implode())).then("text_id").otherwise(0)
    keys = [
        side.with_columns(told_by=told_by).with_columns(copy=pl.int_range(pl.len()).over("id", "told_by"))
        for side in keys
    ]
    pairs = keys[0].join(keys[1], on=["id", "told_by", "copy"], suffix="_previous")
    reworded = (pairs["text_id"] != pairs["text_id_previous"]).sum()
    if len(pairs) >= _FEWEST_ROWS_TO_DOUBT_IDS and reworded > len(pairs) / 2:
        raise InputError(
            f"{names[1]}: most ids have another text than in {names[0]}, so they seem to be row numbers; "
            "name the referral's own id with --id-column"
        )
    for name, side, known in zip(names, (rows, previous), keys, strict=True):
        if known.is_empty():
            raise InputError(f"{name}: its id column is empty, and --previous needs ids; name another with --id-column")
        losses = Losses()
        losses["rows without an id, which are not compared"] += len(side) - len(known)
        losses["rows whose id repeats, which are matched by their text too"] += int(known["id"].is_duplicated().sum())
        losses.report(name)
    if pairs.is_empty():
        log.warning("%s: has no referral in common with %s; check that it is the same list", names[1], names[0])
    return [_changed(rows, pairs["row"], "entered"), _changed(previous, pairs["row_previous"], "left")]


def _keys(rows: pl.DataFrame) -> pl.DataFrame:
    """A spreadsheet drops an id's leading zeros on saving."""
    return rows.drop_nulls("id").select("row", "text_id", pl.col("id").str.strip_chars_start("0").str.to_uppercase())


def _changed(rows: pl.DataFrame, stayed: pl.Series, otherwise: str) -> pl.DataFrame:
    change = pl.when(pl.col("row").is_in(stayed.implode())).then(pl.lit("stayed")).otherwise(pl.lit(otherwise))
    return rows.with_columns(change=pl.when(pl.col("id").is_null()).then(pl.lit("no_id")).otherwise(change))
