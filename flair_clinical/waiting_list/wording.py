"""The words of a report, in each language."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..runtime.errors import InputError


class Language(StrEnum):
    SPANISH = "es"
    ENGLISH = "en"

    @classmethod
    def of(cls, code: str) -> Language:
        if code.lower() not in list(cls):
            raise InputError(f"a report's language is es or en, got {code!r}")
        return cls(code.lower())


def wording(language: Language) -> dict[str, Any]:
    return json.loads((Path(__file__).parent / f"templates/{language.value}.json").read_bytes())
