"""Choose the reader or the writer for a path."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..records import Document
from ..runtime.errors import InputError, Losses
from .annotations.brat import read_brat, write_brat
from .annotations.brat_configuration import ConfigurationReader
from .annotations.conll import ConllLayout, ConllOptions, read_conll, write_conll
from .annotations.conll_lines import holds_conll
from .annotations.doccano import doccano_lines
from .annotations.json_documents import read_json_documents
from .annotations.jsonl import write_jsonl
from .annotations.label_studio import label_studio_tasks
from .annotations.spacy_docs import read_spacy, write_spacy
from .annotations.unread import check_not_delimited_conll, check_not_entity_table, check_unread_file
from .corpus_files import FORMATS, PAIR, files_to_read
from .files import files_at, is_within, suffix_of
from .json_values import write_json_lines, write_json_list
from .output import check_place, check_replaceable, partial_of, writing
from .splits import group_by_split, id_in_split, split_of_file
from .streams import Stream
from .suffixes import TABLES, WRITTEN_TABLES

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WRITTEN = {**FORMATS, ".json": "label-studio", **dict.fromkeys(WRITTEN_TABLES, "table")}
# The texts of a table of entities: a path, or documents in the order in which they were tagged.
type Texts = str | Path | Iterable[Document]


class ToolFormat(StrEnum):
    DOCCANO = "doccano"
    LABEL_STUDIO = "label-studio"
    SPACY = "spacy"


_TOOL_SUFFIXES = {ToolFormat.DOCCANO: ".jsonl", ToolFormat.LABEL_STUDIO: ".json", ToolFormat.SPACY: ".spacy"}


def read_documents(
    path: str | Path, annotations: bool = True, losses: Losses | None = None, texts: Texts | None = None
) -> list[Document]:
    """Read a table, a text or a file of annotations, or a folder of one kind with its sub-folders.

    With `annotations=False`, only ids, texts and given tokens are read. What could not be read as it stands is logged,
    or added to `losses` if that is given. With `texts`, `path` is the table of entities that was made from them.
    """
    return list(_reported(Path(path), annotations, losses, texts))


def stream_documents(path: Path, annotations: bool = True, texts: Texts | None = None) -> Iterator[Document]:
    """As `read_documents`, but holding one line or text at a time where the format allows it."""
    return Stream(_reported(path, annotations, None, texts), path)


def texts_to_tag(source: Path | Sequence[str], **table_options: Any) -> tuple[Iterable[Document], list[str]]:
    """The texts at a path, or those given; and the names of a table's kept columns. See `TableOptions`."""
    if isinstance(source, Path) and is_table(source) and (any(table_options.values()) or not _is_conll(source)):
        from .tables import TableDocuments, TableOptions

        documents = TableDocuments(source, TableOptions(**table_options))
        return documents, documents.kept
    if any(table_options.values()):
        raise InputError("--column, --id-column, --keep, --sheet and --encoding are for an INPUT that is a table")
    return stream_documents(source, annotations=False) if isinstance(source, Path) else list(map(Document, source)), []


def read_splits(
    path: str | Path, losses: Losses | None = None, texts: Texts | None = None
) -> dict[str, list[Document]]:
    """Read a corpus as the splits that it has, of `train`, `dev` and `test`. A corpus without splits is all `train`."""
    own_losses = Losses()
    splits = group_by_split(read_documents(path, losses=losses, texts=texts), own_losses if losses is None else losses)
    own_losses.report(path)
    return splits


def write_documents(
    documents: Iterable[Document],
    path: str | Path,
    conll: ConllOptions | None = None,
    keep_partial: bool = False,
    format: str | None = None,
) -> Losses:
    """Write the format of the extension, or without one, a BRAT folder. Log and return what it cannot hold.

    `format="doccano"` makes a `.jsonl` file that tool's. `path` changes only if all is written. With `keep_partial`, a
    failure leaves the rest in `path` + `.partial`.
    """
    path, conll, losses = Path(path), conll or ConllOptions(), Losses()
    kind = output_format(path, conll, format)
    if kind not in ("jsonl", "doccano", "label-studio"):
        documents = _counting_surrogates(documents, losses)
    with writing(documents, path, keep_partial) as (documents, draft):
        if kind == "jsonl":
            write_jsonl(documents, draft)
        elif kind == "doccano":
            write_json_lines(doccano_lines(documents, losses), draft)
        elif kind == "label-studio":
            write_json_list(label_studio_tasks(documents, losses), draft)
        elif kind == "spacy":
            write_spacy(documents, draft, conll.tokenizer, losses)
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


def check_output(
    path: Path,
    source: Path | None,
    conll: ConllOptions | None = None,
    any_format: bool = False,
    format: str | None = None,
) -> None:
    """Refuse, before any work is done, an output of no known format or one that would change the input."""
    kind = None if any_format else output_format(path, conll or ConllOptions(), format)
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


def output_format(path: Path, conll: ConllOptions, tool: str | None = None) -> str:
    kind = _WRITTEN.get(path.suffix.lower())
    if tool is not None:
        if tool not in list(ToolFormat):
            raise InputError(f"the format must be one of {', '.join(ToolFormat)}, got {tool!r}")
        if kind != _WRITTEN[suffix := _TOOL_SUFFIXES[ToolFormat(tool)]]:
            raise InputError(f"{path}: a file for {tool} must end in {suffix}")
    if conll.layout == ConllLayout.FILES:
        if kind not in (None, "table"):
            raise InputError(f"{path}: the layout with a file for each type is a folder; name one without an extension")
        return "conll"
    if path.suffix and kind in (None, "brat"):
        known = ", ".join((".jsonl", ".conll", ".json", ".spacy", *WRITTEN_TABLES))
        raise InputError(f"{path}: cannot write {path.suffix}; use {known}, or no extension for a BRAT folder")
    return tool or kind or "brat"


def _counting_surrogates(documents: Iterable[Document], losses: Losses) -> Iterator[Document]:
    for document in documents:
        losses["texts with half a surrogate pair, which is written as ?"] += bool(_SURROGATE.search(document.text))
        yield document


def _reported(path: Path, annotations: bool, losses: Losses | None, texts: Texts | None) -> Iterator[Document]:
    own_losses = Losses()
    losses = own_losses if losses is None else losses
    yield from _read(path, annotations, losses) if texts is None else _read_corrected(path, texts, losses)
    own_losses.report(path)


def _read_corrected(path: Path, texts: Texts, losses: Losses) -> Iterator[Document]:
    from .tables.corrected import read_corrected

    if not is_table(path):
        raise InputError(f"{path}: is no table; --texts is for a table of entities, such as `tag -o out.xlsx` writes")
    return read_corrected(path, texts_to_tag(Path(texts))[0] if isinstance(texts, str | Path) else texts, losses)


def _is_conll(table: Path) -> bool:
    return suffix_of(table) == ".tsv" and holds_conll(table)


def _read(path: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    files = files_at(path)
    if is_table(path) and not _is_conll(path):
        yield from _read_table(path, annotations)
        return
    root = path if path.is_dir() else path.parent
    kind, files = files_to_read(path, files, annotations, losses)
    if kind == "brat":
        yield from _read_brat_files(files, root, annotations, losses)
    elif kind == "conll":
        for document in read_conll(files, root, losses):
            yield document if annotations else replace(document, entities=[])
    else:
        for file in files:
            split = split_of_file(file.relative_to(root))
            for document in (read_spacy if kind == "spacy" else read_json_documents)(file, annotations, losses):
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


def _read_brat_files(files: list[Path], root: Path, annotations: bool, losses: Losses) -> Iterator[Document]:
    texts, standoff = ({file.with_suffix(""): file for file in files if file.suffix.lower() == end} for end in PAIR)
    if orphans := standoff.keys() - texts.keys():
        raise InputError(f"{standoff[min(orphans)]}: there is no .txt file beside it")
    if annotations and standoff:
        losses["texts with no .ann file (read as having no entities)"] += len(texts) - len(standoff)
    configuration = ConfigurationReader()
    for stem, file in texts.items():
        annotation_path = standoff.get(stem) if annotations else None
        document = read_brat(file, annotation_path, stem.relative_to(root).as_posix(), configuration, losses)
        if annotations and annotation_path is None:
            check_not_delimited_conll(document.text.splitlines(), file)
        yield document
