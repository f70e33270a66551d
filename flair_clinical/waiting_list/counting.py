"""From a table of referrals to its report."""

from datetime import date
from pathlib import Path
from typing import Any

from ..coding.term_files import load_coder
from ..formats.files import suffix_of
from ..formats.suffixes import DELIMITED, WORKBOOKS
from ..formats.tables import Table, TableOptions, names
from ..models import Tagger
from ..pipeline.tagging import tagger_of
from ..runtime.errors import InputError, log
from .about import About, ModelNotes
from .batches import referral_reader
from .changes import with_changes
from .indicators import indicator_tables
from .register import Registrar
from .report import Report
from .waits import cut_off_date, latest_date, with_waits

_EXIT: names.Tiers = (("F_SALIDA",),)


def report(
    table: Any,
    model: str | Path | Tagger = "es-referrals",
    *,
    column: str | None = None,
    id_column: str | None = None,
    by: str | None = None,
    date_column: str | None = None,
    month_first: bool | None = None,
    cut_off: date | str | None = None,
    previous: Any = None,
    previous_sheet: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    terminology: str | Path | None = None,
    abbreviations: str | Path | None = None,
    corrections: str | Path | None = None,
    examples: bool = True,
    workers: int | None = None,
) -> Report:
    """Count what the referrals in a file, or in a pandas or Polars frame, say. A column that is None is looked for."""

    def opened(given: Any, sheet: str | None, encoding: str | None) -> tuple[Table, dict[str, int]]:
        source, text = TableOptions(column, sheet=sheet, encoding=encoding).open(given)
        found = {
            "text": text,
            "group": source.choose(by, names.GROUP, "--by"),
            "date": source.choose(date_column, names.DATE, "--date-column"),
            "id": source.choose(id_column, names.ID, "--id-column"),
            "exit": source.find(_EXIT, "its header"),
        }
        if previous is not None and found["id"] is None:
            raise source.lacks("--previous needs a column of ids in both lists; name it with --id-column")
        return source, {name: index for name, index in found.items() if index is not None}

    given_cut_off = cut_off_date(cut_off)
    source, columns = opened(table, sheet, encoding)
    if given_cut_off and "date" not in columns:
        raise source.lacks("--cut-off needs a column of dates; name it with --date-column")
    if not examples and "group" in columns and columns["group"] in (columns["text"], columns.get("id")):
        raise InputError(f"{source.name}: a report to share cannot be grouped by its texts or ids; change --by")
    if previous is None and previous_sheet:
        raise InputError("--previous-sheet needs --previous")
    earlier = None if previous is None else opened(previous, *_options_for(previous, previous_sheet, sheet, encoding))
    coder = load_coder(terminology, abbreviations, corrections, column)
    tagger = tagger_of(model, coder)
    with referral_reader(tagger, coder, workers) as read:
        registrar = Registrar(read, coder, for_sharing=not examples)
        rows = registrar.rows_of(source, columns, month_first)
        earlier_rows = registrar.rows_of(*earlier, month_first) if earlier else None
    latest = latest_date(rows)
    if earlier and earlier_rows is not None:
        name, earlier_latest = earlier[0].name, latest_date(earlier_rows)
        if latest and earlier_latest and earlier_latest > latest:
            log.warning("%s: has later dates than %s; check that --previous is the older list", name, source.name)
        rows, earlier_rows = with_changes(rows, earlier_rows, (source.name, name))
    register = registrar.register(with_waits(rows, given_cut_off or latest, source.name), earlier_rows)
    tables = indicator_tables(register, for_sharing=not examples)
    about = About(ModelNotes.of(tagger), given_cut_off or latest, bool(given_cut_off), for_sharing=not examples)
    if not examples:
        return Report(tables, about)
    group = source.columns[columns["group"]] if "group" in columns else ""
    return Report(tables, about._replace(source=_name(table), previous=_name(previous), group=group), register)


def _options_for(
    previous: Any, own_sheet: str | None, sheet: str | None, encoding: str | None
) -> tuple[str | None, str | None]:
    """The earlier list is read as the current one is, as far as its format allows."""
    suffix = suffix_of(Path(previous)) if isinstance(previous, str | Path) else None
    return own_sheet or (sheet if suffix in WORKBOOKS else None), encoding if suffix in DELIMITED else None


def _name(table: Any) -> str:
    return Path(table).name if isinstance(table, str | Path) else ""
