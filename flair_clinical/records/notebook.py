"""Notebooks ask a value itself for its HTML. The package says who draws it, so that records need not know."""

from collections.abc import Callable
from typing import Any, ClassVar


class ShownInNotebooks:
    __slots__ = ()

    draw: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return ShownInNotebooks.draw(self)
