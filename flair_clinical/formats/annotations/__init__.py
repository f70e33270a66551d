"""Annotated texts: BRAT, CoNLL and JSON Lines."""
