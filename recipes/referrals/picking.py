"""Does a tagger learn faster from the texts that it is least sure of than from random ones?

A small tagger learns from a few random referrals of the train split, and tags the rest. Each way of choosing then adds
as many again, the tagger goes on training, and it is scored on the dev split. The test split is not used.
"""

import heapq
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import mean, stdev

import flair
import typer
from more_itertools import constrained_batches

import flair_clinical as fc
from flair_clinical.evaluation import score_entities
from flair_clinical.evaluation.words import plain_tokens
from flair_clinical.records.waiting_list import WAITING_LIST_PARENT_TYPES, WAITING_LIST_TYPES
from flair_clinical.tokenization import fold


def main(data: Path, count: int = 100, seeds: int = 4, epochs: int = 12) -> None:
    pool, dev = (_referrals(data / "waiting-list/brat" / split) for split in ("train", "dev"))
    results: dict[str, list[tuple[float, int]]] = {}
    for seed in range(1, seeds + 1):
        shuffled = random.Random(seed).sample(pool, len(pool))
        first, rest = shuffled[:count], shuffled[count:]
        start = _trained(None, first, seed, 2 * epochs)
        tagged = start.tag(rest)
        by_text = [rest[index] for index in islice(by_doubt(tagged, lambda _: 1), count)]
        by_word = (rest[index] for index in by_doubt(tagged, lambda item: _words([item])))
        choices = {
            "random texts": rest[:count],
            "most doubt for each word, as many words": _up_to(_words(rest[:count]), by_word),
            "most doubt in a text, as many texts": by_text,
            "random texts, as many words as those": _up_to(_words(by_text), rest),
        }
        for name, added in choices.items():
            tagger = _trained(start, first + added, seed, epochs)
            f1 = 100 * score_entities(dev, tagger.tag(dev)).strict.f1
            results.setdefault(name, []).append((f1, _words(added)))
            print(f"seed {seed}, {name}: F1 {f1:.1f}, {_words(added)} words", flush=True)
    for name, runs in results.items():
        scores, words = zip(*runs, strict=True)
        spread = stdev(scores) if seeds > 1 else 0
        print(f"{name}: F1 {mean(scores):.1f} ± {spread:.1f}, {mean(words):.0f} words")


def by_doubt(tagged: Sequence[fc.Document], cost: Callable[[fc.Document], int]) -> Iterator[int]:
    """The texts with most doubt for their cost come first. A word counts only once, which keeps them varied."""
    doubts, seen = list(map(_doubt_by_word, tagged)), set()

    def worth(index: int) -> float:
        return sum(doubt for word, doubt in doubts[index].items() if word not in seen) / max(cost(tagged[index]), 1)

    queue = sorted((-worth(index), index) for index in range(len(tagged)))
    while queue:
        earlier, index = heapq.heappop(queue)
        # A text's worth only falls, so one whose worth is unchanged is still the best.
        if worth(index) == -earlier:
            yield index
            seen.update(doubts[index])
        else:
            heapq.heappush(queue, (-worth(index), index))


def _up_to(words: int, documents: Iterable[fc.Document]) -> list[fc.Document]:
    return list(next(constrained_batches(documents, words, get_len=lambda item: _words([item]), strict=False)))


def _doubt_by_word(document: fc.Document) -> dict[str, float]:
    doubts: dict[str, float] = {}
    for entity in document.entities:
        for word in map(fold, entity.text.split()):
            doubts[word] = max(doubts.get(word, 0), 1 - entity.score)
    return doubts


def _referrals(folder: Path) -> list[fc.Document]:
    """With the seven types and no details."""
    return [
        fc.Document(item.text, [fc.Entity(e.start, e.end, e.text, e.type) for e in item.entities if not e.fragments])
        for item in (document.fold_types(WAITING_LIST_PARENT_TYPES) for document in fc.read_documents(folder))
    ]


def _words(documents: Sequence[fc.Document]) -> int:
    return sum(len(plain_tokens(document.text)) for document in documents)


def _trained(start: fc.NestedTagger | None, documents: list[fc.Document], seed: int, epochs: int) -> fc.NestedTagger:
    corpus = fc.DocumentCorpus({"train": documents})
    flair.set_seed(seed)
    embeddings = [fc.HashedSubwordEmbeddings(32, 20_000), fc.WordShapeEmbeddings(8)]
    config = fc.TaggerConfig(hidden_size=48, layers=1, statuses=False, codes=False)
    tagger = fc.MultiSingleEntityTagger(embeddings, WAITING_LIST_TYPES, config)
    if start:
        tagger.load_state_dict(start.state_dict())
    settings = fc.TrainingSettings(max_epochs=epochs, batch_size=16, learning_rate=0.02, bfloat16=False, seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        fc.train(tagger, corpus, folder, settings)
    return tagger


if __name__ == "__main__":
    typer.run(main)
