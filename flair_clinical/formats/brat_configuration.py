"""`annotation.conf`, without which BRAT marks every annotation as an error and offers no type to choose."""

from collections import defaultdict
from itertools import chain
from pathlib import Path

from ..records import Document
from .brat_names import brat_name, write_labels


class Configuration:
    """Gathers the names that documents use. Any entity may nest and take any detail, as a corrector may need it to."""

    def __init__(self) -> None:
        self._subtypes: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, set[str]] = defaultdict(set)
        self._relations: set[tuple[str, ...]] = set()

    def add(self, document: Document) -> None:
        for entity in document.entities:
            self._subtypes[entity.type].add(entity.subtype or entity.type)
            for attribute in entity.attributes:
                name, _, value = attribute.partition("=")
                self._values[name].update([value] if value else [])
        self._relations.update((relation.type, *relation.roles) for relation in document.relations)

    def write(self, folder: Path) -> None:
        (folder / "annotation.conf").write_bytes("".join(f"{line}\n" for line in self._lines()).encode())
        names = chain(self._subtypes, *self._subtypes.values(), self._values, *self._values.values(), *self._relations)
        write_labels(set(names), folder)

    def _lines(self) -> list[str]:
        lines = ["[entities]"]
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
