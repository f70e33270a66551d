"""Time every interface, and the peers, from strings to results. Run it alone, with two cores or more.

Each figure is taken in a new process. The spaCy peers are trained once, into OUTPUT.
"""

import gc
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import spacy
import spacy_peers
import typer
from loky import ProcessPoolExecutor
from more_itertools import consume
from paper_design import paper_seconds, seconds
from spacy_peers import referrals

import flair_clinical as fc
from flair_clinical.pipeline import tagged, tagged_dialogs

SAMPLES = Path(__file__).parents[1] / "samples"
WARM_UP = 20
STREAMED_REFERRALS = 60_000
STREAMED_DIALOGS = 8000
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    **dict.fromkeys(("ONEDNN_MAX_CPU_ISA", "MKL_ENABLE_INSTRUCTIONS", "FBGEMM_ENABLE_INSTRUCTIONS"), "AVX2"),
}
Row = tuple[str, str]


class Part(StrEnum):
    REFERRALS = "referrals"
    STREAM = "stream"
    PAPER = "paper"
    DIALOGS = "dialogs"
    COMMANDS = "commands"
    GROWTH = "growth"


def main(
    data: Path,
    output: Path,
    part: Annotated[list[Part] | None, typer.Option(help="By default, all.")] = None,
    peer_epochs: int = 8,
    model: Annotated[list[str] | None, typer.Option(help="Also time `tag` with this model. Repeatable.")] = None,
    rounds: Annotated[int, typer.Option(help="Referrals, streams and commands get the median of so many.")] = 3,
    width: Annotated[int, typer.Option(help="Of the paper's language models.")] = 2048,
    avx2: Annotated[bool, typer.Option("--avx2", help="Hold PyTorch to what an office computer has.")] = False,
) -> None:
    os.environ.update(AVX2 if avx2 else {})
    output.mkdir(parents=True, exist_ok=True)
    parts = {
        Part.REFERRALS: referral_rows(data, output, peer_epochs, rounds, model or []),
        Part.STREAM: stream_rows(data, rounds),
        Part.PAPER: paper_rows(data, width),
        Part.DIALOGS: dialog_rows(data),
        Part.COMMANDS: command_rows(data, output, rounds),
        Part.GROWTH: growth_rows(data),
    }
    for name in part or Part:
        for row in parts[name]:
            print(*row, sep=": ", flush=True)


def apart(cores: int, function: Callable[..., Any], *arguments: Any) -> Any:
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"), str(cores))
    with ProcessPoolExecutor(1, initializer=logging.disable, initargs=(logging.WARNING,), env=threads) as pool:
        return pool.submit(function, *arguments).result()


def in_rounds(tasks: Sequence[Callable[[], Any]], rounds: int) -> Iterator[tuple[Any, ...]]:
    """Each task's results. The tasks take turns, so that a slow minute of a shared machine falls on all alike."""
    return zip(*([task() for task in tasks] for _ in range(rounds)), strict=True)


def referral_rows(data: Path, output: Path, peer_epochs: int, rounds: int, models: list[str]) -> Iterator[Row]:
    peers = [output / f"{kind}-{peer_epochs}" for kind in spacy_peers.CONFIGS]
    for kind, path in zip(spacy_peers.CONFIGS, peers, strict=True):
        if not path.exists():
            apart(1, spacy_peers.train_peer, kind, data, path, peer_epochs)
    ours = ("tag", "tag without codes", "tag without codes or statuses", "tag in float32", "predict")
    systems = [*((system, 1) for system in (*peers, *ours)), ("tag", 2)]
    tasks = [partial(apart, cores, referral_figures, system, data) for system, cores in systems]
    tasks += [partial(apart, 1, referral_figures, "tag", data, model) for model in models]
    systems += [(f"tag with {model}", 1) for model in models]
    for (system, cores), results in zip(systems, in_rounds(tasks, rounds), strict=True):
        rate, latency, f1 = map(median, zip(*results, strict=True))
        figures = f"{rate:.0f} a second, {1000 * latency:.1f} ms for one, F1 {100 * f1:.2f}"
        yield f"{getattr(system, 'name', system)}, {cores} cores", figures


def stream_rows(data: Path, rounds: int) -> Iterator[Row]:
    tasks = [partial(apart, cores, referral_stream_rate, data, cores) for cores in (1, 2)]
    for cores, results in enumerate(in_rounds(tasks, rounds), start=1):
        rate, busy = map(median, zip(*results, strict=True))
        yield f"a long stream, {cores} cores", f"{rate:.0f} a second, {busy:.2f} cores busy"


def referral_figures(system: str | Path, data: Path, model: str = "es-referrals") -> tuple[float, float, float]:
    tag: Callable[[list[str]], list[fc.Document]]
    if isinstance(system, Path):
        timed = tag = partial(spacy_peers.tag, spacy.load(system))
    else:
        tagger = fc.NestedTagger.load(model)
        switches = {"bfloat16": "float32", "codes": "codes", "statuses": "statuses"}
        tagger.config = replace(tagger.config, **{name: word not in system for name, word in switches.items()})
        tag = tagger.tag
        timed = (lambda texts: tagger.predict(list(map(tagger.make_sentence, texts)))) if system == "predict" else tag
    texts, test = distinct_texts(data), referrals(data, "test")
    timed(texts[:WARM_UP])
    # Or else the collection that loading has made due falls into some timings and not into others.
    gc.collect()
    rate = len(texts[1::2]) / seconds(partial(timed, texts[1::2]))
    latency = median(seconds(partial(timed, [text])) for text in texts[::20])
    return rate, latency, fc.score_entities(test, tag([document.text for document in test])).strict.f1


def referral_stream_rate(data: Path, cores: int) -> tuple[float, float]:
    """What the commands run on a long input, the workers' start included. The texts are numbered copies.

    The second figure, the mean number of busy cores, tells waiting from cores that slow each other down.
    """
    texts = islice(cycle(distinct_texts(data)), STREAMED_REFERRALS)
    documents = (fc.Document(f"{text} {number}") for number, text in enumerate(texts))
    results, before = tagged(fc.NestedTagger.load("es-referrals"), documents, cores), processor_seconds()
    elapsed = seconds(partial(consume, results))
    return STREAMED_REFERRALS / elapsed, (processor_seconds() - before) / elapsed


def processor_seconds() -> float:
    """Of this process and of its finished workers, which Windows does not count."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def distinct_texts(data: Path) -> list[str]:
    return list(dict.fromkeys(document.text for document in fc.read_documents(data / "waiting-list/brat")))


def paper_rows(data: Path, width: int) -> Iterator[Row]:
    sentences, texts = fc.read_splits(data / "waiting-list/conll")["train"], distinct_texts(data)[:16]
    # The first sentence with each type, so that all seven taggers are built.
    firsts = {entity.type: document for document in reversed(sentences) for entity in document.entities}
    documents = [*firsts.values(), *sentences[:41]]
    for name, *system in (("stock Flair", True), ("ours in float32", False), ("ours", False, True)):
        tagging, training = apart(2, paper_seconds, documents, texts, width, *system)
        figures = f"{len(texts) / tagging:.2f} a second, {training:.1f} s for an epoch of {len(documents)} sentences"
        yield f"the paper's design, {name}, 2 cores", figures


def dialog_rows(data: Path) -> Iterator[Row]:
    for cores in (1, 2):
        yield f"zh-symptoms, {cores} cores", f"{apart(cores, dialog_rate, data):.0f} a second"
    yield "a long stream of dialogs, 2 cores", f"{apart(2, dialog_stream_rate, data):.0f} a second"


def dialog_stream_rate(data: Path) -> float:
    dialogs = islice(cycle(fc.read_dialogs(data / "dialogs/cmdd", annotations=False)), STREAMED_DIALOGS)
    results = tagged_dialogs(fc.ClinerDialogTagger.load("zh-symptoms"), dialogs, workers=2)
    return STREAMED_DIALOGS / seconds(partial(consume, results))


def dialog_rate(data: Path) -> float:
    tagger, dialogs = fc.ClinerDialogTagger.load("zh-symptoms"), fc.read_dialogs(data / "dialogs/cmdd")
    tagger.tag(dialogs[:2])
    return len(dialogs[2:]) / seconds(partial(tagger.tag, dialogs[2:]))


def command_rows(data: Path, output: Path, rounds: int) -> Iterator[Row]:
    ours, small, whole = ["-m", "flair_clinical"], SAMPLES / "annotated", data / "waiting-list/brat"
    commands = {
        "--help": [*ours, "--help"],
        "agreement, small": [*ours, "agreement", small, small],
        "convert, small": [*ours, "convert", small, "-o", output / "small.jsonl"],
        "convert to CoNLL, all": [*ours, "convert", whole, "-o", output / "all.conll"],
        "stats, all": [*ours, "stats", whole],
        "import flair": ["-c", "import flair"],
        "tag --text": [*ours, "tag", "--text", "Madre con cáncer de colon. No HTA."],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    tasks = [partial(seconds, partial(run, [sys.executable, *words])) for words in commands.values()]
    for name, times in zip(commands, in_rounds(tasks, rounds), strict=True):
        yield name, f"{median(times):.2f} s"


def growth_rows(data: Path) -> Iterator[Row]:
    for shape in ("more texts", "a longer text", "more dialogs", "a longer dialog"):
        small, large = (apart(1, seconds_per_character, data, shape, factor) for factor in (1, 10))
        yield f"ten times the input, {shape}", f"{10 * large / small:.1f} times the time"


def seconds_per_character(data: Path, shape: str, factor: int) -> float:
    """Ten times the dialogs have eleven times the characters."""
    tagger: Any
    if "text" in shape:
        tagger, texts = fc.NestedTagger.load("es-referrals"), distinct_texts(data)
        inputs, others = texts[: 400 * factor], texts[-100:]
        joined: Any = " ".join(" ".join(inputs).split())
        size = len(joined)
    else:
        tagger = fc.ClinerDialogTagger.load("zh-symptoms")
        dialogs = [item.turns for item in fc.read_dialogs(data / "dialogs/cmdd")]
        inputs, others = dialogs[: 20 * factor], dialogs[-20:]
        joined = [turn for turns in inputs for turn in turns]
        size = sum(len(turn.text) for turn in joined)
    # Other texts of a usual batch, so that neither size pays for the first kernels.
    tagger.tag(others)
    return median(seconds(partial(tagger.tag, [joined] if "longer" in shape else inputs)) for _ in range(3)) / size


if __name__ == "__main__":
    typer.run(main)
