"""Choose the reader or the writer for a path."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..records import Document
from ..runtime.errors import InputError, Losses
from .annotations.brat import read_brat, write_brat
from .annotations.brat_configuration import ConfigurationReader
from .annotations.conll import ConllLayout, ConllOptions, read_conll, write_conll
from .annotations.jsonl import read_jsonl, write_jsonl
from .annotations.unread import check_not_conll, check_not_entity_table, check_unread_file
from .files import files_at, is_within, suffix_of
from .output import check_place, check_replaceable, partial_of, writing
from .splits import group_by_split, id_in_split, split_of_file
from .streams import Stream
from .suffixes import JSON_LINES, TABLES, WRITTEN_TABLES

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_PAIR = (".txt", ".ann")
_FORMATS = {
    **dict.fromkeys(_PAIR, "brat"),
    **dict.fromkeys(JSON_LINES, "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".bio"), "conll"),
}


def read_documents(path: str | Path, annotations: bool = True, losses: Losses | None = None) -> list[Document]:
    """Read a table, a text, BRAT, JSON Lines or CoNLL file, or a folder of one kind with its sub-folders.

    With `annotations=False`, only ids, texts and given tokens are read. What could not be read as it stands is logged,
    or added to `losses` if that is given.
    """
    return list(_reported(Path(path), annotations, losses))


def stream_documents(path: Path, annotations: bool = True) -> Iterator[Document]:
    """As `read_documents`, but holding one line or text at a time. CoNLL is read whole."""
    return Stream(_reported(path, annotations, None), path)


def texts_to_tag(source: Path | Sequence[str], **table_options: Any) -> tuple[Iterable[Document], list[str]]:
    """The texts at a path, or those given; and the names of a table's kept columns. See `TableOptions`."""
    if isinstance(source, Path) and is_table(source):
        from .tables import TableDocuments, TableOptions

        documents = TableDocuments(source, TableOptions(**table_options))
        return documents, documents.kept
    if any(table_options.values()):
        raise InputError("--column, --id-column, --keep, --sheet and --encoding are for an INPUT that is a table")
    return stream_documents(source, annotations=False) if isinstance(source, Path) else list(map(Document, source)), []


def read_splits(path: str | Path, losses: Losses | None = None) -> dict[str, list[Document]]:
    """Read a corpus as the splits that it has, of `train`, `dev` and `test`. A corpus without splits is all `train`."""
    own_losses = Losses()
    splits = group_by_split(read_documents(path, losses=losses), own_losses if losses is None else losses)
    own_losses.report(path)
    return splits


def write_documents(
    documents: Iterable[Document], path: str | Path, conll: ConllOptions | None = None, keep_partial: bool = False
) -> Losses:
    """Write `.jsonl`, `.conll`, a table or, without an extension, a BRAT folder. Log and return what it cannot hold.

    `path` changes only if all is written. With `keep_partial`, a failure leaves the rest in `path` + `.partial`.
    """
    path, conll, losses = Path(path), conll or ConllOptions(), Losses()
    kind = output_format(path, conll)
    if kind != "jsonl":
        documents = _counting_surrogates(documents, losses)
    with writing(documents, path, keep_partial) as (documents, draft):
        if kind == "jsonl":
            write_jsonl(documents, draft)
        elif kind == "conll":
            write_conll(documents, draft, conll, losses)
        elif kind == "table":
            from .tables import entity_frames, write_table

            write_table(entity_frames(documents), draft, losses)
        else:
            write_brat(documents, draft, losses)
    return losses.report(path)


def is_table(path: Path) -> bool:
    return suffix_of(path) in TABLES and not path.is_dir()


def check_output(path: Path, source: Path | None, conll: ConllOptions | None = None, any_format: bool = False) -> None:
    """Refuse, before any work is done, an output of no known format or one that would change the input."""
    kind = None if any_format else output_format(path, conll or ConllOptions())
    if source is not None:
        # A folder may hold links to files elsewhere.
        inside = files_at(source) if path.exists() and source.is_dir() else []
        linked = {file if file.is_symlink() else file.parent for file in inside}
        if is_within(path, source) or any(is_within(read, path) for read in (source, *linked)):
            raise InputError(f"{path}: would overwrite or add to the input, {source}; name an output outside it")
        if is_within(source, partial_of(path)):
            raise InputError(f"{path}: if the run failed, its first results would overwrite {source}; rename that")
    if kind:
        check_replaceable(path, by_folder=kind == "brat" or (conll is not None and conll.layout == ConllLayout.FILES))
    check_place(path)


def output_format(path: Path, conll: ConllOptions) -> str:
    if conll.layout == ConllLayout.FILES:
        if path.suffix.lower() in _FORMATS:
            raise InputError(f"{path}: the layout with a file for each type is a folder; name one without an extension")
        return "conll"
    kind = "table" if path.suffix.lower() in WRITTEN_TABLES else _FORMATS.get(path.suffix.lower())
    if path.suffix and kind not in ("jsonl", "conll", "table"):
        known = ", ".join((".jsonl", ".conll", *WRITTEN_TABLES))
        raise InputError(f"{path}: cannot write {path.suffix}; use {known}, or no extension for a BRAT folder")
    return kind or "brat"


def _counting_surrogates(documents: Iterable[Document], losses: Losses) -> Iterator[Document]:
    for document in documents:
        losses["texts with half a surrogate pair, which is written as ?"] += bool(_SURROGATE.search(document.text))
        yield document


def _reported(path: Path, annotations: bool, losses: Losses | None) -> Iterator[Document]:
    own_losses = Losses()
    yield from _read(path, annotations, own_losses if losses is None else losses)
    own_losses.report(path)


def _read(path: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    files = files_at(path)
    if is_table(path):
        yield from _read_table(path, annotations)
        return
    root, files = (path, files) if path.is_dir() else (path.parent, _with_partner(path))
    kind, files = _files_to_read(path, files, annotations, losses)
    if kind == "brat":
        yield from _read_brat_files(files, root, annotations, losses)
    elif kind == "conll":
        for document in read_conll(files, root, losses):
            yield document if annotations else replace(document, entities=[])
    else:
        for file in files:
            split = split_of_file(file.relative_to(root))
            for document in read_jsonl(file, annotations):
                if path.is_dir() and split:
                    document.id = id_in_split(document, split)
                yield document


def _read_table(path: Path, annotations: bool) -> Iterable[Document]:
    from .tables import TableDocuments, TableOptions

    if annotations:
        check_unread_file(path)
    documents = TableDocuments(path, TableOptions())
    if annotations:
        check_not_entity_table(documents.table, documents.columns["text"])
    return documents


def _files_to_read(path: Path, files: list[Path], annotations: bool, losses: Losses) -> tuple[str, list[Path]]:
    """The one format at a path, and its files."""
    by_format: dict[str, list[Path]] = {}
    passed_over = []
    for file in files:
        if kind := _FORMATS.get(suffix_of(file)):
            by_format.setdefault(kind, []).append(file)
        elif file.suffix != ".conf":
            losses[f"{file.suffix or 'extensionless'} files passed over"] += 1
            passed_over.append(file)
    has_standoff = any(file.suffix.lower() == ".ann" for file in files)
    if len(by_format) > 1 and not has_standoff:
        # Beside CoNLL or JSON Lines, a lone text file is a read-me or a licence.
        texts = by_format.pop("brat", [])
        losses["text files passed over"] += len(texts)
        for file in texts if annotations else ():
            check_unread_file(file)
    if not by_format or (annotations and "brat" in by_format and not has_standoff):
        # Nothing that is read has annotations, so they may be in what is not.
        for file in passed_over:
            check_unread_file(file)
    if not by_format and suffix_of(path) == ".json":
        raise InputError(f"{path}: a .json file is read only for dialogs; save texts as .jsonl, one object a line")
    if not by_format:
        raise InputError(f"{path}: expected a .txt, .ann, .jsonl or .conll file, a folder of them, or one table")
    if len(by_format) > 1:
        examples = " and ".join(str(found[0].relative_to(path)) for found in by_format.values())
        raise InputError(f"{path}: holds more than one format ({examples}); name a file or folder with just one")
    return by_format.popitem()


def _with_partner(file: Path) -> list[Path]:
    """A BRAT file is read together with the other of its pair."""
    if _FORMATS.get(file.suffix.lower()) != "brat":
        return [file]
    return [other for other in file.parent.iterdir() if other.stem == file.stem and other.suffix.lower() in _PAIR]


def _read_brat_files(files: list[Path], root: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    texts, standoff = ({file.with_suffix(""): file for file in files if file.suffix.lower() == end} for end in _PAIR)
    if orphans := standoff.keys() - texts.keys():
        raise InputError(f"{standoff[min(orphans)]}: there is no .txt file beside it")
    if annotations and standoff:
        losses["texts with no .ann file (read as having no entities)"] += len(texts) - len(standoff)
    configuration = ConfigurationReader()
    for stem, file in texts.items():
        annotation_path = standoff.get(stem) if annotations else None
        document = read_brat(file, annotation_path, stem.relative_to(root).as_posix(), configuration, losses)
        if annotations and annotation_path is None:
            check_not_conll(document.text.splitlines(), file)
        yield document
