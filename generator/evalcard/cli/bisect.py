"""evalcard bisect"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import AsJson, At, CandidateName, ConfigFile, Paths, SuiteName, inputs_from
from evalcard.cli.rerun_options import (
    Command,
    DryRun,
    MaxTrials,
    Timeout,
    WhichHarness,
    estimate,
)
from evalcard.evidence.programs import parse_command
from evalcard.evidence.reruns.limits import TIMEOUT_SECONDS
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed, one_line, plural

if TYPE_CHECKING:
    from evalcard.evidence.reruns.bisecting import Verdict
    from evalcard.evidence.reruns.repository import Range, Repository
    from evalcard.evidence.reruns.target import Target

_MOST_COMMITS = 10


def bisect(
    command: Command,
    paths: Paths = None,
    harness_name: WhichHarness = None,
    scenario: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Only this scenario. Default: the newest open incident's."),
    ] = None,
    suite: SuiteName = None,
    candidate: CandidateName = None,
    save: Annotated[bool, typer.Option("--save", help="Store the result for the incident's page.")] = False,
    max_trials: MaxTrials = 200,
    timeout: Timeout = TIMEOUT_SECONDS,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Find the commit behind an incident, or show that none is. Exit with 2 if that stays unclear.

    Example: evalcard bisect --harness pytest --command "pytest evals" --save
    """
    from evalcard.evidence.reruns.bisecting import Bisector, Verdict, attempt
    from evalcard.evidence.reruns.harness import Harness
    from evalcard.evidence.reruns.repository import Repository
    from evalcard.evidence.reruns.target import choose
    from evalcard.health.project import assess
    from evalcard.model.bisection import SUFFIX, Bisection, bisections_of
    from evalcard.support.files import write_whole
    from evalcard.support.slugs import slug
    from evalcard.warehouse.loading import load

    inputs = inputs_from(paths, config, at).without_answers()
    harness = Harness(parse_command(command), timeout, inputs.config, [inputs], harness_name)
    with load(inputs) as warehouse:
        target = choose(assess(warehouse), suite, candidate, scenario)
    repository, names = Repository(Path.cwd()), list(target.bars)
    span, wider = _ranges(target, repository)
    bisector = Bisector(
        attempt=lambda commit, trials: attempt(target, harness, repository, commit, trials),
        scenarios=len(names),
        before=target.before,
        after=target.after,
        budget=max_trials,
        tell=lambda line: console.tell(one_line(line)),
    )
    usual = bisector.usual_trials(len(span.commits) - 1)
    (console.tell if as_json or not dry_run else console.say)(_plan(target, span, usual, max_trials))
    if dry_run:
        return
    repository.tidy()
    verdict, widest = bisector.find(span, wider), wider or span
    results = [*inputs.locations, inputs.site]
    if verdict.cause == "outside" and (
        why := repository.why_commits_ran_alike(widest, harness.command, results)
    ):
        verdict = Verdict("unclear", widest.commits[1:], f"Every commit fails, but {why}")
    result = Bisection(
        cause=verdict.cause,
        commit=verdict.commits[0] if verdict.cause == "commit" else None,
        trials=bisector.trials,
        range=verdict.commits,
        scenarios=names,
        at=datetime.now(UTC).replace(microsecond=0),
    )
    (console.tell if as_json else console.say)(_describe(verdict, result.trials, repository))
    if as_json:
        console.print_json(result.model_dump(include={"cause", "commit", "trials", "range"}))
    if save:
        bad = target.bad
        start = bisections_of(inputs.config.runs_folder, bad.suite, bad.candidate, bad.run_at)
        path = Path(f"{start}{f'.{slug(scenario)}' if scenario else ''}{SUFFIX}")
        write_whole(path, f"{result.model_dump_json()}\n")
        console.tell(f"Saved {path}. Commit it, and the incident's page shows it.")
    if verdict.cause == "unclear":
        raise typer.Exit(console.SAID_NO)


def _ranges(target: "Target", repository: "Repository") -> "tuple[Range, Range | None]":
    """Return the commits from the last good run to the first bad one, and a wider range from the run before."""
    good, bad = target.good, target.bad
    if not good.commit or not bad.commit:
        which, run = ("first bad", bad) if good.commit else ("last good", good)
        raise EvalcardError(
            f"the {which} run, {one_line(run.run)}, records no commit; "
            "add its results again with `evalcard add --commit SHA`, or set `commit` in its run file"
        )
    span = repository.between(good.commit, bad.commit)
    if target.earlier and target.earlier.commit:
        with suppress(EvalcardError):
            wider = repository.between(target.earlier.commit, bad.commit)
            return span, wider if span.commits[0] in wider.commits[1:] else None
    return span, None


def _plan(target: "Target", span: "Range", usual: int, most: int) -> str:
    good, *commits = span.commits
    costs = [estimate(None if target.trial_cost is None else target.trial_cost * n) for n in (usual, most)]
    lines = [
        f"{target.subject.suite} / {target.subject.candidate}: {target.title}.",
        f"Rerunning {listed(list(target.bars))} over {plural(len(commits), 'commit')}, "
        f"{good[:8]}..{span.commits[-1][:8]}.",
        f"A clear break takes some {plural(usual, 'trial')} ({costs[0]}); the most is {most:,} ({costs[1]}).",
    ]
    return "\n".join(map(one_line, lines))


def _describe(verdict: "Verdict", trials: int, repository: "Repository") -> str:
    lines = [f"{verdict.cause.upper()}  {verdict.why} It took {plural(trials, 'trial')}."]
    lines += (
        f"  {each[:12]} {one_line(repository.subject(each))}" for each in verdict.commits[:_MOST_COMMITS]
    )
    if len(verdict.commits) > _MOST_COMMITS:
        lines.append(f"  And {len(verdict.commits) - _MOST_COMMITS:,} more; --json lists all.")
    if verdict.cause == "outside":
        lines.append("  That holds if the command reads its prompts and code from its working folder.")
    return "\n".join(lines)
