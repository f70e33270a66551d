"""Cut a tagger's BiLSTM down to its strongest units, and teach those to answer as the whole did. No label is needed."""

import random
import sys
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import batched

import torch
from flair.data import Sentence
from torch import Tensor
from tqdm.auto import tqdm
from transformers import get_linear_schedule_with_warmup

import flair_clinical as fc
from flair_clinical.embeddings import TokenBatch, Vocabulary, WordSequence
from flair_clinical.layers import batches_by_length
from flair_clinical.models.nested.inference import Network, decoded
from flair_clinical.tokenization import cut_windows

# Softened answers also tell which of the wrong ones are nearly right.
TEMPERATURE = 2.0
LEARNING_RATE = 6e-3
TOKENS_IN_A_BATCH = 2048
WINDOWS_AT_ONCE = 8192


def narrowed(wide: fc.MultiSingleEntityTagger, size: int) -> fc.MultiSingleEntityTagger:
    """A copy that keeps, in each layer and direction, the `size` units that the next layer weighs most."""
    (branch,) = wide.branches
    weights, width = branch.state_dict(), wide.config.hidden_size
    readers = ["output.weight"]
    for layer in reversed(range(wide.config.layers)):
        units = torch.cat([weights[name] for name in readers]).norm(dim=0).view(2, width).topk(size).indices
        columns = torch.cat([units[0], units[1] + width])
        for name in readers:
            weights[name] = weights[name][:, columns]
        if layer == wide.config.layers - 1:
            _keep_for_details(weights, columns, 2 * width)
        lstms = [f"encoder.{direction}.{layer}" for direction in ("forwards", "backwards")]
        for lstm, kept in zip(lstms, units, strict=True):
            for name in [name for name in weights if name.startswith(lstm)]:
                weights[name] = weights[name].unflatten(0, (4, width))[:, kept].flatten(0, 1)
            weights[f"{lstm}.weight_hh_l0"] = weights[f"{lstm}.weight_hh_l0"][:, kept]
        readers = [f"{lstm}.weight_ih_l0" for lstm in lstms]
    embeddings = [*wide.frozen_embeddings.parts, *copy(branch.embeddings).parts]
    narrow = fc.MultiSingleEntityTagger(
        embeddings, wide.entity_types, replace(wide.config, hidden_size=size), wide.text_tokenizer
    )
    narrow.branches[0].load_state_dict(weights)
    narrow.model_card = wide.card_without_scores()
    return narrow


def _keep_for_details(weights: dict[str, Tensor], columns: Tensor, states: int) -> None:
    """A span's layer reads three states, and a pair's reads one after its other inputs."""
    if (name := "details.spans.states.weight") in weights:
        weights[name] = weights[name].unflatten(1, (3, states))[..., columns].flatten(1)
    if (name := "details.pairs.features.weight") in weights:
        others, of_states = weights[name].tensor_split([-states], dim=1)
        weights[name] = torch.cat([others, of_states[:, columns]], dim=1)


def imitate(
    narrow: fc.MultiSingleEntityTagger, wide: fc.MultiSingleEntityTagger, texts: Sequence[str], seed: int = 1
) -> None:
    """Train `narrow` in one pass over the texts.

    The embeddings and transitions stay the wide tagger's, so that both read an unseen word alike.
    """
    draw, branch = random.Random(seed), narrow.branches[0]
    windows = [words for text in texts for words in _windows(text, wide, draw)]
    draw.shuffle(windows)
    chunks = list(batched(windows, WINDOWS_AT_ONCE, strict=False))
    batches = [list(batches_by_length(list(map(len, chunk)), tokens=TOKENS_IN_A_BATCH)) for chunk in chunks]
    steps = sum(map(len, batches))
    weights = [weight for name, weight in branch.named_parameters() if not name.startswith(("embeddings.", "crf."))]
    optimizer = torch.optim.Adam(weights, LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 50, steps)
    # cuDNN takes gradients only in training mode. Dropout stays off, since no text is read twice.
    for lstm in (*branch.encoder.forwards, *branch.encoder.backwards):
        lstm.train()
    for chunk, own in zip(tqdm(chunks, disable=None), batches, strict=True):
        vocabulary = Vocabulary(chunk)
        for indices in draw.sample(own, len(own)):
            sequences = [WordSequence(chunk[index], partial(Sentence, chunk[index])) for index in indices]
            _loss(narrow, wide, TokenBatch(sequences, vocabulary)).backward()
            torch.nn.utils.clip_grad_norm_(weights, 5.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    narrow.eval()


def _windows(text: str, tagger: fc.NestedTagger, draw: random.Random) -> Iterator[list[str]]:
    if draw.random() < tagger.config.recase:
        text = draw.choice([text.upper(), text.lower()])
    tokens = tagger.text_tokenizer(text)
    for window in cut_windows(text, tokens):
        yield [sys.intern(text[start:end]) for start, end in tokens[window.start : window.stop]]


def _loss(narrow: fc.NestedTagger, wide: fc.NestedTagger, batch: TokenBatch) -> Tensor:
    """The value means nothing, but the gradient is that of the cross-entropy with the wide tagger's answers."""
    student = narrow.branches[0]
    with torch.no_grad():
        encoded = Network(wide.frozen_embeddings, wide.branches, wide.config, "none").encode(batch)
        ((teacher, wide_states),) = encoded
        wanted = teacher.crf.marginals(teacher.emissions(wide_states) / TEMPERATURE, batch.lengths)
        entities = decoded(encoded, batch.lengths, wide.config.threshold)
        answers = list(teacher.details.logits(wide_states, entities)) if teacher.details and entities else []
        inputs = teacher.inputs(batch, wide.frozen_embeddings(batch))
    states = student.encoder(inputs, batch.lengths)
    emissions = student.emissions(states) / TEMPERATURE
    loss = ((student.crf.marginals(emissions, batch.lengths) - wanted) * emissions).sum()
    for own, theirs in zip(student.details.logits(states, entities) if answers else (), answers, strict=True):
        # An answer that a type cannot have is at minus infinity.
        logs = (own / TEMPERATURE).log_softmax(-1).nan_to_num(neginf=0)
        loss = loss - ((theirs / TEMPERATURE).softmax(-1) * logs).sum()
    return loss / TOKENS_IN_A_BATCH
