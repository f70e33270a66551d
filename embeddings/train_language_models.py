"""Train a forward and a backward character language model on your own text, for `flair-clinical train --flair-lm`."""

from pathlib import Path

from sources import ByLine, Sources, run, texts_in

from flair_clinical.embeddings import train_language_model
from flair_clinical.formats.output import replacing


def main(sources: Sources, output: Path, hidden_size: int = 1024, epochs: int = 5, by_line: ByLine = False) -> None:
    """Write OUTPUT/forward.pt and OUTPUT/backward.pt. One that is there already is kept, so a run resumes."""
    texts = texts_in(sources, by_line)
    for direction in ("forward", "backward"):
        path = output / f"{direction}.pt"
        if path.exists():
            print(f"{path}: kept as it was; delete it to train it anew")
            continue
        with replacing(path) as draft:
            train_language_model(texts, direction == "forward", hidden_size, epochs).save(draft)
        print(path)


if __name__ == "__main__":
    run(main)
