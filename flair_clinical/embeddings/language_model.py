"""Train a Flair character language model on one's own text.

Flair's `LanguageModelTrainer` wants the text copied into a folder of splits, and crashes with any optimizer but SGD.
"""

import random
from collections import Counter
from collections.abc import Iterable

import flair
import torch
from flair.data import Dictionary
from flair.models import LanguageModel
from tqdm.auto import tqdm

from ..runtime.devices import mixed_precision
from ..runtime.errors import InputError, log
from ..tokenization import Tokenizer

_BATCH_SIZE = 64
_STEP_CHARACTERS = 64
_MIN_CHARACTER_COUNT = 5
_LEARNING_RATE = 6e-3


def train_language_model(
    texts: Iterable[str],
    forward: bool = True,
    hidden_size: int = 1024,
    epochs: int = 5,
    tokenizer: Tokenizer | None = None,
    seed: int = 1,
) -> LanguageModel:
    """Train a one-layer LSTM for `FlairEmbeddings`, on tokens joined by spaces, which is what that class feeds it."""
    tokenizer = tokenizer or Tokenizer()
    lines = [" ".join(text[start:end] for start, end in tokenizer(text)) for text in texts]
    lines = [line if forward else line[::-1] for line in lines if line]
    characters = Dictionary()
    for character, count in sorted(Counter("\n".join(["", *lines, ""])).items()):
        if (count >= _MIN_CHARACTER_COUNT and character.isprintable()) or character == "\n":
            characters.add_item(character)
    length = sum(len(line) + 1 for line in lines) // _BATCH_SIZE
    if length <= _STEP_CHARACTERS:
        raise InputError(
            f"a language model needs over {_BATCH_SIZE * (_STEP_CHARACTERS + 1):,} characters; give more text"
        )
    flair.set_seed(seed)
    model = LanguageModel(characters, forward, hidden_size, nlayers=1, embedding_size=64, dropout=0.0).train()
    starts = range(0, length - 1, _STEP_CHARACTERS)
    optimizer = torch.optim.AdamW(model.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * len(starts))
    numbers = {character: number for number, character in enumerate(characters.get_items())}
    for epoch in range(1, epochs + 1):
        random.shuffle(lines)
        stream = torch.tensor([numbers.get(character, 0) for line in lines for character in f"{line}\n"])
        columns = stream[: length * _BATCH_SIZE].view(_BATCH_SIZE, length).T.contiguous().to(flair.device)
        state, total = model.init_hidden(_BATCH_SIZE), 0.0
        for start in tqdm(starts, f"epoch {epoch}/{epochs}", leave=False, disable=None):
            step = columns[start : start + _STEP_CHARACTERS + 1]
            with mixed_precision(bfloat16=True):
                logits, _, state = model(step[:-1], tuple(part.detach() for part in state))
            loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1).float(), step[1:].flatten())
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        log.info("epoch %d/%d: %.3f nats a character in training", epoch, epochs, total / len(starts))
    return model.eval()
