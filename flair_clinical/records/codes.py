"""How an ICD-10 code is written."""

import re

_CODE = re.compile(r"([A-Z]\d\d)[., ]?(?:(\d[\dA-Z]{0,3})|[X-])?[*+†]?")


def dotted(code: str) -> str | None:
    """`k021` and `K02,1` as `K02.1`, and `I10X` as `I10`. None for what is not written like a code."""
    match = _CODE.fullmatch(code.strip().upper())
    return match and match[1] + (f".{match[2]}" if match[2] else "")


def category_of(code: str) -> str:
    return code[:3]
