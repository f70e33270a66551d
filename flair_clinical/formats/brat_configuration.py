"""`annotation.conf`, without which BRAT marks every annotation as an error and offers no type to choose."""

import re
from collections import defaultdict

from ..records import Document


def brat_name(name: str) -> str:
    return re.sub(r"\s", "_", name)


class Configuration:
    """Gathers the names that documents use. Any entity may nest and take any detail, as a corrector may need it to."""

    def __init__(self) -> None:
        self._subtypes: dict[str, set[str]] = defaultdict(set)
        self._values: dict[str, set[str]] = defaultdict(set)
        self._relations: set[tuple[str, ...]] = set()

    def add(self, document: Document) -> None:
        for entity in document.entities:
            self._subtypes[brat_name(entity.type)].add(brat_name(entity.subtype or entity.type))
            for attribute in entity.attributes:
                name, _, value = brat_name(attribute).partition("=")
                self._values[name].update([value] if value else [])
        self._relations.update(
            tuple(map(brat_name, (relation.type, *relation.roles))) for relation in document.relations
        )

    def text(self) -> str:
        lines = ["[entities]"]
        for name, subtypes in sorted(self._subtypes.items()):
            lines += [name, *(f"\t{subtype}" for subtype in sorted(subtypes - {name}))]
        lines += ["", "[relations]", "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
        lines += [f"{name}\t{head}:<ENTITY>, {tail}:<ENTITY>" for name, head, tail in sorted(self._relations)]
        lines += ["", "[events]", "", "[attributes]"]
        for name, values in sorted(self._values.items()):
            lines.append(f"{name}\tArg:<ENTITY>" + (f", Value:{'|'.join(sorted(values))}" if values else ""))
        return "".join(f"{line}\n" for line in lines)
