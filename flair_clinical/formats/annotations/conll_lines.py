"""The fields of CoNLL's lines, in the dialects that are met, with their tags spelled as `B-Type`."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

from ...runtime.errors import InputError
from ..text_files import TextFile
from .tag_sequences import BARE

TAG = re.compile(rf"([BIESLUMbieslum{BARE}])-(.+)")
PHRASE = re.compile("NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|PNP|QP|SN|SV|SP|SADJ|SADV")
# What a bare `B` or `I` is read as.
_UNTYPED = "Entity"
_PREFIXES = frozenset("BIESLUM")
_OTHER_SPELLINGS = (
    re.compile(r"(?P<prefix>[BIESLUM])_(?P<type>.+)"),
    re.compile(r"(?P<type>.+)[-_](?P<prefix>[BIESLUM])"),
)
_NO_TAG = ("O", "o", "_", "-")
PLAIN_TAG = re.compile(r"O|[BIESLUM]-[^\W\d]\S*")
_KEY_AND_VALUE = re.compile(r"# [\w. ]+ = ")
_TOKEN_HEADING = re.compile(r"(?i)(token|word|palabra|texto?|form)s?")
_TAG_HEADING = re.compile(r"(?i)(ner|bio|iob)?[_ -]?(tags?|labels?|etiquetas?)|ner|bio|iob2?|entity|entidad")
_CONLL_U = re.compile(r"\d+(-\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")
_LINES_TO_CHECK = 2000


def fields_of(line: str) -> list[str]:
    """Before a tab, a token may hold spaces, as in `vitamina B-12`."""
    line = line.strip(" \t")
    separator = "\t" if "\t" in line.rstrip() else " "
    token, _, rest = line.partition(separator)
    return [token.rstrip(" "), *(field for cell in rest.split("\t") for field in _with_whole_types(cell.split()))]


def is_tag(value: str) -> bool:
    return value in _NO_TAG or TAG.fullmatch(value) is not None


def is_comment(line: str) -> bool:
    is_remark = line.startswith("# ") or (line.startswith("#") and "=" in line)
    return bool(_KEY_AND_VALUE.match(line)) or (is_remark and not any(map(is_tag, line.split()[1:])))


def is_header(line: str) -> bool:
    *others, last = fields_of(line)
    return any(map(_TOKEN_HEADING.fullmatch, others)) and _TAG_HEADING.fullmatch(last) is not None


def with_blank_tokens(rows: dict[str, list[str]]) -> dict[str, list[str]]:
    """A line that starts with white space and lacks a field has a blank token, as spaCy makes of two spaces."""
    width = min((len(fields) for line, fields in rows.items() if not line[0].isspace()), default=0)
    return {line: [""] * (line[0].isspace() and len(fields) < width) + fields for line, fields in rows.items()}


def with_prefixed_tags(rows: dict[str, list[str]]) -> dict[str, list[str]]:
    """Rewrite a last column of bare labels, bare prefixes or other spellings, and any such columns just before it."""
    widths = [len(fields) for fields in rows.values() if len(fields) > 1 and fields[-1] == "O"]
    ends = {fields[-1] if len(fields) > 1 else "" for fields in rows.values()}
    if not (widths or ends <= _PREFIXES or _respelled(ends)):
        return rows
    if any(map(TAG.fullmatch, ends)):
        return rows
    last = max(widths, default=min(map(len, rows.values()), default=2)) - 1
    # What is beyond the width of the lines without an entity is the rest of a label with spaces.
    rows = {
        line: [*fields[:last], " ".join(fields[last:])] if fields[last:] else fields for line, fields in rows.items()
    }
    whole = [fields for fields in rows.values() if len(fields) > last]
    for index in range(last, 0, -1):
        values = [fields[index] for fields in whole]
        if respelled := _respelled(values):
            for fields in whole:
                fields[index] = respelled.get(fields[index], fields[index])
            continue
        if index < last and (any(map(TAG.fullmatch, values)) or 2 * values.count("O") < len(values)):
            break
        are_prefixes = _PREFIXES.issuperset(value for value in values if value not in _NO_TAG)
        for fields in (fields for fields in whole if fields[index] not in _NO_TAG):
            fields[index] = f"{fields[index]}-{_UNTYPED}" if are_prefixes else f"{BARE}-{fields[index]}"
    return rows


def holds_conll(path: Path) -> bool:
    """Whether a file of another extension has a token and its tags on each line. A few odd lines may occur."""
    try:
        head = list(islice(TextFile(path).lines(), _LINES_TO_CHECK))
    except InputError, OSError:
        # That is for the file's reader to name.
        return False
    lines = [line.strip() for line in head if line.strip() and not line.startswith(("#", "-DOCSTART-"))]
    return bool(_other_format(head)) or are_tagged([_last_fields(line) for line in lines]) or _have_bare_labels(lines)


def are_tagged(cells_by_line: Sequence[Collection[str]]) -> bool:
    tagged = [tags for cells in cells_by_line if (tags := list(filter(PLAIN_TAG.fullmatch, cells)))]
    # Tags of one kind alone, such as a column of O, may be blood groups.
    prefixes = {tag[0] for tags in tagged for tag in tags}
    return len(tagged) >= max(2, 0.9 * (len(cells_by_line) - 1)) and len(prefixes) > 1


def check_dialect(path: Path) -> None:
    if problem := _other_format(list(islice(TextFile(path).lines(), _LINES_TO_CHECK))):
        raise InputError(f"{path}: {problem}")


def _other_format(lines: list[str]) -> str | None:
    if lines and lines[0].startswith("#FORMAT=WebAnno"):
        return "is WebAnno TSV, which cannot be read; in INCEpTION or WebAnno, export as CoNLL 2002"
    first = next((line.rstrip("\r\n") for line in lines if line.strip() and not line.startswith("#")), "")
    if _CONLL_U.fullmatch(first) and not PLAIN_TAG.fullmatch(first.rpartition("\t")[2]):
        return "is CoNLL-U, which has no column for entities; export as CoNLL 2002, a token and its tag on each line"
    return None


def _respelled(column: Collection[str]) -> dict[str, str]:
    """`B-Type` for each `B_Type` or `Type-B`. The whole column must agree, since `B_Cell` may be a bare label."""
    cells = set(column).difference(_NO_TAG)
    for spelling in _OTHER_SPELLINGS:
        if all(spelling.fullmatch(tag) for cell in cells for tag in cell.split("|")):
            return {
                cell: "|".join(spelling.sub(r"\g<prefix>-\g<type>", tag) for tag in cell.split("|")) for cell in cells
            }
    return {}


def _with_whole_types(words: list[str]) -> list[str]:
    """Words after the last tag are the rest of its type, as in `B-Signo o síntoma`, unless that is a phrase chunk."""
    tags = [index for index, word in enumerate(words) if word[0] in _PREFIXES and TAG.fullmatch(word)]
    if not tags or is_tag(words[-1]) or PHRASE.fullmatch(words[tags[-1]][2:]):
        return words
    return [*words[: tags[-1]], " ".join(words[tags[-1] :])]


def _last_fields(line: str) -> list[str]:
    """Between spaces only the last field counts, because a sentence in capitals may hold an O."""
    token, *fields = fields_of(line)
    if "\t" in line:
        return [] if " " in token else [field.split()[0] for field in fields]
    return (fields or [token])[-1].split()[:1]


def _have_bare_labels(lines: list[str]) -> bool:
    rows = [fields_of(line) for line in (lines[1:] if lines and is_header(lines[0]) else lines)]
    outside = [len(fields) for fields in rows if len(fields) > 1 and fields[-1] == "O" and " " not in fields[0]]
    if len(outside) < max(2, len(rows) / 3) or len(set(outside)) > 1:
        return False
    labels = {" ".join(fields[outside[0] - 1 :]) for fields in rows} - {"O", ""}
    # Short labels, such as A and AB, are a table's values.
    return bool(labels) and (labels <= _PREFIXES or min(map(len, labels)) > 2)
