"""Dialogs: JSON Lines, transcripts and the public corpora."""
