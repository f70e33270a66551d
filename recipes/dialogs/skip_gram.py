"""Skip-gram vectors from the dialog corpora, in place of the paper's, which came from an online health community."""

from pathlib import Path

import flair_clinical as fc
from flair_clinical.embeddings import VectorTable, train_word_vectors
from flair_clinical.formats.output import replacing


def other_dialogs(data: Path) -> list[fc.Conversation]:
    return [item for name in ("mdcfnpc", "mie") for item in fc.read_dialogs(data / "dialogs" / name, annotations=False)]


def skip_gram_vectors(data: Path, corpus: fc.CmddCorpus, size: int, folder: Path) -> VectorTable:
    """Of CMDD, only the train split is read."""
    path = folder / f"skip-gram-{size}.kv"
    if not path.exists():
        conversations = [*other_dialogs(data), *corpus.conversations["train"]]
        texts = [" ".join(turn.text for turn in conversation.turns) for conversation in conversations]
        with replacing(path) as draft:
            train_word_vectors(texts, size, epochs=5).save(str(draft), separately=[])
    return VectorTable.read(path)
