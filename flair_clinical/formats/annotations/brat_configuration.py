"""`annotation.conf`, without which BRAT marks every annotation as an error and offers no type to choose."""

from collections import defaultdict
from functools import cache
from itertools import chain
from pathlib import Path

from ...records import Document
from ...records.limits import MAX_TEXT_CHARACTERS
from ...records.statuses import Status
from ..text_files import read_text
from .brat_answers import STATUS_ATTRIBUTE
from .brat_fragments import cut_at_line_breaks
from .brat_names import LABELS_FILE, brat_name, may_be_changed, read_labels, write_labels

_FILE = "annotation.conf"
# Without this line fragments stay as they are, because published corpora count such entities as discontinuous.
_JOIN_FRAGMENTS = "# flair_clinical: fragments that only line breaks part are one continuous entity"


class Configuration:
    """Collects the names that documents use. It lets any entity nest and take any detail, so as not to limit edits."""

    def __init__(self) -> None:
        self._subtypes: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, set[str]] = defaultdict(set)
        self._relations: set[tuple[str, ...]] = set()
        self._has_cut_entity = False

    def add(self, document: Document) -> None:
        for entity in document.entities:
            self._subtypes[entity.type].add(entity.subtype or entity.type)
            self._has_cut_entity |= cut_at_line_breaks(document.text, entity.pieces) != entity.pieces
            for attribute in entity.attributes:
                name, _, value = attribute.partition("=")
                self._values[name].update([value] if value else [])
        if STATUS_ATTRIBUTE in self._values:
            self._values[STATUS_ATTRIBUTE].update(status.value for status in Status)
        self._relations.update((relation.type, *relation.roles) for relation in document.relations)

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_bytes("".join(f"{line}\n" for line in self._lines()).encode())
        names = chain(self._subtypes, *self._subtypes.values(), self._values, *self._values.values(), *self._relations)
        write_labels(set(names), folder)

    def _lines(self) -> list[str]:
        lines = [_JOIN_FRAGMENTS, "[entities]"] if self._has_cut_entity else ["[entities]"]
        for name, subtypes in sorted(self._subtypes.items()):
            lines += [brat_name(name), *(f"\t{brat_name(subtype)}" for subtype in sorted(subtypes - {name}))]
        lines += ["", "[relations]", "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
        for relation in sorted(self._relations):
            name, head, tail = map(brat_name, relation)
            lines.append(f"{name}\t{head}:<ENTITY>, {tail}:<ENTITY>")
        lines += ["", "[events]", "", "[attributes]"]
        for name, values in sorted(self._values.items()):
            choices = "|".join(map(brat_name, sorted(values)))
            lines.append(f"{brat_name(name)}\tArg:<ENTITY>" + (f", Value:{choices}" if values else ""))
        return lines


class ConfigurationReader:
    """What the configuration in an `.ann` file's folder, or in one above it, says about reading that file."""

    def __init__(self) -> None:
        self._labels, self._joins = cache(read_labels), cache(_joins_fragments)

    def real_name(self, name: str, annotation_path: Path) -> str:
        labels = map(self._labels, _candidate_paths(LABELS_FILE, annotation_path) if may_be_changed(name) else ())
        return next((real_names[name] for real_names in labels if name in real_names), name)

    def joins_fragments(self, annotation_path: Path) -> bool:
        nearest = next(filter(Path.is_file, _candidate_paths(_FILE, annotation_path)), None)
        return nearest is not None and self._joins(nearest)


def _candidate_paths(file_name: str, annotation_path: Path) -> list[Path]:
    """Where to look for a configuration file: above the annotation file and, if that is a link, above its target."""
    return [folder / file_name for folder in (*annotation_path.absolute().parents, *annotation_path.resolve().parents)]


def _joins_fragments(path: Path) -> bool:
    return _JOIN_FRAGMENTS in read_text(path, MAX_TEXT_CHARACTERS)
