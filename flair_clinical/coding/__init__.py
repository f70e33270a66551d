"""A mention to a term and a code."""
