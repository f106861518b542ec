"""evalcard import"""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalcard.cli import console
from evalcard.cli.options import ConfigFile
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import plural

if TYPE_CHECKING:
    from evalcard.evidence.transcripts.draft import Draft


def import_logs(
    client: Annotated[
        Literal["claude", "codex", "copilot", "atif", "agentv"],
        typer.Argument(
            metavar="CLIENT", help="claude, codex or copilot; or atif or agentv, for their transcripts."
        ),
    ],
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="The client's logs.")] = None,
    discover: Annotated[
        Literal["latest", "all"] | None,
        typer.Option(metavar="latest|all", help="Read from the client's own folder instead."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The file to replace. Default: stdout.")
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Turn a coding agent's logs into redacted transcripts. Each line is one ATIF trajectory.

    Example: evalcard import claude --discover latest --out session.jsonl
    """
    from evalcard.evidence.transcripts import discovery, writing
    from evalcard.evidence.transcripts.cleaning import Cleaner
    from evalcard.evidence.transcripts.open_log import read_drafts
    from evalcard.model.config import Config

    if bool(files) == bool(discover):
        raise EvalcardError("either name the logs to import, or pass --discover latest or --discover all")
    settings = Config.load(config)
    cleaner = Cleaner(settings.redact, personal=settings.defaults.redact_personal_data)
    paths = files or discovery.discover(client, newest_first=discover == "latest")
    _refuse_input(out, paths)
    logs = (
        _discovered(paths, client, only_latest=discover == "latest")
        if discover
        else (read_drafts(path, warn=console.warn, client=client) for path in paths)
    )
    written = 0
    with writing.replacing(out) if out else nullcontext(sys.stdout.buffer) as stream:
        for drafts in map(cleaner.cleaned, logs):
            for draft in drafts:
                _refuse_input(out, [each.path for each in draft.family()])
                writing.write_line(draft, stream)
                written += 1
            # Or they would stay in memory while the next log is read.
            del drafts, draft
        if not written:
            raise EvalcardError("none of the logs found holds a conversation; name the files to import")
        stream.flush()
    if cleaner.secrets:
        console.warn(f"{plural(cleaner.secrets, 'secret-shaped value')} redacted")
    if out:
        console.tell(f"Wrote {plural(written, 'transcript')} to {out}")


def _discovered(paths: list[Path], client: str, *, only_latest: bool) -> Iterator[list["Draft"]]:
    """Read the logs that were found.

    An unreadable one is only a warning, since clients leave empty sessions behind.
    """
    from evalcard.evidence.transcripts.open_log import read_drafts

    embedded: set[Path] = set()
    for path in paths:
        if path.absolute() in embedded:
            continue
        try:
            drafts = list(read_drafts(path, warn=console.warn, client=client))
        except EvalcardError as error:
            console.warn(f"{str(error).rpartition('; ')[0] or error}; skipped")
            continue
        embedded.update(each.path.absolute() for draft in drafts for each in draft.family())
        yield drafts
        del drafts
        if only_latest:
            return


def _refuse_input(out: Path | None, inputs: list[Path]) -> None:
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise EvalcardError(f"{out}: this is one of the logs being read; give --out another file")
