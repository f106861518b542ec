"""evalcard review"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, CandidateName, ConfigFile, Paths, SuiteName, inputs_from


def review(
    sample: Annotated[int, typer.Option(metavar="N", min=1, max=10**6, help="How many answers to draw.")],
    paths: Paths = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new CSV file. Default: standard output.")
    ] = None,
    suite: SuiteName = None,
    candidate: CandidateName = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another number draws other answers.")] = 0,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Draw answers at random for people to grade, to check the judge.

    The CSV holds each question and answer, whatever `publish` says, but not the judge's verdict.

    Example: evalcard review --sample 60 --out reviews/march.csv
    """
    from evalcard.publish.reports.review_sheet import draw, write_sheet
    from evalcard.support.errors import EvalcardError
    from evalcard.support.files import drafting
    from evalcard.support.formatting import plural

    if out and out.exists():
        raise EvalcardError(f"{out}: it exists, and may hold reviews; choose another --out")
    inputs = inputs_from(paths, config, at)
    answers = draw(inputs, sample, seed, suite, candidate)
    if out is None:
        write_sheet(sys.stdout, answers)
        return
    # Excel takes a file without the byte order mark for one in the local code page.
    with drafting(out) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        write_sheet(file, answers)
    console.say(f"Wrote {plural(len(answers), 'answer')} to {out}.")
    console.say("Write pass or fail under `outcome`, and save it as CSV UTF-8.")
    if out.resolve() not in map(Path.resolve, inputs.config.review_files()):
        console.say("Then list it under `reviews` in evalcard.toml.")
