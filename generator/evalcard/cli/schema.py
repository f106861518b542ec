"""evalcard schema"""

from typing import Annotated, Literal, get_args

import typer

from evalcard.cli import console

FileKind = Literal[
    "run", "config", "scenario", "answer", "decision", "registry", "prescreen", "watch-report", "audit"
]


def schema(
    kind: Annotated[
        FileKind, typer.Argument(metavar="|".join(get_args(FileKind)), help="Which file.")
    ] = "run",
) -> None:
    """Print the JSON Schema of a file format.

    Example: evalcard schema run > run.schema.json
    """
    from evalcard.cli.file_schemas import json_schema

    console.print_json(json_schema(kind))
