"""Words for corpus work. The taggers' tokenizer would load spaCy, and with it PyTorch."""

import regex

from ..records import Offsets

_WORD = regex.compile(r"[\w--\p{Han}--\p{Hiragana}--\p{Katakana}]+|\S", regex.VERSION1)


def plain_tokens(text: str) -> list[Offsets]:
    """Runs of letters and digits, and each other character but white space."""
    return [match.span() for match in _WORD.finditer(text)]
