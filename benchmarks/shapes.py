"""Time this checkout on each shape of project, beside an earlier commit. Prints a Markdown table."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import workload
from benchmarks.measuring import EVALCARD, keep_compiled_modules, measure

RELEASED = "796b4af"

_ROOT = Path(__file__).parent.parent
_WITHOUT_FORK = (
    "import sys; from evalcard.cli.main import main; from evalcard.support import parallel; "
    "parallel.FEWEST_ITEMS = sys.maxsize; sys.exit(main())"
)


class Shape(NamedTuple):
    write: Callable[[Path, int], None]
    size: int
    commands: Sequence[str] = ("build",)


SHAPES = {
    "text": Shape(workload.text, 14, ("build", "gate")),
    "wide": Shape(workload.wide, 14_000),
    "commits": Shape(workload.commits, 5000, ("build", "gate")),
    "suites": Shape(workload.suites, 40),
    "new-names": Shape(workload.new_names, 60),
    "candidates": Shape(workload.candidates, 30),
    "year": Shape(workload.year, 365, ("build", "gate", "diff")),
    "inspect-log": Shape(workload.inspect_log, 10_000, ("gate large.eval",)),
    "agent-log": Shape(workload.agent_log, 200, ("import claude large.jsonl --out site/log.jsonl",)),
}
ON_REQUEST = {"large-year": Shape(workload.large_year, 2000)}


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float
    site_mb: float
    largest_page_kb: float


def install_released(folder: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", _ROOT, folder], check=True)
    for command in (
        ["git", "checkout", "--quiet", RELEASED],
        [sys.executable, "-m", "venv", ".venv"],
        [".venv/bin/pip", "install", "--quiet", "--constraint", "constraints.txt", "."],
    ):
        subprocess.run(command, cwd=folder, check=True)
    return folder


def run_once(command: Sequence[str], project: Path) -> Figures:
    shutil.rmtree(project / "site", ignore_errors=True)
    seconds, cpu_seconds, peak = measure(command, project)
    sizes = {path: path.stat().st_size for path in (project / "site").rglob("*") if path.is_file()}
    page = max((size for path, size in sizes.items() if path.suffix == ".html"), default=0)
    return Figures(seconds, cpu_seconds, peak / 1e6, sum(sizes.values()) / 1e6, page / 1e3)


def compare(programs: Sequence[Sequence[str]], command: str, project: Path, rounds: int) -> list[str]:
    """The two take turns, so that a busy minute costs both alike."""
    turns = [[run_once([*each, *command.split()], project) for each in programs] for _ in range(rounds)]
    old, new = (Figures(*map(median, zip(*own, strict=True))) for own in zip(*turns, strict=True))
    cells = [f"{before:,.1f} → {after:,.1f}" if after else "" for before, after in zip(old, new, strict=True)]
    return [f"{old.seconds / new.seconds:.1f}×", *cells]


def _chosen(word: str) -> tuple[str, Shape]:
    name, _, size = word.partition("=")
    if (shape := (SHAPES | ON_REQUEST).get(name)) is None:
        raise argparse.ArgumentTypeError(f"the shapes are {', '.join(SHAPES | ON_REQUEST)}")
    return name, shape._replace(size=int(size or shape.size))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=_chosen, metavar="SHAPE[=SIZE]", default=SHAPES.items())
    parser.add_argument("--rounds", type=int, default=1, help="report the median of so many")
    against = parser.add_mutually_exclusive_group()
    against.add_argument(
        "--released", type=Path, metavar="DIR", help=f"a checkout of {RELEASED} with a .venv"
    )
    against.add_argument(
        "--without-fork", action="store_true", help="compare with this checkout in one process"
    )
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.without_fork:
            other = [sys.executable, "-c", _WITHOUT_FORK]
        else:
            released = options.released or install_released(Path(scratch, "released"))
            other = [str(released.absolute() / ".venv/bin/python"), "-m", "evalcard"]
        keep_compiled_modules(Path(scratch))
        workload.year(Path(scratch, "warm-up"), 1)
        compare((other, EVALCARD), "build", Path(scratch, "warm-up"), 1)
        print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.", end=" ")
        print(f"{'One process' if options.without_fork else RELEASED} → this checkout.\n")
        print(
            "| Shape | Command | Faster by | Seconds | CPU seconds | Memory, MB | Site, MB | Largest page, kB |"
        )
        print("|---|---|--:|--:|--:|--:|--:|--:|", flush=True)
        for name, shape in options.shapes:
            with TemporaryDirectory() as project:
                shape.write(Path(project), shape.size)
                for command in shape.commands:
                    cells = compare((other, EVALCARD), command, Path(project), options.rounds)
                    print(
                        "|", " | ".join([f"{name} {shape.size}", command.split()[0], *cells]), "|", flush=True
                    )


if __name__ == "__main__":
    main()
