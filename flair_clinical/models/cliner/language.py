"""What a tagger knows of its language, so that it can refuse a dialog in another."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple, Self
from zlib import crc32

from ...records.conversation import Conversation
from ...tokenization import fold
from ...tokenization.tokenizer import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")
# Drug names, tests and units are written in this script in every language.
_LATIN = "LATIN"
_LONGEST_ACRONYM = 4
_WORDS_READ = 200
# A script is the model's if it has this share of the training words.
_SCRIPT_SHARE = 0.1
# As for word vectors, a word must be in five dialogs, which leaves out patients' names.
_MIN_DIALOGS = 5
_MOST_WORDS_KEPT = 1000
# With fewer common words than this, a model knows too little of its language to tell it from another in its script.
_WORDS_TO_KNOW_A_LANGUAGE = 150
_WORDS_TO_JUDGE_BY = 15
_LEAST_KNOWN_SHARE = 0.2


class _Word(NamedTuple):
    """`key` is a hash so short that many words share it. A word `tells` its language unless it may be an acronym."""

    script: str
    key: int
    tells: bool


class KnownLanguage:
    """The scripts that a model was trained on, and the keys of each one's commonest words. With none, all passes."""

    def __init__(self, stored: Mapping[str, Iterable[int]] | None = None) -> None:
        self._stored = {script: frozenset(keys) for script, keys in (stored or {}).items()}
        self._dialogs_seen: set[int] = set()
        self._dialogs_by_word: Counter[tuple[str, int]] = Counter()
        self._words_by_script: Counter[str] = Counter()
        self._known: dict[str, frozenset[int]] | None = None

    @classmethod
    def of_items(cls, items: Iterable[str]) -> Self:
        """For a file that does not say. Items may have English names in any corpus, so Latin ones prove nothing."""
        scripts = Counter(word.script for item in items for word in _words(item))
        is_telling = scripts[_LATIN] < _SCRIPT_SHARE * scripts.total()
        return cls(dict.fromkeys(_main_scripts(scripts), ()) if is_telling else None)

    def learn(self, conversation: Conversation) -> None:
        """Count a training dialog's words, once however many epochs there are."""
        text = "\n".join(turn.text for turn in conversation.turns)
        if hash(text) not in self._dialogs_seen:
            self._dialogs_seen.add(hash(text))
            words = list(_words(text))
            self._words_by_script.update(word.script for word in words)
            self._dialogs_by_word.update({(word.script, word.key) for word in words})
            self._known = None

    def to_params(self) -> dict[str, list[int]]:
        return {script: sorted(keys) for script, keys in sorted(self._keys_by_script().items())}

    def objection(self, conversation: Conversation) -> str | None:
        """Why a dialog is not in this language, if that is clear."""
        known, texts = self._keys_by_script(), [turn.text for turn in conversation.turns]
        unread = chain.from_iterable(map(_words, texts))
        words = list(islice(unread, _WORDS_TO_JUDGE_BY))
        # Most dialogs show at once that they are in the language.
        if not known or 2 * sum(word.key in known.get(word.script, ()) for word in words) > _WORDS_TO_JUDGE_BY:
            return None
        words += islice(unread, _WORDS_READ)
        if not any(_is_enough([word.script in known for word in _words(text)]) for text in texts):
            # A lone word may be a drug's name, unless another turn answers it.
            is_exchange = sum(bool(_WORD.search(text)) for text in texts) > 1
            if sum(word.tells for word in words) < (1 if is_exchange else 2):
                return None
            ((script, _),) = Counter(word.script for word in words if word.script not in known).most_common(1)
            return (
                f"it is in {_name(script)} script, and the model reads only {' and '.join(map(_name, sorted(known)))}"
            )
        is_known = [
            word.script in known
            and (word.key in known[word.script] or len(known[word.script]) < _WORDS_TO_KNOW_A_LANGUAGE)
            for word in words
            if word.script in known or word.script != _LATIN
        ]
        if len(is_known) >= _WORDS_TO_JUDGE_BY and not _is_enough(is_known):
            return f"the model knows only {sum(is_known) / len(is_known):.0%} of its words"
        return None

    def _keys_by_script(self) -> dict[str, frozenset[int]]:
        if self._known is None:
            keys: dict[str, set[int]] = defaultdict(set, {script: set(keys) for script, keys in self._stored.items()})
            for script in _main_scripts(self._words_by_script):
                counts = sorted((-count, key) for (of, key), count in self._dialogs_by_word.items() if of == script)
                keys[script].update(key for count, key in counts[:_MOST_WORDS_KEPT] if -count >= _MIN_DIALOGS)
            self._known = {script: frozenset(found) for script, found in keys.items()}
        return self._known


def _is_enough(is_known: list[bool]) -> bool:
    return any(is_known) and sum(is_known) >= _LEAST_KNOWN_SHARE * len(is_known)


def _main_scripts(counts: Counter[str]) -> list[str]:
    return [script for script, count in counts.items() if count >= _SCRIPT_SHARE * counts.total()]


def _words(text: str) -> Iterator[_Word]:
    return (_word(match[0]) for match in _WORD.finditer(text))


@lru_cache(maxsize=20_000)
def _word(word: str) -> _Word:
    folded = fold(word) or word
    script = unicodedata.name(folded[0], "UNKNOWN").split()[0]
    tells = script != _LATIN or len(word) > (_LONGEST_ACRONYM if word.isupper() else 2)
    return _Word(script, crc32(folded.encode(errors="replace")) % 2**16, tells)


def _name(script: str) -> str:
    return "Chinese" if script == "CJK" else script.title()
