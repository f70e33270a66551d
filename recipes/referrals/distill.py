"""Fine-tune transformer teachers on a corpus, and distil them into a small tagger that is fast on a CPU.

The teachers want a GPU. CORPUS needs a dev split. Run the same command again to resume.
"""

import sys
from pathlib import Path
from typing import Annotated

import flair
import typer
from flair.embeddings import TransformerWordEmbeddings

import flair_clinical as fc


def main(
    corpus: Path,
    output: Path,
    transformer: Annotated[list[str], typer.Option(help="A teacher's Hugging Face encoder. Repeatable.")],
    unlabelled: Annotated[Path | None, typer.Option(help="More text of the same kind, as `tag` reads it.")] = None,
    vectors: Annotated[list[str] | None, typer.Option(help="The student's word vectors. Repeatable.")] = None,
    tokenizer: str = "es",
    copies: Annotated[int, typer.Option(help="Varied copies of the train split.")] = 2,
    teacher_epochs: int = 10,
    epochs: int | None = None,
) -> None:
    data = fc.DocumentCorpus(corpus, fc.Tokenizer(tokenizer))
    if not data.dev:
        raise fc.InputError(f"{corpus}: distillation needs a dev split")
    texts = [document.text for document in fc.read_documents(unlabelled, annotations=False)] if unlabelled else []
    teachers = fc.Ensemble(
        [teacher(name, data, output / f"teacher-{n}", teacher_epochs, n) for n, name in enumerate(transformer, start=1)]
    )
    student = fc.new_tagger(data, vectors=vectors or [])
    fc.distill(teachers, student, data, output, texts, copies, fc.TrainingSettings(max_epochs=epochs))
    dev = data.documents["dev"]
    for name, tagger in (("Teachers", teachers), ("Student", student)):
        print(f"{name}: dev F1 {100 * fc.score_entities(dev, tagger.tag(dev)).strict.f1:.2f}")


def teacher(name: str, corpus: fc.DocumentCorpus, folder: Path, epochs: int, seed: int) -> fc.NestedTagger:
    folder = folder.with_name(f"{folder.name}-{Path(name).name}-{epochs}")
    if (folder / "model.safetensors").exists():
        print(f"{folder}: reusing this teacher; delete it if the corpus has changed", file=sys.stderr)
    else:
        flair.set_seed(seed)
        embeddings = [TransformerWordEmbeddings(name, fine_tune=True), fc.WordShapeEmbeddings()]
        config = fc.TaggerConfig(layers=1, word_dropout=0.0)
        tagger = fc.MultiSingleEntityTagger(embeddings, corpus.entity_types, config, corpus.tokenizer)
        fc.train(tagger, corpus, folder, fc.TrainingSettings(learning_rate=1e-3, max_epochs=epochs, seed=seed))
    return fc.NestedTagger.load(folder)


if __name__ == "__main__":
    typer.run(main)
