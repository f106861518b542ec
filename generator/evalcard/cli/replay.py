"""evalcard replay"""

import json
import math
import os
import shlex
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcard.cli import console
from evalcard.cli.options import ConfigFile, inputs_from
from evalcard.cli.scenario_options import ScenarioPaths, choose_scenarios
from evalcard.evidence.programs import parse_command
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import money, one_line, plural, shorten

if TYPE_CHECKING:
    from evalcard.evidence.replay.running import Progress
    from evalcard.evidence.replay.storage import SavedReplay
    from evalcard.ingest.collect import Inputs
    from evalcard.model.answer import Adapter, Limits, Request
    from evalcard.model.config import Config
    from evalcard.model.redaction import Redactor
    from evalcard.model.scenario import Scenario


def replay(
    paths: ScenarioPaths = None,
    command: Annotated[
        str | None, typer.Option(metavar="PROGRAM", help="The candidate's program and arguments.")
    ] = None,
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Or its OpenAI-compatible endpoint.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask there.")] = None,
    api_key_env: Annotated[
        str, typer.Option(metavar="NAME", help="The variable that holds the key.")
    ] = "EVALCARD_API_KEY",
    body: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="Add to each request, as in temperature=0. Repeatable."),
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Send a header that is no secret. Repeatable."),
    ] = None,
    header_env: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VARIABLE", help="Send a header from the environment. Repeatable."),
    ] = None,
    candidate: Annotated[
        str | None, typer.Option(metavar="NAME", help="The candidate's name. Default: the model.")
    ] = None,
    suite: Annotated[str | None, typer.Option(metavar="NAME", help="The suite to replay.")] = None,
    stage: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stage that this run is made for.")
    ] = None,
    trials: Annotated[int, typer.Option("--trials", "-n", min=1, help="Trials per scenario.")] = 1,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the first so many scenarios.")] = None,
    probe: Annotated[
        bool, typer.Option("--probe", help="Only try the setup: the run is shown, but never counts.")
    ] = False,
    timeout: Annotated[
        float | None, typer.Option(min=0.001, max=1e6, help="Seconds allowed for one trial. Default: 120.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(min=1, max=256, help="Trials at once. Default: 4.")
    ] = None,
    max_usd: Annotated[
        float | None, typer.Option(min=0, help="Start no trial once this much is spent.")
    ] = None,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="Redact requests that fail the preflight.")
    ] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the requests for an outside runner.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(metavar="DIR", help="Finish an interrupted replay.")] = None,
    config: ConfigFile = None,
) -> None:
    """Put recorded scenarios to a candidate, for `grade` to score. It never sees the expected answers.

    Example: evalcard replay --command "python agent.py" --candidate my-agent -n 3
    """
    from evalcard.evidence.replay import preflight, running, storage
    from evalcard.model.answer import Manifest

    inputs = inputs_from(None, config, None)
    settings = inputs.config
    if resume:
        fixed = (paths, command, base_url, model, candidate, suite, stage, limit, probe, sanitize, export)
        if any(fixed) or body or header or header_env or trials > 1:
            raise EvalcardError(
                "a replay resumes as it began; only --timeout, --concurrency and --max-usd may change"
            )
        saved, scenarios, requests = _reopen(resume, settings)
        redactor = preflight.redactor_for(saved.manifest.adapter, settings)
    else:
        if bool(command) + bool(base_url) + bool(export) != 1:
            raise EvalcardError("give one of --command, --base-url with --model, and --export")
        if not (name := (candidate or model or "").strip()):
            raise EvalcardError("name the candidate with --candidate")
        if (body or header or header_env) and not base_url:
            raise EvalcardError("--body, --header and --header-env are for --base-url")
        adapter = _adapter(
            command=parse_command(command) if command else None,
            base_url=base_url,
            model=model,
            api_key_env=api_key_env,
            body={field: _json_or_text(value) for field, value in _pairs(body, "--body").items()},
            headers=_pairs(header, "--header"),
            header_env=_pairs(header_env, "--header-env"),
        )
        if not export:
            # A mistake in the options should surface before any folder is made.
            running.connect(adapter, timeout=1).close()
        redactor = preflight.redactor_for(adapter, settings)
        suite, places, scenarios = choose_scenarios(paths, suite, settings)
        if silent := [each.name for each in scenarios.values() if not each.prompt.strip()]:
            raise EvalcardError(f"the scenario {silent[0]!r} has no prompt, so it cannot be replayed")
        now = datetime.now(UTC)
        run = storage.new_run_id(now)
        asked, requests = storage.plan(run, list(scenarios.values())[:limit], trials)
        manifest = Manifest(
            run=run,
            suite=suite,
            candidate=name,
            at=now,
            stage=stage,
            evidence=not probe,
            scenarios=[os.path.relpath(place, settings.resolve(".")) for place in places],
            adapter=adapter,
            requests=asked,
        )
        saved = storage.SavedReplay(export or storage.working_folder(settings, run), manifest)
        if sanitize:
            requests = [
                preflight.sanitized(each, scenarios[asked[each.id].scenario], redactor) for each in requests
            ]
    saved.manifest.limits = _limits(
        saved.manifest.limits, timeout=timeout, concurrency=concurrency, max_usd=max_usd
    )
    _refuse_if_early(saved, inputs)
    if found := preflight.findings(requests, saved.manifest, scenarios, redactor):
        console.say(
            "REFUSED  Nothing was sent, since the requests fail the preflight:",
            *(f"  {each}" for each in found),
            "Correct the scenario files, or pass --sanitize to send redacted copies.",
        )
        raise typer.Exit(console.SAID_NO)
    if resume:
        saved.save_manifest()
    else:
        saved.save(requests)
    if export:
        console.say(
            f"Wrote {plural(len(requests), 'request')} to {saved.requests_file}. Hand over that file alone."
        )
        console.say(f"Next: evalcard grade {shlex.quote(str(saved.folder))} --answers FILE")
        return
    console.tell(f"If this is interrupted: evalcard replay --resume {shlex.quote(str(saved.folder))}")
    progress = running.replay(saved, requests, settings, console.track, partial(_warn_of_error, redactor))
    _report(saved, progress)


def _reopen(folder: Path, config: "Config") -> "tuple[SavedReplay, dict[str, Scenario], list[Request]]":
    from evalcard.evidence.grading.contract import changed
    from evalcard.evidence.replay.storage import open_replay
    from evalcard.ingest.scenarios import read_scenarios

    saved = open_replay(folder, config)
    scenarios, requests = read_scenarios(map(config.resolve, saved.manifest.scenarios)), saved.requests()
    if stale := [breach.message for breach in changed(saved.manifest, scenarios)]:
        raise EvalcardError("\n".join(stale))
    return saved, scenarios, requests


def _limits(earlier: "Limits", **given: float | None) -> "Limits":
    if any(value is not None and math.isnan(value) for value in given.values()):
        raise EvalcardError("--timeout and --max-usd take a number")
    return earlier.model_copy(
        update={
            name: None if math.isinf(value) else value for name, value in given.items() if value is not None
        }
    )


def _adapter(**fields: object) -> "Adapter":
    from pydantic import ValidationError

    from evalcard.model.answer import Adapter
    from evalcard.support.validation import explain

    try:
        return Adapter.model_validate(fields)
    except ValidationError as error:
        raise EvalcardError(explain(error)) from None


def _pairs(given: list[str] | None, option: str) -> dict[str, str]:
    parts = [each.partition("=") for each in given or ()]
    if not all(name.strip() and value for name, _, value in parts):
        raise EvalcardError(f"{option} takes a name, an equals sign and a value")
    return {name.strip(): value for name, _, value in parts}


def _json_or_text(value: str) -> object:
    try:
        return json.loads(value, parse_constant=str)
    except ValueError as error:
        if value.lstrip().startswith(("{", "[")):
            raise EvalcardError(f"--body: a value is not valid JSON ({error}); check its quotes") from None
        return value


def _refuse_if_early(saved: "SavedReplay", inputs: "Inputs") -> None:
    if not (manifest := saved.manifest).stage:
        return
    from evalcard.workflows.promotion.assessment import blockers_before

    now = datetime.now(UTC)
    if blockers := blockers_before(inputs, manifest.stage, manifest.suite, manifest.candidate, now):
        console.say(f"REFUSED  Nothing was spent, since the stage before {manifest.stage} has not passed:")
        console.say(*(f"  {each.name}: {each.message}" for each in blockers))
        raise typer.Exit(console.SAID_NO)


def _warn_of_error(redactor: "Redactor", error: str) -> None:
    console.warn(f"the first error was {shorten(one_line(redactor.text(error)), 300)}")


def _report(saved: "SavedReplay", progress: "Progress") -> None:
    folder = shlex.quote(str(saved.folder))
    spent = "cost unknown" if progress.unpriced or not progress.priced else money(progress.usd)
    console.say(
        f"{progress.answered} of {len(saved.manifest.requests)} answered, {plural(progress.errors, 'error')}, {spent}."
    )
    if progress.stopped:
        console.say(f"STOPPED  {progress.stopped}. To go on: evalcard replay --resume {folder}")
        raise typer.Exit(console.SAID_NO)
    console.say(f"Next: evalcard grade {folder}")
