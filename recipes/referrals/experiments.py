"""One training of the paper's experiments, which is not repeated once its scores are on disk."""

import json
import random
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import flair
from flair.embeddings import FlairEmbeddings, TransformerWordEmbeddings
from joblib import Parallel, delayed

import flair_clinical as fc
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.formats.output import replacing
from flair_clinical.tokenization import fold, frequent_words

FOLDS = 10


@dataclass(frozen=True)
class Resources:
    data: str
    vectors: str
    language_models: tuple[str, ...]
    bert: str


@dataclass(frozen=True)
class Run:
    """`model` is Layered, or MSEN's embeddings, as in Word+Char. Without a `fold`, it is on the paper's partition."""

    model: str
    settings: dict[str, Any] = field(default_factory=dict)
    config: dict[str, Any] = field(default_factory=dict)
    character_size: int = 25
    fold: int | None = None
    scored_on: str = "test"


def results(runs: dict[str, Run], resources: Resources, output: Path, workers: int) -> dict[str, dict[str, Any]]:
    """Each run's strict scores, as `EntityScores.to_dict` gives them."""
    tasks = (delayed(_result)(run, resources, output / name) for name, run in runs.items())
    return dict(zip(runs, Parallel(workers, batch_size=1)(tasks), strict=True))


def _result(run: Run, resources: Resources, folder: Path) -> dict[str, Any]:
    path, recipe = folder / "scores.json", json.loads(json.dumps({**asdict(run), **asdict(resources)}))
    if not path.exists():
        scores = _train_and_score(run, resources, folder)
        with replacing(path) as draft:
            draft.write_text(json.dumps({"recipe": recipe, "scores": scores}))
    stored = json.loads(path.read_text())
    if stored["recipe"] != recipe:
        raise fc.InputError(f"{folder}: holds a run with other settings or resources; name another OUTPUT")
    return stored["scores"]


def _train_and_score(run: Run, resources: Resources, folder: Path) -> dict[str, Any]:
    flair.logger.handlers[0].setStream(sys.stderr)
    splits = splits_of(Path(resources.data, "waiting-list"), run.fold)
    corpus = fc.DocumentCorpus(
        {name: splits[name] for name in ("train", "dev")}, parent_types=WAITING_LIST_PARENT_TYPES
    )
    is_layered = run.model == "Layered"
    settings = (fc.TrainingSettings.layered_paper if is_layered else fc.TrainingSettings.paper)(**run.settings)
    flair.set_seed(settings.seed)
    embeddings = _embeddings("Word+Char" if is_layered else run.model, run.character_size, resources, corpus)
    config = fc.TaggerConfig.paper(parent_types=WAITING_LIST_PARENT_TYPES, **run.config)
    tagger = (fc.LayeredTagger if is_layered else fc.MultiSingleEntityTagger)(embeddings, corpus.entity_types, config)
    fc.train(tagger, corpus, folder, settings)
    scores = fc.score_tagger(tagger, splits[run.scored_on]).to_dict()
    if run.fold is not None:
        # It has learned from the paper's test referrals, so it must never be shipped or teach another model.
        (folder / "model.safetensors").unlink()
    return scores


def splits_of(corpus: Path, number: int | None) -> dict[str, list[fc.Document]]:
    """Folds are cut from the BRAT files, because the CoNLL files do not say which sentences make a referral."""
    if number is None:
        return fc.read_splits(corpus / "conll")
    folds = in_folds(fc.read_documents(corpus / "brat"))
    test, dev, *train = folds[number:] + folds[:number]
    return {"train": [document for own in train for document in own], "dev": dev, "test": test}


def in_folds(referrals: Sequence[fc.Document]) -> list[list[fc.Document]]:
    """Referrals that differ only in case, accents, digits and spacing go to one fold."""
    keys = [" ".join(map(fold, document.text.split())) for document in referrals]
    distinct = sorted(set(keys))
    random.Random(1).shuffle(distinct)
    numbers = {key: index % FOLDS for index, key in enumerate(distinct)}
    return [[d for d, key in zip(referrals, keys, strict=True) if numbers[key] == number] for number in range(FOLDS)]


def _embeddings(names: str, character_size: int, resources: Resources, corpus: fc.DocumentCorpus) -> list[Any]:
    # Every word of train is fine-tuned, as in the paper; on patient data, `new_tagger` leaves rare ones alone.
    words = frequent_words(([token.text for token in sentence] for sentence in corpus.train), min_documents=1)
    makers = {
        "Word": lambda: [fc.WordVectors(resources.vectors, trainable=words)],
        "Char": lambda: [fc.CharacterBiLSTMEmbeddings(character_size, character_size)],
        "Flair": lambda: [FlairEmbeddings(name) for name in resources.language_models],
        "BERT": lambda: [TransformerWordEmbeddings(resources.bert, subtoken_pooling="mean", fine_tune=False)],
    }
    return [part for name in names.split("+") for part in makers[name]()]
