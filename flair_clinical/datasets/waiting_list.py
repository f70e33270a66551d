"""The Chilean Waiting List corpus (Báez et al.)."""

from pathlib import Path

from ..records.waiting_list import WAITING_LIST_PARENT_TYPES
from ..runtime.errors import InputError
from ..tokenization import Tokenizer
from .corpora import DocumentCorpus


class WaitingListCorpus(DocumentCorpus):
    """The corpus with the paper's seven types, or with the fine ones, which only its BRAT files have.

    `path` is its CoNLL folder, its BRAT folder, or a folder that holds them as `conll` and `brat`.
    """

    def __init__(self, path: str | Path, fine_types: bool = False, tokenizer: Tokenizer | None = None) -> None:
        folders = [Path(path, name) for name in (("brat",) if fine_types else ("conll", "brat"))]
        source = next((folder for folder in folders if folder.is_dir()), path)
        super().__init__(source, tokenizer, parent_types=None if fine_types else WAITING_LIST_PARENT_TYPES)
        if fine_types and "Finding" in self.entity_types:
            raise InputError(f"{source}: has the seven folded types; the fine types are in the corpus's BRAT files")
