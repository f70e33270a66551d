"""Flair corpora of nested entities."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from flair.data import Corpus, Sentence

from ..formats import check_split_names, read_splits
from ..records import Document
from ..records.rules import Rule
from ..records.scheme import Scheme
from ..runtime.errors import InputError, Losses
from ..tokenization import AnnotatedWindow, Tokenizer, annotated_windows
from .base import SplitCorpus
from .sentences import Coverage, document_of, make_sentence


class DocumentCorpus(SplitCorpus[Sentence]):
    """Documents by split, or the path of any corpus that `read_splits` reads, as sentences with nested span labels.

    `parent_types` folds fine types into coarser ones. A missing split stays missing. `documents` keeps the records
    whole, and `losses` counts what the sentences could not hold. `rules` are for attributes too rare to learn.
    """

    rules: Sequence[Rule] = ()

    def __init__(
        self,
        source: str | Path | Mapping[str, Iterable[Document]],
        tokenizer: Tokenizer | None = None,
        parent_types: Mapping[str, str] | None = None,
        label_type: str = "ner",
        name: str = "corpus",
    ) -> None:
        name = str(source) if isinstance(source, str | Path) else name
        splits = read_splits(source) if isinstance(source, str | Path) else source
        check_split_names(splits)
        self.tokenizer = tokenizer or Tokenizer()
        self.parent_types = dict(parent_types or {})
        self.label_type = label_type
        self.documents = {
            split: [document.fold_types(self.parent_types) for document in documents]
            for split, documents in splits.items()
        }
        self.losses = Losses()
        sentences = {split: self._sentences(documents) for split, documents in self.documents.items()}
        self.losses.report(name)
        if not any(sentences.values()):
            raise InputError(f"{name}: holds no text")
        super().__init__(sentences, name)

    @classmethod
    def from_flair(cls, corpus: Corpus[Sentence], label_type: str = "ner") -> Self:
        """The sentences of one of Flair's corpora, such as a `ColumnCorpus`, with their own tokens."""
        splits: dict[str, Any] = {name: getattr(corpus, name, None) for name in ("train", "dev", "test")}
        if not isinstance(corpus, Corpus) or any(
            part and not isinstance(part[0], Sentence) for part in splits.values()
        ):
            raise TypeError(f"expected a corpus of sentences, got a {type(corpus).__name__}")
        documents = {name: [document_of(item, label_type) for item in split] for name, split in splits.items() if split}
        return cls(documents, label_type=label_type, name=corpus.name)

    @property
    def entity_types(self) -> list[str]:
        """The types in the train split, in name order."""
        return sorted({entity.type for document in self.documents.get("train", []) for entity in document.entities})

    @property
    def scheme(self) -> Scheme:
        """The subtypes, attributes and relations in the train split."""
        return Scheme.of(self.documents.get("train", []), self.rules)

    def _sentences(self, documents: list[Document]) -> list[Sentence]:
        windows_by_document = [
            [
                self._without_outside_relations(window)
                for window in annotated_windows(document, self.tokenizer, self.losses)
            ]
            for document in documents
        ]
        # A kind of detail counts as annotated in this split only if it occurs somewhere in it.
        questions = frozenset(
            detail.question
            for windows in windows_by_document
            for _, spans in windows
            for span in spans
            for detail in span.details
        )
        sentences = []
        for document, windows in zip(documents, windows_by_document, strict=True):
            coverage = Coverage(() if document.entities_only else questions, document.annotated_types)
            document_sentences = [
                make_sentence(document.text, tokens, spans, self.label_type, coverage) for tokens, spans in windows
            ]
            # Transformers that read context then stay within the document.
            Sentence.set_context_for_sentences(document_sentences)
            sentences += document_sentences
        return sentences

    def _without_outside_relations(self, window: AnnotatedWindow) -> AnnotatedWindow:
        def is_in_window(first: int, _stop: int, _type: str) -> bool:
            return 0 <= first < len(window.tokens)

        spans = []
        for span in window.spans:
            kept = [detail for detail in span.details if not detail.tail or is_in_window(*detail.tail)]
            self.losses["relations left out because they join two lines"] += len(span.details) - len(kept)
            spans.append(span._replace(details=tuple(kept)))
        return AnnotatedWindow(window.tokens, spans)


class BratCorpus(DocumentCorpus):
    """A folder of `.txt` and `.ann` files, with or without sub-folders, split by `train`, `dev` and `test` folders."""


class NestedConllCorpus(DocumentCorpus):
    """A CoNLL file or folder in any layout: a file or a column for each type, a column for each level, or stacked."""
