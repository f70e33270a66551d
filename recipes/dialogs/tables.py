"""Fill Tables 2 to 5 of Ren et al. on CMDD, which stands in for their data set.

The defaults are the paper's settings. Finished runs are kept in OUTPUT, so the same command resumes, and a command with
other --model options adds rows; give each budget of a row its own OUTPUT.
"""

import json
import sys
from enum import Enum
from pathlib import Path
from statistics import mean
from typing import Annotated

import flair
import typer
from baselines import PlainHead, StartEndTagger, WindowBaseline, sequence_tagger
from flair.embeddings import StackedEmbeddings, TransformerWordEmbeddings
from skip_gram import skip_gram_vectors
from transformers import AutoModel, AutoTokenizer

import flair_clinical as fc
from flair_clinical.formats.output import replacing

CLINER = {
    "cliner-lstm": {},
    "no-memory": {"memory": False},
    "no-following-windows": {"following_windows": False},
    "no-label-in-pointer": {"label_in_pointer": False},
    "plain-classifier": {"head": "windows", "memory": False},
    "cliner-bert": {},
}
# Whether each has an LSTM and a CRF.
TAGGERS = {
    "lstm-crf": (True, True),
    "bert-softmax": (False, False),
    "bert-crf": (False, True),
    "bert-lstm-crf": (True, True),
}
NAMES = [*CLINER, *TAGGERS, "bert-span"]
Model = Enum("Model", {name: name for name in NAMES}, type=str)
TABLES = {
    "Mentions (Tables 2 and 4)": ["mentions", "mentions in updated dialogs"],
    "Dialog level (Tables 3 and 4)": ["dialog items", "dialog labels", "dialog record"],
    "By state (Table 5)": ["positive mentions", "negative mentions", "unknown mentions"],
}


def main(
    data: Path,
    output: Path,
    model: Annotated[list[Model] | None, typer.Option(help="By default, all that need no transformer.")] = None,
    runs: int = 3,
    epochs: int = 30,
    sampled_labels: Annotated[int | None, typer.Option(help="Train on this many absent labels a batch.")] = None,
    transformer: str = "google-bert/bert-base-chinese",
    transformer_layers: Annotated[int | None, typer.Option(help="Keep only its first layers.")] = None,
    transformer_learning_rate: float = 3e-5,
) -> None:
    flair.logger.handlers[0].setStream(sys.stderr)
    corpus = fc.CmddCorpus(data / "dialogs/cmdd")
    names = [choice.value for choice in model] if model else [name for name in NAMES if "bert" not in name]
    for name, seed in ((name, seed) for name in names for seed in range(1, runs + 1)):
        folder = output / f"{name}-{seed}"
        if (folder / "scores.json").exists():
            continue
        settings = fc.TrainingSettings.dialog_paper(
            max_epochs=epochs,
            seed=seed,
            learning_rate=fc.ClinerDialogTagger.usual_learning_rate,
            pretrained_learning_rate=transformer_learning_rate,
        )
        if "bert" in name:
            resources = {"transformer": shortened(transformer, transformer_layers, output)}
        else:
            resources = {"vectors": [skip_gram_vectors(data, corpus, 300, output)]}
        config = fc.DialogConfig.paper(sampled_labels=sampled_labels, **CLINER.get(name, {}))
        tagger = trained(name, corpus, config, resources, settings, folder)
        gold = corpus.conversations["test"]
        scores = fc.score_dialogs(gold, tagger.tag(gold)).to_dict()
        with replacing(folder / "scores.json") as draft:
            draft.write_text(json.dumps(scores))
    print_tables(output)


def trained(name, corpus, config, resources, settings, folder):
    if name in CLINER:
        tagger = fc.new_dialog_tagger(corpus, config, seed=settings.seed, **resources)
        if name == "plain-classifier":
            tagger.head = PlainHead(tagger.items, config).to(flair.device)
        fc.train(tagger, corpus, folder, settings)
        return tagger
    flair.set_seed(settings.seed)
    if "bert" in name:
        # A window is short, and Flair's support for longer ones slows training several times over.
        embeddings = TransformerWordEmbeddings(resources["transformer"], allow_long_sentences=False)
        rate = settings.pretrained_learning_rate
    else:
        cliner = fc.new_dialog_tagger(corpus, config, seed=settings.seed, **resources)
        embeddings, rate = StackedEmbeddings(list(cliner.encoder.embeddings.parts)), settings.learning_rate
    model = sequence_tagger(embeddings, *TAGGERS[name]) if name in TAGGERS else StartEndTagger(embeddings)
    baseline = WindowBaseline(model, corpus)
    baseline.train(folder, settings, rate)
    return baseline


def shortened(transformer: str, layers: int | None, output: Path) -> str:
    if layers is None:
        return transformer
    folder = output / f"transformer-{layers}"
    AutoModel.from_pretrained(transformer, num_hidden_layers=layers).save_pretrained(folder)
    AutoTokenizer.from_pretrained(transformer).save_pretrained(folder)
    return str(folder)


def print_tables(output: Path) -> None:
    results = {name: [json.loads(path.read_text()) for path in output.glob(f"{name}-*/scores.json")] for name in NAMES}
    for title, columns in TABLES.items():
        print(f"\n{title}: P / R / F1\n\n| Model | Runs | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 2)}")
        for name, runs in results.items():
            if runs and any(run[column]["predicted"] for run in runs for column in columns):
                cells = [
                    " / ".join(
                        f"{100 * mean(run[column][key] for run in runs):.1f}" for key in ("precision", "recall", "f1")
                    )
                    for column in columns
                ]
                print(f"| {name} | {len(runs)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    typer.run(main)
