"""Terms, under the name that the manual gives."""

from ..coding.terms import Terms, distinct_diseases

__all__ = ["Terms", "distinct_diseases"]
