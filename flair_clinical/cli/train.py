from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from ..evaluation.folding import parent_types, types_in
from ..formats import check_place, holds_dialogs, read_dialog_splits, read_splits
from ..records.statuses import Status
from ..runtime.errors import InputError
from ..runtime.imports import import_flair
from .shared import CORPUS_HELP, DEFAULT_MODEL, TextsOption, TokenizerOption


def train(
    corpus: Annotated[Path, typer.Argument(help=CORPUS_HELP)],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the model.")],
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="A model to go on from, such as es-referrals. It gains new types or items."),
    ] = None,
    texts: TextsOption = None,
    statuses: Annotated[
        bool, typer.Option("--statuses", help="Keep the entities of --model, and teach it the corpus's statuses.")
    ] = False,
    status: Annotated[
        list[str] | None,
        typer.Option(metavar="ATTRIBUTE=STATUS", help="What an attribute means; implies --statuses. Repeatable."),
    ] = None,
    vectors: Annotated[
        list[str] | None, typer.Option(help="Word vectors: a .vec, .bin or .kv file, or a spaCy pipeline. Repeatable.")
    ] = None,
    flair_lm: Annotated[list[str] | None, typer.Option(help="A Flair language model, kept frozen. Repeatable.")] = None,
    transformer: Annotated[str | None, typer.Option(help="A Hugging Face encoder to fine-tune.")] = None,
    freeze: Annotated[bool, typer.Option("--freeze", help="Keep the transformer as it is, which is faster.")] = False,
    tokenizer: TokenizerOption = "es",
    fold: Annotated[
        list[str] | None,
        typer.Option(metavar="FINE[,FINE]=PARENT", help="Learn types as subtypes of another. Repeatable."),
    ] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Start from the paper's settings instead of ours.")] = False,
    mode: Annotated[
        str | None,
        typer.Option(
            help="One encoder for all types (shared) or for each (independent), Ju et al.'s model (layered), "
            "or a score for every span (spans)."
        ),
    ] = None,
    hidden_size: Annotated[int | None, typer.Option(help="The LSTM's width.")] = None,
    layers: Annotated[
        int | None, typer.Option(help="The LSTM's depth; 0 leaves it out, as over a transformer.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(help="The most epochs; by default, chosen by the corpus's size.")
    ] = None,
    batch_size: Annotated[int | None, typer.Option(help="Sentences or dialogs in a batch.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The highest learning rate.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed gives the same model on the same CPU.")] = 1,
    workers: Annotated[int, typer.Option(min=1, help="Processes that train types side by side, if independent.")] = 1,
) -> None:
    """Train a tagger on texts or dialogs. Run the same command again to resume one that was interrupted."""
    check_place(output / "model")
    is_dialogs = not texts and holds_dialogs(corpus)
    meanings, statuses = _status_meanings(status or []), statuses or bool(status)
    model = model or (DEFAULT_MODEL if statuses else None)
    if is_dialogs and (fold or mode or statuses or freeze):
        raise InputError(f"{corpus}: holds dialogs, and --fold, --mode, --freeze and --statuses are for texts")
    if freeze and not transformer:
        raise InputError("--freeze is for a --transformer, and none was named")
    shape = _given(mode=mode and mode.lower(), hidden_size=hidden_size, layers=layers)
    if model and (vectors or flair_lm or transformer or tokenizer != "es" or paper or shape):
        raise InputError("--model brings its own embeddings, tokenizer and layers; leave out the options for those")
    splits: Any = read_dialog_splits(corpus) if is_dialogs else read_splits(corpus, texts=texts)
    parents = parent_types(fold, types_in(chain(*splits.values())) if fold else (), corpus)
    import_flair()
    from ..training.plans import Plan

    plan = Plan(
        folder=output,
        model=model,
        vectors=vectors or [],
        language_models=flair_lm or [],
        transformer=transformer,
        freeze=freeze,
        tokenizer=tokenizer,
        paper=paper,
        shape=shape,
        schedule=_given(max_epochs=epochs, batch_size=batch_size, learning_rate=learning_rate, seed=seed),
        workers=workers,
    )
    if is_dialogs:
        plan.train_on_dialogs(splits, str(corpus))
    else:
        plan.train_on_texts(splits, str(corpus), parents, meanings if statuses else None)
    print(plan.model_file)


def _status_meanings(options: list[str]) -> dict[str, str]:
    meanings = {}
    for option in options:
        attribute, _, status = option.rpartition("=")
        if not attribute or status.lower() not in list(Status):
            raise InputError(f"--status takes ATTRIBUTE=STATUS, with one of {', '.join(Status)}; got {option!r}")
        meanings[attribute] = status.lower()
    return meanings


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
