"""Train word vectors on your own clinical text, for `flair-clinical train --vectors`."""

from pathlib import Path

import typer

from flair_clinical import read_documents
from flair_clinical.embeddings import train_word_vectors
from flair_clinical.formats.files import replacing


def main(source: Path, output: Path, size: int = 100, min_documents: int = 5, by_line: bool = False) -> None:
    """Read SOURCE, anything that `tag` reads, and write OUTPUT in word2vec's text format (.vec)."""
    texts = [document.text for document in read_documents(source, annotations=False)]
    if by_line:
        texts = [line for text in texts for line in text.splitlines()]
    with replacing(output) as draft:
        train_word_vectors(texts, size, min_documents=min_documents).save_word2vec_format(str(draft))


if __name__ == "__main__":
    typer.run(main)
