"""Train a tagger's independent branches in several processes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import flair
import numpy as np
import torch
from flair.data import Sentence

from ..datasets import Coverage, coverage_of, labelled_spans, make_sentence, text_and_tokens
from ..models import NestedTagger
from ..records import Offsets
from ..runtime.processes import worker_pool
from ..tokenization import TokenSpan
from .fit import Job, Outcome, fit


class _PlainSentence(NamedTuple):
    """Flair's sentences cannot be pickled once they have spans."""

    text: str
    tokens: list[Offsets]
    spans: list[TokenSpan]
    coverage: Coverage
    frozen_vectors: dict[str, np.ndarray]


def fit_in_parallel(jobs: Sequence[Job], train: list[Sentence], dev: list[Sentence], workers: int) -> list[Outcome]:
    tagger = jobs[0].tagger
    assert isinstance(tagger, NestedTagger)
    plain_train, plain_dev = (_plain(sentences, tagger) for sentences in (train, dev))
    count = min(workers, len(jobs))
    with worker_pool(count, OMP_NUM_THREADS=str(max(torch.get_num_threads() // count, 1))) as pool:
        return list(pool.map(partial(_fit_plain, train=plain_train, dev=plain_dev, device=flair.device), jobs))


def _plain(sentences: list[Sentence], tagger: NestedTagger) -> list[_PlainSentence]:
    return [
        _PlainSentence(
            *text_and_tokens(sentence),
            labelled_spans(sentence, tagger.label_type),
            coverage_of(sentence),
            {key: vectors.float().cpu().numpy() for key, vectors in sentence._embeddings.items()},
        )
        for sentence in sentences
    ]


def _fit_plain(job: Job, train: list[_PlainSentence], dev: list[_PlainSentence], device: torch.device) -> Outcome:
    def rebuilt(plain: _PlainSentence) -> Sentence:
        sentence = make_sentence(plain.text, plain.tokens, plain.spans, job.tagger.label_type, plain.coverage)
        for key, vectors in plain.frozen_vectors.items():
            sentence.set_embedding(key, torch.from_numpy(vectors))
        return sentence

    flair.device = device
    return fit(job, list(map(rebuilt, train)), list(map(rebuilt, dev)), show_bar=False)
