"""Fill Tables 2 to 5 of Ren et al. on CMDD, which stands in for their data set.

Finished runs are kept in OUTPUT, so the same command resumes, and a command with other --model options adds rows; give
each budget of a row its own OUTPUT.
"""

import sys
from dataclasses import replace
from enum import Enum
from pathlib import Path
from statistics import mean
from typing import Annotated

import flair
import typer
from baselines import PlainHead, StartEndHead, TagHead
from runs import is_done, keep_scores, print_table, scores_by_name
from skip_gram import skip_gram_vectors
from transformers import AutoModel, AutoTokenizer

import flair_clinical as fc

SETTINGS = fc.TrainingSettings.dialog_paper(max_epochs=20, batch_size=12, learning_rate=3e-3)
BERT_SETTINGS = replace(SETTINGS, max_epochs=8, learning_rate=1e-3, pretrained_learning_rate=5e-5)
# What fits a processor: twenty minutes for each row.
SMALL_SETTINGS = replace(SETTINGS, max_epochs=16, batch_size=4)
SMALL = {"hidden_size": 128, "sampled_labels": 12}
# What each row changes in the paper's settings.
ROWS = {
    "cliner-lstm": {},
    "as-printed": {"as_printed": True},
    "no-memory": {"memory": False},
    "no-following-windows": {"following_windows": False},
    "no-label-in-pointer": {"label_in_pointer": False},
    "mention-head": {"head": "mentions", "threshold": 0.4},
    "plain-classifier": {"head": "windows", "memory": False},
    "lstm-crf": {"memory": False},
    "cliner-bert": {},
    "bert-softmax": {"memory": False},
    "bert-crf": {"memory": False},
    "bert-lstm-crf": {"memory": False},
    "bert-span": {"memory": False},
}
Model = Enum("Model", {name: name for name in ROWS}, type=str)
TABLES = {
    "Mentions (Tables 2 and 4)": ["mentions", "mentions in updated dialogs", "spans alone"],
    "Dialog level (Tables 3 and 4)": ["dialog items", "dialog labels", "dialog record"],
    "By state (Table 5)": ["positive mentions", "negative mentions", "unknown mentions"],
}


def main(
    data: Path,
    output: Path,
    model: Annotated[list[Model] | None, typer.Option(help="By default, all that need no transformer.")] = None,
    runs: int = 3,
    epochs: Annotated[int | None, typer.Option(help="By default 20, or over a transformer 8.")] = None,
    small: Annotated[bool, typer.Option("--small", help="128 wide, on sampled labels, for 16 epochs.")] = False,
    transformer: str = "google-bert/bert-base-chinese",
    transformer_layers: Annotated[int | None, typer.Option(help="Keep only its first layers.")] = None,
    transformer_learning_rate: float = BERT_SETTINGS.pretrained_learning_rate,
) -> None:
    flair.logger.handlers[0].setStream(sys.stderr)
    corpus = fc.CmddCorpus(data / "dialogs/cmdd")
    names = [choice.value for choice in model] if model else [name for name in ROWS if "bert" not in name]
    for name, seed in ((name, seed) for name in names for seed in range(1, runs + 1)):
        if is_done(output / f"{name}-{seed}"):
            continue
        settings = SMALL_SETTINGS if small else SETTINGS
        if "bert" in name:
            settings = replace(BERT_SETTINGS, pretrained_learning_rate=transformer_learning_rate)
            resources = {"transformer": shortened(transformer, transformer_layers, output)}
        else:
            resources = {"vectors": [skip_gram_vectors(data, corpus, 128 if small else 300, output)]}
        settings = replace(settings, max_epochs=epochs or settings.max_epochs, seed=seed)
        run_row(name, corpus, resources, settings, output / f"{name}-{seed}", **(SMALL if small else {}))
    print_tables(output)


def run_row(name, corpus, resources, settings, folder, **changes) -> None:
    config = fc.DialogConfig.paper(**changes, **ROWS[name])
    tagger = fc.new_dialog_tagger(corpus, config, seed=settings.seed, **resources)
    if name == "bert-lstm-crf":
        tagger = fc.ClinerDialogTagger(tagger.encoder.embeddings.parts, tagger.items, replace(config, encoder="lstm"))
    if name == "plain-classifier":
        tagger.head = PlainHead(tagger.items, config)
    elif name == "bert-span":
        tagger.head = StartEndHead(corpus, config.hidden_size)
    elif name.endswith(("crf", "softmax")):
        tagger.head = TagHead(corpus, config.hidden_size, crf=name.endswith("crf"))
    (history,) = fc.train(tagger.to(flair.device), corpus, folder, settings)
    gold = corpus.conversations["test"]
    keep_scores(fc.score_dialogs(gold, tagger.tag(gold)).to_dict() | {"dev": history.dev_scores}, folder)


def shortened(transformer: str, layers: int | None, output: Path) -> str:
    if layers is None:
        return transformer
    folder = output / f"transformer-{layers}"
    AutoModel.from_pretrained(transformer, num_hidden_layers=layers).save_pretrained(folder)
    AutoTokenizer.from_pretrained(transformer).save_pretrained(folder)
    return str(folder)


def print_tables(output: Path) -> None:
    results = scores_by_name(output, list(ROWS))
    for title, columns in TABLES.items():
        rows = [
            [name, len(runs), *(_means([run[column] for run in runs]) for column in columns)]
            for name, runs in results.items()
            if any(run[column]["predicted"] for run in runs for column in columns)
        ]
        print_table(f"{title}: P / R / F1", ["Model", "Runs", *columns], rows)
    curves = [[name, " ".join(f"{100 * f1:.1f}" for f1 in run["dev"])] for name in results for run in results[name]]
    print_table("Dev F1 by epoch", ["Model", "F1"], curves)


def _means(counts: list[dict]) -> str:
    return " / ".join(f"{100 * mean(run[key] for run in counts):.1f}" for key in ("precision", "recall", "f1"))


if __name__ == "__main__":
    typer.run(main)
