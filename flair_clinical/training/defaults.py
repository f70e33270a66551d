"""A sound tagger for a corpus, from few choices."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from pickle import UnpicklingError

import flair
from flair.data import Corpus, Sentence
from flair.embeddings import FlairEmbeddings, TokenEmbeddings, TransformerWordEmbeddings

from ..coding.catalogue import are_spanish
from ..datasets import DialogCorpus, DocumentCorpus
from ..embeddings import (
    CharacterBiLSTMEmbeddings,
    HashedSubwordEmbeddings,
    VectorTable,
    WordShapeEmbeddings,
    WordVectors,
)
from ..models import (
    ClinerDialogTagger,
    DialogConfig,
    LayeredTagger,
    MultiSingleEntityTagger,
    NestedTagger,
    SpanTagger,
    TaggerConfig,
    TaggerMode,
)
from ..records.scheme import Scheme
from ..records.statuses import DISEASE
from ..runtime.errors import InputError, log
from ..tokenization import Tokenizer, frequent_words

_TAGGERS: dict[str, type[NestedTagger]] = {TaggerMode.LAYERED: LayeredTagger, TaggerMode.SPANS: SpanTagger}


def new_tagger(
    corpus: DocumentCorpus | Corpus[Sentence],
    config: TaggerConfig | None = None,
    vectors: Sequence[str | Path | VectorTable] = (),
    language_models: Sequence[str] = (),
    transformer: str | None = None,
    seed: int = 1,
    freeze: bool = False,
) -> NestedTagger:
    """An untrained tagger with the corpus's types, scheme and tokenizer. Any of Flair's corpora of spans will do.

    Word vectors and language models are frozen, beside hashed subwords, characters and word shapes, and a transformer
    is fine-tuned unless `freeze`. In independent mode it is as in the paper: fine-tuned word vectors, characters, and
    all else frozen.
    """
    config = config or TaggerConfig()
    if not isinstance(corpus, DocumentCorpus):
        corpus = DocumentCorpus.from_flair(corpus, config.label_type)
    if not corpus.entity_types:
        raise InputError(f"{corpus.name}: there is no entity to learn in a train split")
    config = replace(config, label_type=corpus.label_type, parent_types={**corpus.parent_types, **config.parent_types})
    folded = [document.fold_types(config.parent_types) for document in corpus.documents["train"]]
    config = replace(config, scheme=config.scheme or Scheme.of(folded, corpus.rules))
    # The Spanish tokenizer is the default, and so does not tell the corpus's language.
    if not are_spanish({entity.text for item in folded for entity in item.entities if entity.type == DISEASE}):
        log.info("The diseases are not in Spanish, so this tagger will give no codes.")
        config = replace(config, spanish=False)
    tables = list(map(_table, vectors))
    pretrained = [_pretrained(FlairEmbeddings, name) for name in language_models]
    if transformer:
        fine_tune = not freeze and config.mode != TaggerMode.INDEPENDENT
        pretrained.append(_pretrained(TransformerWordEmbeddings, transformer, fine_tune, subtoken_pooling="mean"))
    flair.set_seed(seed)
    parts: list[TokenEmbeddings]
    if config.mode == TaggerMode.INDEPENDENT:
        # A change to a rare word's vector would show that the word was in the training text.
        documents = corpus.documents["train"]
        words = frequent_words(
            [document.text[start:end] for start, end in corpus.tokenizer.tokens_of(document)] for document in documents
        )
        parts = [WordVectors(table, trainable=words) for table in tables] or [HashedSubwordEmbeddings()]
        parts.append(CharacterBiLSTMEmbeddings())
    else:
        parts = [WordVectors(table.standardized()) for table in tables]
        parts += [HashedSubwordEmbeddings(), CharacterBiLSTMEmbeddings(folded=True), WordShapeEmbeddings()]
    return _TAGGERS.get(config.mode, MultiSingleEntityTagger)(
        [*parts, *pretrained], corpus.entity_types, config, corpus.tokenizer
    )


def new_dialog_tagger(
    corpus: DialogCorpus,
    config: DialogConfig | None = None,
    vectors: Sequence[str | Path | VectorTable] = (),
    language_models: Sequence[str] = (),
    transformer: str | None = None,
    tokenizer: Tokenizer | None = None,
    seed: int = 1,
) -> ClinerDialogTagger:
    """An untrained dialog tagger with the corpus's items. A corpus without spans gets the MIE head alone.

    A `transformer` is fine-tuned, and is the whole encoder. Otherwise the encoder reads word vectors, fine-tuned for
    frequent words, or hashed subwords; characters, which see a temperature's digits; and frozen language models.
    """
    if not corpus.items:
        raise InputError(f"{corpus.name}: there is no entity to learn in a train split")
    if transformer and (vectors or language_models):
        raise InputError("a dialog tagger's transformer is its whole encoder, and takes no other embeddings beside it")
    config, tokenizer = config or DialogConfig(), tokenizer or Tokenizer()
    config = config if corpus.has_spans else replace(config, head="windows")
    flair.set_seed(seed)
    if transformer:
        parts = [_pretrained(TransformerWordEmbeddings, transformer, fine_tune=True)]
        return ClinerDialogTagger(parts, corpus.items, replace(config, encoder="linear"), tokenizer)
    words = frequent_words(
        [turn.text[start:end] for turn in conversation.turns for start, end in tokenizer(turn.text)]
        for conversation in corpus.conversations["train"]
    )
    parts = [WordVectors(_table(source).standardized(), trainable=words) for source in vectors]
    parts = [*(parts or [HashedSubwordEmbeddings(128, 20_000)]), CharacterBiLSTMEmbeddings(16, 16)]
    parts += [_pretrained(FlairEmbeddings, name) for name in language_models]
    return ClinerDialogTagger(parts, corpus.items, config, tokenizer)


def _table(source: str | Path | VectorTable) -> VectorTable:
    return source if isinstance(source, VectorTable) else VectorTable.read(source)


def _pretrained(
    kind: Callable[..., TokenEmbeddings], name: str, fine_tune: bool = False, **options: str
) -> TokenEmbeddings:
    try:
        return kind(name, fine_tune=fine_tune, **options)
    except (OSError, ValueError, RuntimeError, KeyError, EOFError, UnpicklingError) as error:
        raise InputError(f"{name}: could not be loaded as {kind.__name__}: {type(error).__name__}") from error
