"""Which of the files at a path are the corpus, and in which format."""

import re
from pathlib import Path

from ..runtime.errors import InputError, Losses
from .annotations.conll_lines import holds_conll
from .annotations.json_documents import holds_tool_records
from .annotations.unread import check_unread_file
from .files import suffix_of
from .suffixes import JSON_LINES

PAIR = (".txt", ".ann")
FORMATS = {
    **dict.fromkeys(PAIR, "brat"),
    **dict.fromkeys(JSON_LINES, "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".bio"), "conll"),
    ".spacy": "spacy",
}
_TEXTS_TO_SAMPLE = 20
_READ_ME = re.compile("(?i)read_?me|l[eé]eme|licen[cs]")


def files_to_read(path: Path, files: list[Path], annotations: bool, losses: Losses) -> tuple[str, list[Path]]:
    """The one format at a path, and its files."""
    files = files if path.is_dir() else _with_partner(path)
    has_standoff = any(file.suffix.lower() == ".ann" for file in files)
    formats = {file: FORMATS.get(suffix_of(file)) for file in files} | _by_content(path, files, annotations)
    by_format: dict[str, list[Path]] = {}
    passed_over = []
    for file, kind in formats.items():
        if kind:
            by_format.setdefault(kind, []).append(file)
        elif file.suffix != ".conf":
            losses[f"{file.suffix or 'extensionless'} files passed over"] += 1
            passed_over.append(file)
    if len(by_format) > 1 and not has_standoff:
        # Beside another format, a lone text file is a read-me or a licence.
        texts = by_format.pop("brat", [])
        losses["text files passed over"] += len(texts)
        for file in texts if annotations else ():
            check_unread_file(file)
    if not by_format or (annotations and "brat" in by_format and not has_standoff):
        # Nothing that is read has annotations, so they may be in what is not.
        for file in passed_over:
            check_unread_file(file)
    if not by_format:
        expected = "a .txt, .ann, .jsonl, .json, .conll or .spacy file, a folder of them, or one table"
        raise InputError(f"{path}: expected {expected}")
    if len(by_format) > 1:
        examples = " and ".join(str(found[0].relative_to(path)) for found in by_format.values())
        raise InputError(f"{path}: holds more than one format ({examples}); name a file or folder with just one")
    return by_format.popitem()


def _by_content(path: Path, files: list[Path], annotations: bool) -> dict[Path, str]:
    """The formats of the files whose extension does not settle it."""
    if not path.is_dir() and suffix_of(path) == ".json":
        return {path: "jsonl"}
    annotated = {file.with_suffix("") for file in files if file.suffix.lower() == ".ann"}
    texts = [file for file in files if suffix_of(file) == ".txt" and file.with_suffix("") not in annotated]
    # A folder of notes to tag may be huge, and one odd file in it does not make it a corpus.
    sample = [] if annotations else [file for file in texts[:_TEXTS_TO_SAMPLE] if not _READ_ME.match(file.name)]
    are_notes = 2 * sum(map(holds_conll, sample)) < len(sample)
    if are_notes or (annotated and not annotations):
        return {}
    formats = dict.fromkeys(filter(holds_conll, texts), "conll")
    # Beside a corpus whose extension says what it is, a table or a .json file is taken for a by-product.
    if not annotated and all(FORMATS.get(suffix_of(file)) in (None, "brat") for file in files):
        formats |= {file: "conll" for file in files if suffix_of(file) == ".tsv" and holds_conll(file)}
        formats |= {file: "jsonl" for file in files if suffix_of(file) == ".json" and holds_tool_records(file)}
    return formats


def _with_partner(file: Path) -> list[Path]:
    """A BRAT file is read together with the other of its pair."""
    if FORMATS.get(file.suffix.lower()) != "brat":
        return [file]
    return [other for other in file.parent.iterdir() if other.stem == file.stem and other.suffix.lower() in PAIR]
