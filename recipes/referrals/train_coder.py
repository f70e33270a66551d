"""Train the shipped ICD-10 coder, and write it to OUTPUT. It takes a few minutes on one core."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched, count
from pathlib import Path
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
import torch
import typer
from frames import screening
from labelled import (
    LABELS,
    Referral,
    codiesp_diagnoses,
    corpus_documents,
    held_out_sentences,
    labelled_referrals,
    rows_of,
    training_referrals,
    written_wordings,
)
from torch.nn.functional import cross_entropy, linear

import flair_clinical as fc
from flair_clinical.coding.catalogue import category_of, dotted, title_hash, titles, without_block
from flair_clinical.coding.features import Bag, Bags, Surroundings, start_hashes, wording_bag
from flair_clinical.coding.network import CodeNetwork, members_by_category
from flair_clinical.coding.spelling import Speller
from flair_clinical.coding.words import stems
from flair_clinical.datasets import WAITING_LIST_PARENT_TYPES
from flair_clinical.formats.tables import names, read_pairs
from flair_clinical.records.statuses import FINDING
from flair_clinical.tokenization import covering_tokens, letters
from flair_clinical.training.augmentation import mistyped

NO_CONTEXT = Bag(np.zeros(0, np.int64), np.zeros(0, np.float32))
# Both stand in the catalogue, and one disease should not be counted under two.
REPLACED_CATEGORIES = {"I84": "K64", "D49": "D48"}
# What referrals add to a diagnosis, and what seldom changes its category.
QUALIFIERS = (
    "derecho, izquierdo, der, izq, bilateral, leve, moderado, severo, grado 2, en estudio, en tratamiento, en control, "
    "operado, tratado, conocido, avanzado, incipiente, sintomático, descompensado, importante, actual, de larga data"
)
LEADS = "obs, sospecha de, probable, posible, dg, cuadro de, antecedente de, portador de, paciente con, control de"
BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
DENTAL = ("K00", "K01", "K02", "K03", "K04", "K05", "K08", "S02.5", "S03.2")
DENTAL_WORD = re.compile(r" (?:dental|dentari[ao])\b")
SPELLER = Speller({})


class Example(NamedTuple):
    """A `code` of three characters says only the category. `trust` weighs the fourth character."""

    text: str
    code: str
    context: Bag = NO_CONTEXT
    trust: float = 1.0


def main(data: Path, output: Path, epochs: int = 16, size: int = 160, seed: int = 1) -> None:
    torch.manual_seed(seed)
    draw = random.Random(seed)
    parents = {category_of(code) for code in titles() if len(code) > 3}
    leaves = (code for code in titles() if len(code) <= 5 and code not in parents)
    codes = ["", *(code for code in leaves if category_of(code) not in REPLACED_CATEGORIES)]
    network = new_network(codes, title_table(data), size)
    examples = [known for example in all_examples(data, draw) if (known := in_catalogue(example))]
    dev = list(mentions_in_context(labelled_referrals(data, "dev")))
    contexts = [example.context for example in examples if len(example.context.hashes)]
    fit(network, examples, contexts, dev, epochs, draw)
    calibrate(network, dev)
    network.save(output)


def new_network(codes: list[str], title_codes: dict[int, str], size: int) -> CodeNetwork:
    categories = len(members_by_category(codes))
    weights = {
        "wordings": 0.05 * torch.randn(80_000, size),
        "contexts": torch.zeros(8191, size),
        "categories": 0.02 * torch.randn(categories, size),
        "category_bias": torch.zeros(categories),
        "codes": 0.02 * torch.randn(len(codes), size),
        "code_bias": torch.zeros(len(codes)),
        "temperature": torch.ones(1),
    }
    return CodeNetwork(codes, title_codes, weights)


def other_titles(data: Path) -> list[tuple[str, str]]:
    pairs = ((dotted(code), title) for code, title in read_pairs(data / "cie-10.csv", names.CODE, names.TITLE))
    return [(code, title) for code, title in pairs if code in titles() and code[:3] not in REPLACED_CATEGORIES]


def title_table(data: Path) -> dict[int, str]:
    """Of several codes with one title, the shortest has it."""
    table: dict[int, str] = {}
    official = sorted(titles().items(), key=lambda pair: len(pair[0]))
    for code, title in [*official, *other_titles(data)]:
        if code not in REPLACED_CATEGORIES:
            table.setdefault(title_hash(title), code)
    return table


def all_examples(data: Path, draw: random.Random) -> Iterator[Example]:
    for code, title in dict.fromkeys([*titles().items(), *other_titles(data)]):
        # Two thirds of the catalogue are fifth characters, which mostly repeat a title with another site.
        if len(code) <= 5 or draw.random() < 0.25:
            yield from (Example(text, code[:5]) for text in dict.fromkeys([title, BRACKETS.sub("", title)]))
    for code, wording in written_wordings():
        yield Example(wording, code)
        if code.startswith(DENTAL):
            yield from (Example(on_a_tooth(wording, draw), code) for _ in range(2))
        elif code < "P" and draw.random() < 0.04:
            yield Example(*screening(wording, code, draw))
    held_out = held_out_sentences(data)
    yield from 2 * [Example(*row) for row in rows_of(LABELS / "terms.csv") if letters(row[0]) not in held_out]
    yield from 2 * list(mentions_in_context(training_referrals(data)))
    yield from uncodable(labelled_referrals(data, "train"), corpus_documents(data, "train"), draw)
    yield from 2 * list(codiesp_examples(data))


def on_a_tooth(wording: str, draw: random.Random) -> str:
    """A dentist names the tooth, and so need not say "dental"."""
    number = draw.choice([".", "", ","]).join(str(draw.randint(1, most)) for most in (4, 8))
    return f"{DENTAL_WORD.sub('', wording)} {draw.choice(['pieza', 'pza', 'diente', 'en pieza', 'pd'])} {number}"


def codiesp_examples(data: Path) -> Iterator[Example]:
    """ICD-10-CM often has another fourth character, and files a few bare names, such as "artritis", elsewhere."""
    official = defaultdict(set)
    for code, title in titles().items():
        official[SPELLER.words(stems(BRACKETS.sub("", title)))].add(REPLACED_CATEGORIES.get(code[:3], code[:3]))
    for text, code in codiesp_diagnoses(data, "train"):
        if category_of(code) in official.get(SPELLER.words(stems(text)), [category_of(code)]):
            yield Example(text, code, trust=0.2)


def in_catalogue(example: Example) -> Example | None:
    code = REPLACED_CATEGORIES.get(category_of(example.code), example.code)
    # A typed code is looked up, and would only teach the network to guess from digits.
    if (code and category_of(code) not in titles()) or dotted(example.text):
        return None
    return example._replace(code=code if code in titles() else category_of(code))


def mentions_in_context(referrals: list[Referral]) -> Iterator[Example]:
    tokenizer = fc.Tokenizer()
    for text, labels in referrals:
        tokens = tokenizer(text)
        words = [text[start:end] for start, end in tokens]
        for label in labels:
            if label.code and (span := covering_tokens(tokens, label.start, label.end)):
                places = np.array([[0, span.start, span.stop, len(tokens)]])
                hashes, _, weights = Surroundings(start_hashes(words), np.arange(len(words)), places).bags()
                yield Example(text[label.start : label.end], label.code, Bag(hashes.numpy(), weights.numpy()))


def uncodable(referrals: list[Referral], annotated: list[fc.Document], draw: random.Random) -> Iterator[Example]:
    """Drugs, procedures, and a few words of a referral from where it names no problem."""
    named = {text[label.start : label.end] for text, labels in referrals for label in labels if label.kind[0] in "MP"}
    yield from (Example(text, "") for text in sorted(named))
    for (text, labels), document in zip(referrals, annotated, strict=True):
        problems = [*labels, *(e for e in document.fold_types(WAITING_LIST_PARENT_TYPES).entities if e.type == FINDING)]
        pieces = list(re.finditer(r"\S+(?: \S+){0,2}", text))
        free = [m[0] for m in pieces if all(m.end() <= other.start or other.end <= m.start() for other in problems)]
        yield from (Example(piece, "") for piece in draw.sample(free, min(len(free), 1)))


def not_clinical(draw: random.Random) -> Iterator[Example]:
    """What else is typed into a column of diagnoses: notes of the office, people's names, numbers, and nonsense."""
    yield from 3 * [Example(text, "") for text in (LABELS / "uncodable.txt").read_text("utf-8").strip().split("; ")]
    given_names, surnames = map(str.split, (LABELS / "names.txt").read_text("utf-8").splitlines())
    for _ in range(500):
        yield Example(" ".join([draw.choice(given_names), *draw.sample(surnames, draw.randint(1, 2))]), "")
    yield from (Example(number(draw), "") for _ in range(1000))
    yield from (Example(" ".join(nonsense(draw) for _ in range(draw.randint(1, 3))), "") for _ in range(4000))


def number(draw: random.Random) -> str:
    form = draw.choice(["##.###.###-#", "########-#", "+56 9 #### ####", "##/##/20##", "#", "##", "#####", "#.#"])
    return re.sub("#", lambda _: draw.choice(digits), form)


def nonsense(draw: random.Random) -> str:
    keys = draw.choice([ascii_lowercase, ascii_lowercase, "asdfghjkl", "qwertyuiop", "x"])
    return "".join(draw.choices(keys, k=draw.randint(4, 9)))


def with_noise(example: Example, draw: random.Random) -> str:
    """A cancer's stage, a number or an unknown word beside a diagnosis does not take its code away."""
    if example.code.startswith("C") and draw.random() < 0.3:
        parts = [f"{letter}{draw.choice(values)}" for letter, values in (("T", "1234x"), ("N", "0123x"), ("M", "01x"))]
        return f"{example.text} {draw.choice(['', '', 'p', 'c'])}{draw.choice(['', '', ' ']).join(parts)}"
    return f"{example.text} {draw.choice([number, nonsense])(draw)}" if draw.random() < 0.06 else example.text


def varied_bag(text: str, draw: random.Random) -> Bag:
    text = without_block(text)
    if draw.random() < 0.3:
        text = re.sub(r"[^\W\d]{5,}", lambda word: mistyped(word[0], draw) if draw.random() < 0.5 else word[0], text)
    if draw.random() < 0.15:
        text += " " + draw.choice(QUALIFIERS.split(", "))
    if draw.random() < 0.04:
        text = draw.choice(LEADS.split(", ")) + " " + text
    words = SPELLER.words(stems(text))
    if len(words) > 3 and draw.random() < 0.3:
        dropped = draw.randrange(len(words))
        words = words[:dropped] + words[dropped + 1 :]
    return wording_bag(words)


def fit(
    network: CodeNetwork,
    examples: list[Example],
    contexts: list[Bag],
    dev: list[Example],
    epochs: int,
    draw: random.Random,
) -> None:
    code_numbers = dict(zip(network.codes, count(), strict=False))
    category_numbers = dict(zip(dict.fromkeys(map(category_of, network.codes)), count(), strict=False))
    weights = {name: weight.requires_grad_() for name, weight in network.weights.items() if name != "temperature"}
    # The context may only tip the balance, so it learns slowly and forgets fast.
    groups = [{"params": [weights.pop("contexts")], "weight_decay": 1.0}, {"params": list(weights.values())}]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    steps = epochs * -(-len([*examples, *not_clinical(draw)]) // 512)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [0.001, 0.01], steps, pct_start=0.05, anneal_strategy="linear"
    )
    for epoch in range(1, epochs + 1):
        # Drawn anew, or they would be learned by heart, and other nonsense would still get a code.
        shuffled = [*examples, *not_clinical(draw)]
        draw.shuffle(shuffled)
        for batch in batched(shuffled, 512, strict=False):
            wordings = Bags.of([varied_bag(with_noise(example, draw), draw) for example in batch])
            wordings = wordings._replace(weights=torch.dropout(wordings.weights, 0.2, train=True))
            queries = network(wordings, Bags.of([varied_context(example, contexts, draw) for example in batch]))
            categories = torch.tensor([category_numbers[category_of(example.code)] for example in batch])
            # What says only the category is the unspecified subcategory, more often than not.
            wanted = [(e.code, e.trust) if e.code in code_numbers else (f"{e.code}.9", 0.3 * e.trust) for e in batch]
            codes = torch.tensor([code_numbers.get(code, -100) for code, _ in wanted])
            trust = torch.tensor([trust * (code in code_numbers) for code, trust in wanted])
            with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
                scores = linear(queries, network.weights["codes"], network.weights["code_bias"])
                category_scores = network.category_scores(queries)
            members = network.members[categories]
            log_probabilities = scores.log_softmax(1, dtype=torch.float32).gather(
                1, torch.cat([codes[:, None], members], 1).clamp(min=0)
            )
            of_category = log_probabilities[:, 1:].masked_fill(members < 0, -torch.inf).logsumexp(1)
            loss = (
                cross_entropy(category_scores.float(), categories)
                - (trust * log_probabilities[:, 0] + (1.5 - trust) * of_category).mean()
            )
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch}: {dev_accuracy(network, dev)}", flush=True)


def varied_context(example: Example, contexts: list[Bag], draw: random.Random) -> Bag:
    """A wording without a context gets a stranger's now and then, or every context would stand for the common codes."""
    if len(example.context.hashes):
        return example.context if draw.random() < 0.6 else NO_CONTEXT
    return draw.choice(contexts) if draw.random() < 0.3 else NO_CONTEXT


@torch.no_grad()
def likely_codes(network: CodeNetwork, examples: list[Example]) -> tuple[np.ndarray, torch.Tensor]:
    wordings = Bags.of([wording_bag(SPELLER.words(stems(without_block(example.text)))) for example in examples])
    codes, probabilities = network.likely_codes(network(wordings, Bags.of([example.context for example in examples])))
    return np.array(network.codes)[codes.flatten(1)], probabilities.flatten(1)


def dev_accuracy(network: CodeNetwork, dev: list[Example]) -> str:
    codes, probabilities = likely_codes(network, dev)
    pairs = list(zip(codes[range(len(dev)), probabilities.argmax(1)], (example.code for example in dev), strict=True))
    category = np.mean([found[:3] == wanted[:3] for found, wanted in pairs])
    return f"category {category:.1%}, code {np.mean([found.startswith(wanted) for found, wanted in pairs]):.1%}"


def calibrate(network: CodeNetwork, dev: list[Example]) -> None:
    def loss(temperature: float) -> float:
        network.weights["temperature"].fill_(temperature)
        codes, probabilities = likely_codes(network, dev)
        is_right = codes.astype("U3") == np.array([[category_of(example.code)] for example in dev])
        return -(probabilities * torch.from_numpy(is_right)).sum(1).add(1e-3).log().mean().item()

    network.weights["temperature"].fill_(min(np.arange(0.8, 3, 0.1), key=loss))


if __name__ == "__main__":
    typer.run(main)
