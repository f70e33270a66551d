"""Choose the reader or the writer for a path of dialogs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...records import Document
from ...records.conversation import Conversation
from ...records.limits import MAX_ANNOTATED_CHARACTERS, MAX_DIALOG_CHARACTERS
from ...runtime.errors import InputError, Losses
from ..annotations.conll import ConllOptions
from ..annotations.json_documents import tool_of
from ..dispatch import output_format, read_documents, write_documents
from ..files import files_at, suffix_of
from ..json_values import errors_at, field_of, json_lines, json_records, parse_json, with_known_keys, write_json_lines
from ..output import writing
from ..splits import group_by_split, id_in_split, split_of_file
from ..streams import Stream
from ..suffixes import JSON_LINES
from ..text_files import read_text
from .corpora import cmdd_conversation, mdcfnpc_conversation, mie_conversation
from .jsonl import conversation_from_json, conversation_json
from .transcripts import parse_transcript

_DIALOG_KEYS = ("turns", "dialogue-content", "dialog_info")
_ID_KEYS = ("id", "dialog_id")


def holds_dialogs(path: Path) -> bool:
    """Whether a corpus is of dialogs in JSON. A transcript cannot be told from any other text."""
    files = _files_at(path)
    if lines := [file for file in files if suffix_of(file) in JSON_LINES]:
        _, first = next(json_lines(lines[0]), (0, None))
        return _has_dialog_key(first)
    suffixes = Counter(map(suffix_of, files))
    if suffixes[".json"] <= suffixes[".txt"] or suffixes[".conll"]:
        return False
    records = (record for file in files if suffix_of(file) == ".json" for _, _, record in json_records(file))
    return any(_has_dialog_key(record) or _has_mie_window(record) for record in records)


def read_texts(path: Path) -> list[Document]:
    """As `read_documents`, for work that takes neither dialogs nor an empty corpus."""
    if holds_dialogs(path):
        raise InputError(f"{path}: holds dialogs, and this is for texts; `convert` turns dialogs into a BRAT folder")
    if not (documents := read_documents(path)):
        raise InputError(f"{path}: holds no document")
    return documents


def read_dialogs(path: str | Path, annotations: bool = True, losses: Losses | None = None) -> list[Conversation]:
    """Read our JSON Lines, CMDD, MDCFNPC, MIE or a transcript (`.txt`), or a folder of them."""
    return list(_read(Path(path), annotations, losses))


def stream_dialogs(path: Path, annotations: bool = True) -> Iterator[Conversation]:
    """As `read_dialogs`, but holding one line or file at a time."""
    return Stream(_read(path, annotations, None), path)


def read_dialog_splits(path: str | Path) -> dict[str, list[Conversation]]:
    losses = Losses()
    splits = group_by_split(read_dialogs(path, losses=losses), losses)
    losses.report(path)
    return splits


def write_dialogs(
    conversations: Iterable[Conversation],
    path: str | Path,
    conll: ConllOptions | None = None,
    keep_partial: bool = False,
) -> Losses:
    """Write `.jsonl`, or transcripts as BRAT or CoNLL. Log and return what the format cannot hold."""
    kind, losses = output_format(Path(path), conll or ConllOptions()), Losses()
    if kind == "table":
        raise InputError(f"{path}: dialogs are not written as a table; use .jsonl")
    if kind not in ("jsonl", "brat", "conll"):
        raise InputError(f"{path}: dialogs are not written as {Path(path).suffix}; use .jsonl")
    if kind == "jsonl":
        with writing(conversations, Path(path), keep_partial) as (conversations, draft):
            write_json_lines(map(conversation_json, conversations), draft)
        return losses

    def transcript(conversation: Conversation) -> Document:
        losses["dialogs whose window labels or stated record only JSON Lines can hold"] += bool(
            conversation.windows or conversation.stated_record
        )
        return conversation.as_document()

    return Losses(write_documents(map(transcript, conversations), path, conll, keep_partial) + losses.report(path))


def _files_at(path: Path) -> list[Path]:
    return [file for file in files_at(path) if file.name != "ontology.json"]


def _has_dialog_key(record: Any) -> bool:
    return isinstance(record, dict) and any(key.strip().lower() in _DIALOG_KEYS for key in record)


def _has_mie_window(record: Any) -> bool:
    return isinstance(record, list) and any(isinstance(window, dict) and "utterances" in window for window in record)


def _read(path: Path, annotations: bool, losses: Losses | None) -> Iterator[Conversation]:
    local_losses = Losses()
    losses = local_losses if losses is None else losses
    files = _files_at(path)
    structured = [file for file in files if suffix_of(file) in (".json", *JSON_LINES)]
    transcripts = [file for file in files if suffix_of(file) == ".txt"]
    if not (structured or transcripts):
        raise InputError(f"{path}: expected a .jsonl or .json file of dialogs, a .txt transcript, or a folder of them")
    if structured:
        losses["text files passed over"] += len(transcripts)
    for file in structured or transcripts:
        name = file.relative_to(path if path.is_dir() else path.parent).with_suffix("")
        split = path.is_dir() and split_of_file(file.relative_to(path))
        for conversation in _read_file(file, name.as_posix(), annotations, losses):
            conversation.id = id_in_split(conversation, split) if split else conversation.id
            yield conversation if annotations else Conversation(conversation.blank().turns, conversation.id)
    local_losses.report(path)


def _read_file(file: Path, name: str, annotations: bool, losses: Losses) -> Iterator[Conversation]:
    if suffix_of(file) == ".txt":
        text = read_text(file, MAX_DIALOG_CHARACTERS, also=("gb18030",))
        with errors_at(str(file)):
            conversation = parse_transcript(text, losses)
        conversation.id = name
        yield conversation
    elif suffix_of(file) in JSON_LINES:
        for number, value in json_lines(file):
            yield _conversation(value, f"{file}, line {number}", str(number), annotations, losses)
    elif isinstance(content := parse_json(read_text(file, MAX_ANNOTATED_CHARACTERS), file), list):
        for number, value in enumerate(content, start=1):
            yield _conversation(value, str(file), f"{name}-{number}", annotations, losses)
    else:
        yield _conversation(content, str(file), name, annotations, losses)


def _conversation(value: Any, place: str, default_id: str, annotations: bool, losses: Losses) -> Conversation:
    record = with_known_keys(value, (*_DIALOG_KEYS, *_ID_KEYS)) if isinstance(value, dict) else {}
    with errors_at(place):
        dialog_id = field_of(record, "id" if "id" in record else "dialog_id", str | int | float, default_id)
    with errors_at(f"{place}, dialog {dialog_id}"):
        if isinstance(value, list):
            conversation = mie_conversation(value)
        elif "dialogue-content" in record:
            conversation = cmdd_conversation(record, losses if annotations else Losses())
        elif "dialog_info" in record:
            conversation = mdcfnpc_conversation(record)
        elif "turns" in record:
            conversation = conversation_from_json(record, annotations)
        elif tool := tool_of(value):
            raise InputError(f"this is a text from {tool.name}, not a dialog")
        else:
            raise InputError('expected a dialog such as {"turns": [{"speaker": "doctor", "text": "..."}]}')
    conversation.id = dialog_id
    return conversation
