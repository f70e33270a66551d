"""Print how often the gold diseases of brat/dev get an ICD-10 code, and how often that code is right.

The verdicts in linking_labels.csv are model-labelled. A link is right if the code's title names the mention's disease
and claims nothing that ICD-10 does not assume for it. `--show-sample` prints the links, to be judged again.
"""

import hashlib
import random
from collections import Counter
from pathlib import Path

import typer

import flair_clinical as fc
from flair_clinical.coding.term_files import load_terms
from flair_clinical.formats.tables import read_pairs

LABELS = Path(__file__).with_name("linking_labels.csv")
KINDS = ("exact", "close")


def main(data: Path, sample_size: int = 150, seed: int = 0, show_sample: bool = False) -> None:
    terms = load_terms(data / "cie-10.csv")
    documents = fc.read_documents(data / "waiting-list/brat/dev")
    mentions = [d.text[e.start : e.end] for d in documents for e in d.entities if e.type == "Disease"]
    # Distinct before linking, since a terminology merges the very terms that it links.
    distinct = list({terms(mention, link=False).key: mention for mention in sorted(mentions)}.values())

    def kind(mention: str) -> str:
        return "none" if terms(mention).code is None else "exact" if terms.links_exactly(mention) else "close"

    linked = [mention for mention in distinct if kind(mention) != "none"]
    sample = random.Random(seed).sample(linked, min(sample_size, len(linked)))
    # Close links are too few for a sample to say much about them, so all are judged.
    close = [mention for mention in linked if kind(mention) == "close"]
    if show_sample:
        for mention in dict.fromkeys(sample + close):
            term = terms(mention)
            print(digest(mention, term.code), kind(mention), " ".join(mention.split()), term.code, term.name, sep="\t")
        return

    for subject, texts in (("mentions", mentions), ("distinct terms", distinct)):
        counts = Counter(map(kind, texts))
        shares = ", ".join(f"{name} {share(counts[name], len(texts))}" for name in KINDS)
        print(f"{subject}: linked {share(len(texts) - counts['none'], len(texts))}; {shares}")
    verdicts = dict(read_pairs(LABELS, [["link"]], [["verdict"]]))
    for subject, texts in (("a random sample of distinct links", sample), ("all distinct close links", close)):
        counts = Counter(verdicts.get(digest(mention, terms(mention).code), "") for mention in texts)
        right = share(counts["right"], len(texts) - counts[""])
        print(f"{subject}, model-labelled: right {right}; not judged {counts['']}")


def digest(mention: str, code: str | None) -> str:
    """Names a link without holding the corpus's text."""
    return hashlib.sha256(f"{mention}\t{code}".encode()).hexdigest()[:10]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


if __name__ == "__main__":
    typer.run(main)
