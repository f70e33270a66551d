"""The Chilean Waiting List corpus (Báez et al.)."""

from collections.abc import Sequence
from pathlib import Path

from ..records.scheme import Rule
from ..runtime.errors import InputError
from ..tokenization import Tokenizer
from .corpora import DocumentCorpus

WAITING_LIST_PARENT_TYPES = {
    **dict.fromkeys(("Clinical_Finding", "Sign_or_Symptom", "Laboratory_or_Test_Result"), "Finding"),
    **dict.fromkeys(("Laboratory_Procedure", "Diagnostic_Procedure", "Therapeutic_Procedure"), "Procedure"),
}
_HISTORY = (
    r"\b(?:ant\w*|hist\w*|hx)\.?\s+(?:de\s+|m\w+idos\s+)?fam(?:il\w*)?\b\.?(?:\s+(?:direct|m\w+id|[mp]atern)\w+)?"
)
WAITING_LIST_RULES: Sequence[Rule] = (
    Rule(
        "Implicit_Family_Background",
        ("Disease", "Finding", "Clinical_Finding", "Sign_or_Symptom"),
        # Without "de" or a colon, what follows "sin antecedentes familiares" is about the patient again.
        before=rf"{_HISTORY}(?:\s*:|\s*\(\+\)(?: de\b)?|\s+(?:de|con|para)\b)"
        rf"|(?<!sin )(?<!no )(?<!niega ){_HISTORY}(?<!\w{{4}}\.)(?= \w)",
        after=r"\b(?:en (?:la |su )?familia(?:res)?|por l\S{1,2}nea [mp]aterna)\b",
    ),
    Rule("Maternal", ("Family_Member",), after=r"\bmatern[oa]s?\b"),
    Rule("Paternal", ("Family_Member",), after=r"\bpatern[oa]s?\b"),
)


class WaitingListCorpus(DocumentCorpus):
    """The corpus with the paper's seven types, or with the fine ones, which only its BRAT files have.

    `path` is its CoNLL folder, its BRAT folder, or a folder that holds them as `conll` and `brat`.
    """

    rules = WAITING_LIST_RULES

    def __init__(self, path: str | Path, fine_types: bool = False, tokenizer: Tokenizer | None = None) -> None:
        folders = [Path(path, name) for name in (("brat",) if fine_types else ("conll", "brat"))]
        source = next((folder for folder in folders if folder.is_dir()), path)
        super().__init__(source, tokenizer, parent_types=None if fine_types else WAITING_LIST_PARENT_TYPES)
        if all(document.entities_only for documents in self.documents.values() for document in documents):
            self.rules = ()
        if fine_types and "Finding" in self.entity_types:
            raise InputError(f"{source}: has the seven folded types; the fine types are in the corpus's BRAT files")
