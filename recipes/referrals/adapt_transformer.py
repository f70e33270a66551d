"""Go on pretraining a transformer on the clinical text, into OUTPUT/transformer. It wants a GPU."""

import json
import random
import sys
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import flair
import torch
import typer
from material import SEED, Material
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForMaskedLM, AutoTokenizer, get_linear_schedule_with_warmup

import flair_clinical as fc
from flair_clinical.embeddings.transformer import without_capitals
from flair_clinical.formats.output import replacing
from flair_clinical.layers import batches_by_length
from flair_clinical.runtime.devices import mixed_precision

TRANSFORMER = "FacebookAI/xlm-roberta-large"
# The referrals are a sixth of the text, and what matters most.
REFERRAL_COPIES = 3
MASKED_SHARE = 0.2
LONGEST_LINE = 128
PIECES_IN_A_BATCH = 12_000


def main(data: Path, output: Path, transformer: str = TRANSFORMER, epochs: int = 4) -> None:
    print(adapted(Material(data, output), transformer, epochs))


def adapted(material: Material, name: str = TRANSFORMER, epochs: int = 4) -> str:
    folder = material.output / "transformer"
    if not folder.exists():
        lines = lines_of_words(material)
        model, tokenizer = AutoModelForMaskedLM.from_pretrained(name), AutoTokenizer.from_pretrained(name)
        tokenizer = cut_vocabulary(model, tokenizer, lines)
        pretrain(model, tokenizer, lines, epochs)
        with replacing(folder) as draft:
            model.save_pretrained(draft)
            tokenizer.save_pretrained(draft)
    return str(folder)


def lines_of_words(material: Material) -> list[list[str]]:
    """As a tagger will hand them to the transformer."""
    referrals = [document.text for document in material.raw + material.extra]
    texts = [*REFERRAL_COPIES * referrals, *material.prose(), *material.icd_titles(), *material.short_diagnoses()]
    tokenizer = fc.Tokenizer()
    return [without_capitals([text[start:end] for start, end in tokenizer(text)]) for text in texts if text.strip()]


def cut_vocabulary(model: Any, tokenizer: Any, lines: Sequence[Sequence[str]]) -> Any:
    """Drop the pieces that our text does not use, which in XLM-R are two fifths of all weights."""
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    if layout["model"]["type"] != "Unigram":
        return tokenizer
    pieces = layout["model"]["vocab"]
    used = chain.from_iterable(tokenizer(sorted(set(chain.from_iterable(lines))))["input_ids"])
    letters = (number for number, (piece, _) in enumerate(pieces) if len(piece) == 1 and piece < "\u0250")
    kept = sorted({*used, *letters, *tokenizer.all_special_ids})
    layout["model"]["vocab"] = [pieces[number] for number in kept]
    for token in layout["added_tokens"]:
        token["id"] = kept.index(token["id"])
    for weight in (model.get_input_embeddings().weight, model.get_output_embeddings().bias):
        weight.data[: len(kept)] = weight.data[kept]
    model.resize_token_embeddings(len(kept))
    backend = Tokenizer.from_str(json.dumps(layout))
    return type(tokenizer)(tokenizer_object=backend, model_max_length=tokenizer.model_max_length)


def pretrain(model: Any, tokenizer: Any, lines: list[list[str]], epochs: int) -> None:
    flair.set_seed(SEED)
    encoded = tokenizer(
        lines, is_split_into_words=True, truncation=True, max_length=LONGEST_LINE, return_overflowing_tokens=True
    )
    rows = list(map(torch.tensor, encoded["input_ids"]))
    random.shuffle(rows)
    batches = [
        pad_sequence([rows[index] for index in batch], True, tokenizer.pad_token_id).to(flair.device)
        for batch in batches_by_length(list(map(len, rows)), tokens=PIECES_IN_A_BATCH)
    ]
    special = torch.tensor(tokenizer.all_special_ids, device=flair.device)
    model.to(flair.device).train()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, betas=(0.9, 0.98), fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, epochs * len(batches) // 16, epochs * len(batches))
    for epoch in range(1, epochs + 1):
        losses = []
        for pieces in random.sample(batches, len(batches)):
            draws = torch.rand_like(pieces, dtype=torch.float).masked_fill(torch.isin(pieces, special), 1)
            # A tenth of the pieces to guess stay in sight, since a tagger's input has no masks.
            masked = pieces.masked_fill(draws < 0.9 * MASKED_SHARE, tokenizer.mask_token_id)
            with mixed_precision(bfloat16=True):
                labels = pieces.masked_fill(draws >= MASKED_SHARE, -100)
                loss = model(masked, attention_mask=pieces != tokenizer.pad_token_id, labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(loss.detach())
        print(f"pretraining: epoch {epoch}/{epochs}, loss {torch.stack(losses).nanmean():.3f}", file=sys.stderr)


if __name__ == "__main__":
    typer.run(main)
