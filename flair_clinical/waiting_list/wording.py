"""The words of a report, in each language."""

import json
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

import polars as pl

from ..runtime.errors import InputError

type Words = Mapping[str, Any]

# The columns that hold names of our own, and the part of the words that has these.
_NAMING_COLUMNS = {"measure": "measures", "status": "statuses", "change": "changes", "table": "tables"}


class Language(StrEnum):
    SPANISH = "es"
    ENGLISH = "en"

    @classmethod
    def of(cls, code: str) -> Language:
        if code.lower() not in list(cls):
            raise InputError(f"a report's language is es or en, got {code!r}")
        return cls(code.lower())


def wording(language: Language) -> Words:
    return json.loads((Path(__file__).parent / f"templates/{language.value}.json").read_bytes())


def worded(frame: pl.DataFrame, words: Words, for_sharing: bool = False) -> pl.DataFrame:
    """A table or a list for a person to read. For sharing, an empty table gets a line of nulls, to say "withheld"."""
    values = [pl.col(name).replace(words[part]) for name, part in _NAMING_COLUMNS.items() if name in frame.columns]
    if "rows" in frame.columns:
        values += [pl.col(name).fill_null(text) for name, text in words["missing"].items() if name in frame.columns]
    frame = frame.drop("key", "other_key", strict=False).with_columns(values).rename(words["columns"], strict=False)
    return frame.clear(1) if for_sharing and frame.is_empty() else frame
