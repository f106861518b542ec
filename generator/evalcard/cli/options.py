"""Arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console

if TYPE_CHECKING:
    from evalcard.ingest.collect import Inputs

Paths = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", help="Result files or folders. Default: `data` in the configuration."),
]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The configuration. Default: evalcard.toml.")
]
At = Annotated[
    str | None,
    typer.Option(
        "--at", metavar="TIME", help="Dates files that hold no time and have no date in their path."
    ),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The site's folder. Default: `out` in the configuration."),
]
Into = Annotated[
    Path | None,
    typer.Option("--into", metavar="DIR", help="Where to write. Default: the first `data` folder."),
]
SuiteName = Annotated[str | None, typer.Option("--suite", metavar="NAME", help="Only this suite.")]
CandidateName = Annotated[
    str | None, typer.Option("--candidate", metavar="NAME", help="Only this candidate.")
]
Against = Annotated[
    Path | None,
    typer.Option(
        "--against", metavar="PATH", help="The main branch's results, to compare the new runs with."
    ),
]
Baseline = Annotated[
    str | None,
    typer.Option(
        "--baseline",
        metavar="NAME",
        help="With --against, the candidate to compare them with. Default: the same name, else the same model, "
        "else one that it left out, else the headline.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def check_baseline(baseline: str | None, against: Path | None) -> None:
    if baseline and not against:
        raise typer.BadParameter("it needs --against", param_hint="--baseline")


def inputs_from(
    paths: list[Path] | None, config: Path | None, at: str | None, out: Path | None = None
) -> "Inputs":
    from evalcard.ingest.collect import Inputs
    from evalcard.model.config import Config
    from evalcard.support.times import parse_time

    try:
        moment = None if at is None else parse_time(at)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--at") from None
    return Inputs(
        config=Config.load(config),
        paths=paths or (),
        at=moment,
        out=out,
        track=console.track,
        warn=console.warn,
    )
