"""evalcard inspect"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import AsJson, ConfigFile
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import plural


def inspect(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Raw logs or imported transcripts.")],
    show: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Print the conversation numbered N.")
    ] = None,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Only transcripts that hold TEXT, and where they do.")
    ] = None,
    as_json: AsJson = False,
    config: ConfigFile = None,
) -> None:
    """Show each transcript's turns, tool calls, tokens and duration.

    Example: evalcard inspect session.jsonl --show 1
    """
    from evalcard.evidence.transcripts import display, summary
    from evalcard.evidence.transcripts.open_log import read_transcripts
    from evalcard.model.config import Config

    if search == "":
        raise typer.BadParameter("give the text to look for", param_hint="--search")
    settings = Config.load(config)
    redact, personal = settings.redact, settings.defaults.redact_personal_data
    found = (
        (path, each)
        for path in files
        for each in read_transcripts(path, redact=redact, personal=personal, warn=console.warn)
    )
    rows, shown, number = [], None, 0
    for number, (path, transcript) in enumerate(found, start=1):
        if show not in (None, number):
            continue
        row = {"number": number, "file": str(path)} | summary.summarise(transcript)
        if search:
            row["matches"] = list(summary.search(transcript, search))
        if not search or row["matches"]:
            rows.append(row)
            shown = transcript if show else None
    if show and show > number:
        raise EvalcardError(f"--show {show}: the files hold only {plural(number, 'transcript')}")
    if as_json:
        whole = {"transcript": shown.model_dump(mode="json", exclude_none=True)} if shown else {}
        console.print_json([row | whole for row in rows])
    elif rows:
        for line in chain(display.table(rows), display.conversation(shown) if shown else ()):
            console.say(line.replace("\n", " "))
    else:
        console.tell("No transcript holds that text.")
