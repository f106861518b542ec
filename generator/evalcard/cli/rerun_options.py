"""What `confirm` and `bisect` share."""

from typing import Annotated

import typer

from evalcard.evidence.reruns.limits import HarnessName
from evalcard.support.formatting import money

Command = Annotated[
    str,
    typer.Option(
        "--command",
        metavar="PROGRAM",
        help="With --harness, your usual command. Without, one that runs each scenario in $EVALCARD_SCENARIOS "
        "$EVALCARD_TRIALS times, and writes into $EVALCARD_OUT.",
    ),
]
WhichHarness = Annotated[
    HarnessName | None,
    typer.Option("--harness", help="What the command runs, so that evalcard can choose its scenarios."),
]
MaxTrials = Annotated[
    int, typer.Option("--max-trials", metavar="N", min=1, help="The most trials to ask for.")
]
Timeout = Annotated[
    float,
    typer.Option("--timeout", metavar="SECONDS", min=0.001, max=1e6, help="For one call of the command."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan and its cost, and run nothing.")]


def estimate(cost: float | None) -> str:
    return "cost unknown" if cost is None else f"about {money(cost)}"
