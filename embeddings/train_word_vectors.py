"""Train word vectors on your own clinical text, for `flair-clinical train --vectors`."""

from pathlib import Path

from sources import ByLine, Sources, run, texts_in

from flair_clinical import InputError
from flair_clinical.embeddings import train_word_vectors
from flair_clinical.formats import check_output
from flair_clinical.formats.output import replacing


def main(
    sources: Sources, output: Path, size: int = 100, epochs: int = 10, min_documents: int = 5, by_line: ByLine = False
) -> None:
    """Write OUTPUT in word2vec's text format (.vec)."""
    # With OUTPUT forgotten, the last source would be taken for it and overwritten.
    if output.suffix.lower() != ".vec":
        raise InputError(f"{output}: expected the output last, with a name that ends in .vec")
    for source in sources:
        check_output(output, source, any_format=True)
    with replacing(output) as draft:
        train_word_vectors(texts_in(sources, by_line), size, epochs, min_documents).save_word2vec_format(str(draft))


if __name__ == "__main__":
    run(main)
