"""What the commands that study annotated texts have in common."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from ..display import check_page_name
from ..formats import check_output

TEXTS_HELP = "A BRAT folder, or a file or folder of CoNLL, JSON Lines or an annotation tool's export."
FoldOption = Annotated[
    list[str] | None, typer.Option(metavar="FINE[,FINE]=PARENT", help="Count some types as another. Repeatable.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
PredictionsOption = Annotated[Path | None, typer.Option(help="The same texts, already tagged, in place of a model.")]


def check_page(path: Path | None, *sources: Path | None) -> None:
    if path:
        for source in sources:
            check_output(check_page_name(path), source, any_format=True)


def print_json(values: Mapping[str, Any]) -> None:
    print(json.dumps(values, indent=2))
