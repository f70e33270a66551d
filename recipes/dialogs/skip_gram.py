"""Skip-gram vectors from the dialog corpora, in place of the paper's, which came from an online health community."""

from pathlib import Path

from dialog_material import MDCFNPC_TENTHS

import flair_clinical as fc
from flair_clinical.datasets.dialog_corpora import tenth_of
from flair_clinical.embeddings import VectorTable, train_word_vectors
from flair_clinical.formats.output import replacing


def other_dialogs(data: Path) -> list[fc.Conversation]:
    """Those of MDCFNPC and MIE that no model is tested on."""
    mdcfnpc, mie = (fc.read_dialogs(data / "dialogs" / name, annotations=False) for name in ("mdcfnpc", "mie"))
    return [
        *(dialog for dialog in mdcfnpc if tenth_of(dialog) not in MDCFNPC_TENTHS["test"]),
        *(dialog for dialog in mie if not str(dialog.id).startswith("test/")),
    ]


def skip_gram_vectors(data: Path, corpus: fc.CmddCorpus, size: int, folder: Path) -> VectorTable:
    """Of CMDD, only the train split is read."""
    path = folder / f"skip-gram-{size}.kv"
    if not path.exists():
        conversations = [*other_dialogs(data), *corpus.conversations["train"]]
        texts = [" ".join(turn.text for turn in conversation.turns) for conversation in conversations]
        with replacing(path) as draft:
            train_word_vectors(texts, size, epochs=5).save(str(draft), separately=[])
    return VectorTable.read(path)
