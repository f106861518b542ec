"""evalcard grade"""

import os
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import At, ConfigFile, Into, inputs_from
from evalcard.cli.scenario_options import choose_scenarios
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import one_line, plural

if TYPE_CHECKING:
    from evalcard.evidence.checks.rubric import Judge
    from evalcard.evidence.grading.contract import Breach
    from evalcard.model.config import Config
    from evalcard.model.run import Run

_MOST_OF_A_KIND = 10


def grade(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="PATH",
            help="A replay's folder (default: the newest) or, with --transcript, scenario files.",
        ),
    ] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answers from an outside runner.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="A candidate that grades itself breaks the contract.")
    ] = False,
    transcript: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A log, imported transcripts, or a folder of them. Repeatable."),
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="The scenario that the transcripts attempt.")
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="The transcripts' suite.")] = None,
    candidate: Annotated[
        str | None, typer.Option(metavar="NAME", help="Their candidate. Default: client/model.")
    ] = None,
    no_text: Annotated[
        bool, typer.Option("--no-text", help="Keep no input, output or conversation.")
    ] = False,
    into: Into = None,
    config: ConfigFile = None,
    at: At = None,
) -> None:
    """Score a replay's answers, or transcripts, and write a run file.

    Answers that break the replay's contract exit with 2, and no run is written.

    Example: evalcard grade scenarios/ --transcript session.jsonl
    """
    from evalcard.evidence.checks.rubric import Judge

    inputs = inputs_from(None, config, at)
    if transcript and (answers or strict):
        raise EvalcardError("--answers and --strict are for a replay, not for --transcript")
    if not transcript and (scenario or suite or candidate or at or len(paths or ()) > 1):
        raise EvalcardError(
            "a replay is one folder; --scenario, --suite, --candidate and --at are only for --transcript"
        )
    with closing(Judge(inputs.config)) as judge:
        if transcript:
            from evalcard.evidence.grading.transcript_run import Grading, grade_transcripts

            suite, _, scenarios = choose_scenarios(paths, suite, inputs.config)
            grading = Grading(
                suite=suite,
                scenarios=scenarios,
                chosen=scenario,
                candidate=candidate,
                at=inputs.at,
                config=inputs.config,
                warn=console.warn,
            )
            run = grade_transcripts(transcript, grading, judge)
        else:
            run = _grade_replay(paths[0] if paths else None, answers, strict, inputs.config, judge)
    for trial in run.trials or () if no_text else ():
        trial["input"] = trial["output"] = trial["transcript"] = None
    # Checks are refined by grading the same transcripts again, so that run is replaced.
    _save(run, into, inputs.config, replacing=bool(transcript))


def _grade_replay(
    folder: Path | None, answers: Path | None, strict: bool, config: "Config", judge: "Judge"
) -> "Run":
    from evalcard.evidence.grading import contract, replay_run
    from evalcard.evidence.replay.storage import open_replay
    from evalcard.ingest.ci import current_job
    from evalcard.ingest.scenarios import read_scenarios

    saved = open_replay(folder, config)
    scenarios = read_scenarios(map(config.resolve, saved.manifest.scenarios))
    records, breaches = contract.read_answers(answers or saved.answers_file)
    if breaches := [*breaches, *contract.breaches(records, saved.manifest, scenarios, strict=strict)]:
        _print_breaches(breaches, config)
        raise typer.Exit(console.SAID_NO)
    job = current_job(os.environ)
    return replay_run.grade(
        list(records.values()), saved.manifest, scenarios, config, judge, job, console.warn
    )


def _save(run: "Run", into: Path | None, config: "Config", *, replacing: bool = False) -> None:
    from evalcard.ingest.save import save_run

    path = save_run(run, into or config.runs_folder, config.redactor(run.suite), replacing=replacing)
    outcomes = Counter(trial["outcome"] for trial in run.trials or ())
    counts = ", ".join(
        f"{outcomes[word]} {word}" for word in ("pass", "fail", "error", "skip") if outcomes[word]
    )
    console.say(f"Wrote {path}: {plural(outcomes.total(), 'trial')} ({counts}).")
    for note in dict.fromkeys(note for trial in run.trials or () for note in trial.get("notes") or ()):
        if note.startswith("not judged: "):
            console.warn(f"{note} The run is incomplete.")


def _print_breaches(breaches: "list[Breach]", config: "Config") -> None:
    from evalcard.model.redaction import Redactor

    console.say(f"BREACH  No run was written: {plural(len(breaches), 'breach', 'breaches')} of the contract.")
    for kind, count in Counter(breach.kind for breach in breaches).items():
        for breach in [each for each in breaches if each.kind == kind][:_MOST_OF_A_KIND]:
            console.say(f"  {kind}: {Redactor(config.redact).text(one_line(breach.message))}")
        if count > _MOST_OF_A_KIND:
            console.say(f"  {kind}: and {count - _MOST_OF_A_KIND:,} more")
