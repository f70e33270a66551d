"""spaCy's tokenizer, refined by rules for hurried clinical typing."""

import re
import threading
from functools import cached_property, lru_cache
from importlib.util import find_spec
from itertools import accumulate, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regex

from ..records import Document, Offsets
from ..runtime.errors import InputError
from .words import UNSEEN

if TYPE_CHECKING:
    from spacy.language import Language

# Chinese and Japanese put no spaces between words, so each of their characters is a token.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_CHUNK = re.compile(rf"([{UNSPACED}]+)|[^\s{UNSPACED}]+")
_RUN = regex.compile(r"\p{L}+|\p{Nd}+|.")
# Most chunks are one word or number, with punctuation around it at most.
_ONE_RUN = regex.compile(r"\p{P}*(\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Nd}+)\p{P}*")
_MARKS = regex.compile(r"\p{M}*")
# A capital after small letters starts a word. Where small letters follow capitals, the last capital goes with them if
# it cannot end the first word ("PMCFA|Se", "FICADA|Incontinencia"), and stays otherwise ("CRÓNICA|amigdalitis").
_GLUED = regex.compile(
    r"""
    (?<=\p{Ll})(?=\p{Lu})
    | (?<=\p{Lu}{2})(?=(?&onset))
    | (?<=\p{Lu}{3})(?=\p{Ll})(?<!(?=(?&onset)).)
    (?(DEFINE)(?P<onset>
        [B-DF-HJ-NP-TV-Z][aeiouáéíóú] | [BCFGPT][lrh] | (?<=[AO])[AEIOU]\p{Ll}
    ))
    """,
    regex.VERBOSE,
)
# spaCy's affix search is quadratic in a chunk's length, so longer chunks are left to the rules.
_LONGEST_SPACY_CHUNK = 100


def load_spacy(name: str) -> Language:
    """Load a spaCy pipeline by package name or path, or a blank one by language code."""
    import spacy

    is_language = name.isalpha() and find_spec(f"spacy.lang.{name}") is not None
    if is_language:
        try:
            return spacy.blank(name)
        except ImportError as error:
            raise InputError(f"{name}: {' '.join(str(error).split())}") from error
    if name not in spacy.util.get_installed_models() and not (Path(name) / "config.cfg").is_file():
        raise InputError(
            f"{name}: not a spaCy language code, installed pipeline or pipeline folder; "
            f"a published pipeline installs with: python -m spacy download {name}"
        )
    return spacy.load(name)


class Tokenizer:
    """Cut text where spaCy does, between letters, digits and signs, and where glued words change case.

    `pipeline` is a spaCy language code (`es`, which needs no download), an installed pipeline (`es_core_news_lg`) or
    a pipeline's folder. Tokens never hold white space, and invisible characters do not change where they are cut.
    """

    def __init__(self, pipeline: str = "es") -> None:
        self.pipeline = pipeline
        self._stored_rules: bytes | None = None
        self._lock = threading.Lock()
        # spaCy and the rules both work between spaces, so a chunk is cut once however often it recurs.
        self._cut_known_chunk = lru_cache(maxsize=100_000)(self._cut_chunk)

    def __call__(self, text: str) -> list[Offsets]:
        tokens: list[Offsets] = []
        for match in _CHUNK.finditer(text):
            chunk, offset = match.group(), match.start()
            if match.lastindex:
                is_plain = chunk.isalpha()
                tokens += [(at, at + 1) for at in range(*match.span()) if is_plain or not UNSEEN.match(text[at])]
                continue
            cut = self._cut_known_chunk if len(chunk) <= _LONGEST_SPACY_CHUNK else self._cut_chunk
            for start, end in cut(chunk):
                tokens.append((offset + start, offset + end))
        return tokens

    def tokens_of(self, document: Document) -> list[Offsets]:
        """The document's own tokens if it has any, and ours otherwise."""
        return document.tokens or self(document.text)

    def to_params(self) -> dict[str, Any]:
        """The pipeline's name and its rules, so that a saved model does not need the pipeline."""
        from spacy.tokenizer import Tokenizer as RuleTokenizer

        tokenizer = self._spacy
        if isinstance(tokenizer, RuleTokenizer):
            return {"pipeline": Path(self.pipeline).name, "rules": tokenizer.to_bytes(exclude=["vocab"])}
        return {"pipeline": self.pipeline, "rules": None}

    @classmethod
    def from_params(cls, params: dict[str, Any]) -> Tokenizer:
        tokenizer = cls(params["pipeline"])
        tokenizer._stored_rules = params["rules"]
        return tokenizer

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer.from_params, ({"pipeline": self.pipeline, "rules": self._stored_rules},)

    def __repr__(self) -> str:
        return f"Tokenizer({self.pipeline!r})"

    @cached_property
    def _spacy(self) -> Any:
        if self._stored_rules is None:
            return load_spacy(self.pipeline).tokenizer
        from spacy.tokenizer import Tokenizer as RuleTokenizer
        from spacy.vocab import Vocab

        # A bare vocabulary works out no features of words, which take longer than the cutting does.
        return RuleTokenizer(Vocab()).from_bytes(self._stored_rules, exclude=["vocab"])

    @cached_property
    def _cut_runs(self) -> set[str] | None:
        """The only lone words that spaCy's rules may cut: those in its special cases. None if it has no rules."""
        if (cases := getattr(self._spacy, "rules", None)) is None:
            return None
        return {run for case in cases if len(cases[case]) > 1 for run in _RUN.findall(case) if len(run) > 1}

    def _cut_chunk(self, chunk: str) -> tuple[Offsets, ...]:
        if (plain := _ONE_RUN.fullmatch(chunk)) and self._cut_runs is not None and plain[1] not in self._cut_runs:
            start, end = plain.span(1)
            return tuple(pairwise((*range(start + 1), *range(end, len(chunk) + 1))))
        if not UNSEEN.search(chunk):
            return tuple(pairwise(self._boundaries(chunk)))
        seen = [index for index, character in enumerate(chunk) if not UNSEEN.match(character)]
        boundaries = self._boundaries("".join(chunk[index] for index in seen))
        return tuple((seen[start], _MARKS.match(chunk, seen[end - 1] + 1).end()) for start, end in pairwise(boundaries))

    def _spacy_may_cut(self, runs: list[str]) -> bool:
        """Its Spanish affixes all end where a run does, but those of other pipelines may end within one."""
        return self.pipeline != "es" or self._cut_runs is None or not self._cut_runs.isdisjoint(runs)

    def _boundaries(self, chunk: str) -> list[int]:
        runs = _RUN.findall(chunk)
        cuts = {0, *accumulate(map(len, runs)), *(match.start() for match in _GLUED.finditer(chunk))}
        if len(chunk) <= _LONGEST_SPACY_CHUNK and self._spacy_may_cut(runs):
            # Outside a memory zone, spaCy keeps every string that it has seen.
            with self._lock, self._spacy.vocab.memory_zone():
                cuts.update(token.idx for token in self._spacy(chunk))
        return sorted(cuts)
