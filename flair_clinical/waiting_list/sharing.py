"""What a report without examples may name. A model can take a patient's name or number for part of a disease."""

import gzip
from functools import lru_cache
from importlib.resources import files

from ..coding.spelling import shipped_abbreviations
from ..coding.words import stems

FEWEST_SHARED_ROWS = 3


def is_shipped_wording(name: str) -> bool:
    """Whether we ship each word of a term. Of numbers, that holds for a grade or a type, and for one only."""
    words = stems(name)
    numbers = [word for word in words if word[0].isdigit()]
    return len("".join(numbers)) <= 1 and _shipped_words().issuperset(set(words) - set(numbers))


@lru_cache(maxsize=1)
def _shipped_words() -> frozenset[str]:
    package = files("flair_clinical")
    catalogue = gzip.decompress((package / "pretrained/icd-10/catalogue.csv.gz").read_bytes()).decode()
    common = (package / "waiting_list/common_words.txt").read_text("utf-8")
    words = {*catalogue.replace(",", " ").split(), *common.split(), *shipped_abbreviations().values()}
    return frozenset(stems(" / ".join(words)))
