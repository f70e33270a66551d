"""Train a tagger's independent branches in several processes."""

from collections.abc import Sequence
from typing import NamedTuple

import flair
import numpy as np
import torch
from flair.data import Sentence
from joblib import Parallel, delayed

from ..datasets import Coverage, coverage_of, labelled_spans, make_sentence, text_and_tokens
from ..models import NestedTagger
from ..records import Offsets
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
    # Without `max_nbytes=None`, joblib passes large arrays through temporary files.
    pool = Parallel(min(workers, len(jobs)), max_nbytes=None, batch_size=1, pre_dispatch="n_jobs")
    return pool(delayed(_fit_plain)(job, plain_train, plain_dev, flair.device) for job in jobs)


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
