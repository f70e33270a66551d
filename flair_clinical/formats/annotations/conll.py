"""CoNLL: a token and its tags on each line, and an empty line after each sentence."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import accumulate, chain, compress, dropwhile
from pathlib import Path
from typing import NamedTuple

from ...records import Document, Entity, reading_order
from ...records.limits import MAX_TEXT_CHARACTERS, check_limit
from ...runtime.errors import InputError, Losses
from ...tokenization import Tokenizer, TokenSpan, annotated_windows, one_layer_per_type
from ..file_names import claim_name, portable_name
from ..splits import split_of_file, splits_of
from ..text_files import TextFile
from .conll_lines import (
    PHRASE,
    TAG,
    check_dialect,
    fields_of,
    is_comment,
    is_header,
    is_tag,
    with_blank_tokens,
    with_prefixed_tags,
)
from .tag_sequences import Tag, decode, encode_layer, into_levels

# BILOU and BMES are BIOES in other letters.
_AS_BIOES = str.maketrans("LUM", "ESI")
_NOUN_PHRASES = {"NP", "SN"}
_COMMA_SEPARATED = re.compile(r"\S+[,;](O|[BIES]-\S+)")


class ConllLayout(StrEnum):
    LEVELS = "levels"  # a column for each depth of nesting: the one layout that holds every overlap
    TYPES = "types"  # a column for each type
    STACKED = "stacked"  # as many tags on a line as there are entities over its token
    FILES = "files"  # a folder with a file for each type and split, as in the paper


@dataclass(frozen=True)
class ConllOptions:
    layout: ConllLayout = ConllLayout.LEVELS
    bioes: bool = False
    tokenizer: Tokenizer = field(default_factory=Tokenizer)


class _Sentence(NamedTuple):
    words: list[str]
    spans: list[TokenSpan]
    line: int = 0


def read_conll(paths: Sequence[Path], root: Path, losses: Losses) -> Iterator[Document]:
    """Read each sentence as a document. Files that each hold one type of the same sentences are merged."""
    by_split: dict[str | None, dict[Path, list[_Sentence]]] = defaultdict(dict)
    types = {}
    for path in paths:
        rows = by_split[split_of_file(path.relative_to(root))][path] = list(_read_sentences(path, losses))
        types[path] = {span.type for row in rows for span in row.spans}
    known = set().union(*types.values())
    for split, files in by_split.items():
        split_types = {path: types[path] for path in files}
        is_merged = _one_file_per_type(files, split_types)
        sentences = _merge(files) if is_merged else [row for rows in files.values() for row in rows]
        annotated = _annotated_types(split_types, known, is_merged)
        for number, sentence in enumerate(sentences, start=1):
            yield _document(sentence, f"{split}/{number}" if split else str(number), annotated)


def write_conll(documents: Iterable[Document], path: Path, options: ConllOptions, losses: Losses) -> None:
    layout = ConllLayout(options.layout)
    splits: dict[str | None, list[_Sentence]] = defaultdict(list)
    documents = list(documents)
    for document, split in zip(documents, splits_of(documents), strict=True):
        splits[split] += _sentences_of(document, options.tokenizer, layout, losses)
    everything = [sentence for sentences in splits.values() for sentence in sentences]
    types = sorted({span.type for sentence in everything for span in sentence.spans})
    if layout is ConllLayout.FILES:
        path.mkdir()
        taken: set[str] = set()
        for entity_type in types or ["tokens"]:
            name = claim_name(_file_name(entity_type), taken)
            (path / name).mkdir()
            for split, sentences in splits.items():
                columns = (_by_type(sentence, [entity_type]) for sentence in sentences)
                _write(path / name / f"{name}{f'_{split}' if split else ''}.conll", sentences, columns, 1, options)
        return
    losses["splits joined in one file"] += len(splits) if len(splits) > 1 else 0
    layers = [_by_type(row, types) if layout is ConllLayout.TYPES else into_levels(row.spans) for row in everything]
    if layout is ConllLayout.STACKED:
        # Without columns, only their order tells two entities of one type apart: the older one goes first.
        layers = [[[span] for span in sentence.spans] for sentence in everything]
    _write(path, everything, layers, max([1, *map(len, layers)]), options)


def _read_sentences(path: Path, losses: Losses) -> Iterator[_Sentence]:
    check_dialect(path)
    rows: dict[str, list[str]] = {}
    blocks: list[tuple[int, list[str]]] = []
    for last, lines in _blocks(path, rows):
        block = list(dropwhile(is_comment, lines))
        if block and last == len(lines) and is_header(block[0]):
            del block[0]
        if block:
            blocks.append((last + 1 - len(block), block))
    used = dict.fromkeys(chain.from_iterable(block for _, block in blocks))
    rows = with_blank_tokens({line: rows[line] for line in used})
    if all(rows[line][0].isdigit() and len(rows[line]) > 2 and not is_tag(rows[line][1]) for line in used):
        # The first column numbers the tokens.
        rows = {line: fields[1:] for line, fields in rows.items()}
    if used and all(_COMMA_SEPARATED.fullmatch(line.strip()) for line in list(used)[-20:]):
        raise InputError(f"{path}: its columns are separated by commas or semicolons; CoNLL needs tabs or spaces")
    rows = with_prefixed_tags(rows)
    widths = {len(rows[line]) for line in used}
    for line in used if widths != {1} else ():
        if len(rows[line]) < 2 or not is_tag(rows[line][-1]):
            number = next(first + block.index(line) for first, block in blocks if line in block)
            problem = "expected a token and then IOB2, BIOES or BILOU tags, such as B-Disease"
            raise InputError(f"{path}, line {number}: {problem}")
    other_columns = _non_entity_columns([rows[line][1:] for line in used])
    if other_columns and len(other_columns) == max(widths) - 1:
        problem = "its tags are phrase chunks, such as B-NP, and not entities; add a column of entity tags"
        raise InputError(f"{path}, line {blocks[0][0]}: {problem}")
    cells = {
        line: ["" if index in other_columns else cell for index, cell in enumerate(rows[line][1:])] for line in used
    }
    tags = {line: _tags(cells[line], in_columns=len(widths) == 1) for line in used}
    passed_over = {line: count for line in used if (count := sum(not is_tag(cell) for cell in cells[line]))}
    for first, block in blocks:
        if passed_over:
            losses["values passed over because they are not entity tags"] += sum(
                passed_over.get(line, 0) for line in block
            )
        sentence = _Sentence([rows[line][0] for line in block], decode([tags[line] for line in block], losses), first)
        if (sentence := _without_blank_tokens(sentence, losses)).words:
            yield sentence


def _blocks(path: Path, rows: dict[str, list[str]]) -> Iterator[tuple[int, list[str]]]:
    """The number of each sentence's last line, and its lines. `rows` gets the fields of each distinct line."""
    block: list[str] = []
    length = 0
    for number, line in enumerate(chain(TextFile(path).lines(), [""])):
        line = sys.intern(line.rstrip("\r\n"))
        if line not in rows and line.strip():
            rows[line] = fields_of(line)
        if line in rows and rows[line][0] != "-DOCSTART-":
            length += len(rows[line][0]) + bool(block)
            block.append(line)
            if length > MAX_TEXT_CHARACTERS:
                place = f"{path}, line {number + 2 - len(block)}"
                check_limit(
                    length, MAX_TEXT_CHARACTERS, "characters in a sentence", place, "end each with an empty line"
                )
        elif block:
            yield number, block
            block, length = [], 0


def _without_blank_tokens(sentence: _Sentence, losses: Losses) -> _Sentence:
    is_word = [bool(word.strip()) for word in sentence.words]
    if all(is_word):
        return sentence
    before = [0, *accumulate(is_word)]
    moved = [span._replace(first=before[span.first], stop=before[span.stop]) for span in sentence.spans]
    spans = [span for span in moved if span.first < span.stop]
    losses["blank tokens passed over"] += is_word.count(False)
    losses["entities left out because they cover no token"] += len(moved) - len(spans)
    return _Sentence(list(compress(sentence.words, is_word)), spans, sentence.line)


def _non_entity_columns(rows: list[list[str]]) -> set[int]:
    """The columns that hold no entities, though the lemma `l-dopa` and the chunk `B-NP` look like tags."""
    columns = [[row[index] for row in rows if index < len(row)] for index in range(max(map(len, rows), default=0))]
    words = {index for index, column in enumerate(columns) if sum(map(is_tag, column)) < len(column) / 2}
    chunks = set()
    for index, column in enumerate(columns if len(columns) > 1 else ()):
        types = [match[2].upper() for match in map(TAG.fullmatch, column) if match]
        are_phrases = not _NOUN_PHRASES.isdisjoint(types) and all(map(PHRASE.fullmatch, types))
        # NP could be an entity type, but chunks come with parts of speech or cover most tokens.
        if are_phrases and (words or len(types) > len(column) / 2):
            chunks.add(index)
    return words | chunks


def _tags(cells: list[str], in_columns: bool) -> list[Tag]:
    return [
        Tag(match[1].upper().translate(_AS_BIOES), match[2], column if in_columns else 0)
        for column, cell in enumerate(cells)
        for match in map(TAG.fullmatch, cell.split("|"))
        if match
    ]


def _one_file_per_type(files: dict[Path, list[_Sentence]], types: dict[Path, set[str]]) -> bool:
    """Whether no two files share a type, and either their names or their equal words show that they belong together."""
    if len(files) < 2 or sum(map(len, types.values())) > len(set().union(*types.values())):
        return False
    named = all(name.lower() in f"{path.parent.name}/{path.stem}".lower() for path in files for name in types[path])
    words = [[row.words for row in rows] for rows in files.values()]
    return (named and any(types.values())) or all(other == words[0] for other in words)


def _annotated_types(types: dict[Path, set[str]], known: set[str], is_merged: bool) -> tuple[str, ...] | None:
    """The types that have a file in a split, or None if its files are not by type. `known` are the whole corpus's."""
    annotated: set[str] = set()
    for path, file_types in types.items():
        stem = re.sub(r"_(train|dev|test)$", "", path.stem, flags=re.IGNORECASE)
        named = {name for name in known if _file_name(name).lower() in (stem.lower(), path.parent.name.lower())}
        if not (is_merged or (len(types) == 1 and named and file_types <= named)):
            return None
        # A file without an entity shows its type only by its name.
        annotated |= file_types or named or {stem}
    return tuple(sorted(annotated))


def _file_name(entity_type: str) -> str:
    return portable_name(re.sub(r"[^\w-]", "_", entity_type))


def _merge(files: dict[Path, list[_Sentence]]) -> list[_Sentence]:
    (first_path, merged), *others = files.items()
    for path, sentences in others:
        for merged_sentence, sentence in zip(merged, sentences, strict=False):
            if merged_sentence.words != sentence.words:
                raise InputError(
                    f"{path}, line {sentence.line}: the sentence differs from {first_path}, line {merged_sentence.line}"
                )
            merged_sentence.spans.extend(sentence.spans)
        if len(sentences) != len(merged):
            raise InputError(f"{path}: has {len(sentences)} sentences, but {first_path} has {len(merged)}")
    return merged


def _document(sentence: _Sentence, document_id: str, annotated_types: tuple[str, ...] | None) -> Document:
    text, tokens, offset = " ".join(sentence.words), [], 0
    for word in sentence.words:
        tokens.append((offset, offset + len(word)))
        offset += len(word) + 1
    places = ((tokens[span.first][0], tokens[span.stop - 1][1], span.type) for span in sentence.spans)
    entities = sorted((Entity(start, end, text[start:end], name) for start, end, name in places), key=reading_order)
    return Document(text, entities, id=document_id, tokens=tokens, entities_only=True, annotated_types=annotated_types)


def _sentences_of(document: Document, tokenizer: Tokenizer, layout: ConllLayout, losses: Losses) -> list[_Sentence]:
    windows = annotated_windows(document, tokenizer, losses)
    entities = document.entities
    losses["documents left out because they have no token"] += not windows
    losses["statuses and codes that CoNLL cannot hold"] += sum(bool(e.status) + bool(e.code) for e in entities)
    losses["attributes that CoNLL cannot hold"] += sum(len(entity.attributes) for entity in entities)
    losses["subtypes that CoNLL cannot hold"] += sum(entity.subtype is not None for entity in entities)
    losses["notes that CoNLL cannot hold"] += sum(len(entity.notes) for entity in entities)
    losses["entity scores that CoNLL cannot hold"] += sum(entity.score is not None for entity in entities)
    losses["relations that CoNLL cannot hold"] += len(document.relations)
    losses["other annotations that CoNLL cannot hold"] += len(document.other_annotations) + len(document.metadata)
    sentences = []
    for tokens, spans in windows:
        if layout is ConllLayout.STACKED:
            spans = _without_crossing(spans, losses)
        elif layout is not ConllLayout.LEVELS:
            spans = one_layer_per_type(spans, losses)
        words = ["_".join(document.text[start:end].split()) or "_" for start, end in tokens]
        sentences.append(_Sentence(words, spans))
    return sentences


def _without_crossing(spans: list[TokenSpan], losses: Losses) -> list[TokenSpan]:
    kept: list[TokenSpan] = []
    for span in spans:
        if any(other.type == span.type and span.first < other.stop < span.stop for other in kept):
            losses["entities left out because they cross one of their own type"] += 1
        else:
            kept.append(span)
    return kept


def _by_type(sentence: _Sentence, types: list[str]) -> list[list[TokenSpan]]:
    return [[span for span in sentence.spans if span.type == entity_type] for entity_type in types]


def _write(
    path: Path, sentences: list[_Sentence], layers: Iterable[list[list[TokenSpan]]], width: int, options: ConllOptions
) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        for sentence, sentence_layers in zip(sentences, layers, strict=True):
            columns = [encode_layer(layer, len(sentence.words), options.bioes) for layer in sentence_layers]
            for word, *tags in zip(sentence.words, *columns, strict=True):
                if options.layout == ConllLayout.STACKED:
                    file.write(f"{word}\t{'|'.join(tag for tag in tags if tag != 'O') or 'O'}\n")
                else:
                    file.write("\t".join([word, *tags, *"O" * (width - len(tags))]) + "\n")
            file.write("\n")
