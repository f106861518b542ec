"""evalcard init"""

import re
import shlex
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalcard.cli import console
from evalcard.support.errors import preview_hint
from evalcard.support.formatting import listed, one_line, plural

if TYPE_CHECKING:
    from evalcard.starter.project import Started
    from evalcard.starter.survey import Survey

_MOST_LINES = 5
# From least to most.
_SHOWN = {
    "numbers": "names, pass rates, cost and latency",
    "notes": "names, pass rates, cost, latency and failure notes, but no inputs or outputs. A note can quote an answer",
    "text": "names, pass rates, cost, latency, failure notes, inputs and outputs",
}


def init(
    ci: Annotated[
        Literal["github", "gitlab"],
        typer.Option(metavar="github|gitlab", help="The service that runs the nightly and review jobs."),
    ] = "github",
    private: Annotated[
        bool,
        typer.Option("--private", help="Keep the site as an artifact instead of sending it to Pages."),
    ] = False,
    action: Annotated[
        str | None,
        typer.Option(
            metavar="OWNER/REPO@REF",
            help="Where GitHub workflows get the action; `local` copies it here. Default: where this copy came from.",
        ),
    ] = None,
) -> None:
    """Write a configuration and CI jobs for your results. Overwrites nothing.

    Example: evalcard init --private
    """
    from evalcard.model.config import Config
    from evalcard.starter import pipelines
    from evalcard.starter.action_source import installed_from
    from evalcard.starter.project import start

    if action and not re.fullmatch(r"local|[\w.-]+/[\w./-]+@[\w./-]+", action):
        raise typer.BadParameter("write it as OWNER/REPO@REF, or `local`", param_hint="--action")
    is_github = ci == "github"
    if not is_github and action not in (None, "local"):
        raise typer.BadParameter("GitLab runs no actions; leave it out", param_hint="--action")
    pipeline = pipelines.github() if is_github else pipelines.gitlab()
    source = action or installed_from() if is_github and action != "local" else None
    started = start(pipeline, private=private, action=source, warn=console.warn)
    _print_files(started)
    if action and pipeline.nightly in started.kept:
        console.warn(f"--action did not change {pipeline.nightly}; delete the workflows and run this again")
    elif source and not action and pipeline.nightly in started.written:
        console.say(f"The workflows use {source}.")
        console.say("If that repository is private, delete them and run `evalcard init --action local`.")
    config = Config.load()
    levels = {config.defaults.publish, *(config.settings(suite).publish for suite in config.suites)}
    console.say(f"\nThe site will show {_SHOWN[max(levels, key=list(_SHOWN).index)]}.")
    console.say("Secrets and personal data are redacted; `publish` in evalcard.toml sets the rest.")
    steps = ["Look at it: evalcard serve" if started.found.formats else "Add results: evalcard add FILE"]
    if versions := started.found.in_git:
        files = shlex.join(f"./{path.as_posix()}" for path in versions)
        steps.insert(
            0, f"Recover {sum(versions.values())} versions from git: evalcard add --from-git {files}"
        )
    if pipeline.nightly in started.kept:
        console.say(f"{pipeline.nightly} was kept, and still decides where the site goes.")
        if private:
            setting = "publish" if is_github else "EVALCARD_PUBLISH"
            console.warn(f"--private changed nothing; set `{setting}: artifact` in {pipeline.nightly}")
    elif private:
        console.say("It is kept as an artifact, which anyone who can read the repository can download.")
    else:
        console.say("It goes to Pages, and replaces any Pages site that the repository already has.")
        console.say("If the repository is private and its Pages are not, it is kept as an artifact instead.")
        if is_github:
            steps.append('On GitHub, set Settings > Pages > Source to "GitHub Actions"')
    if not is_github and pipeline.nightly in started.written:
        if pipeline.nightly != pipelines.GITLAB_PIPELINE:
            steps.append(f"In {pipelines.GITLAB_PIPELINE}, add {pipeline.nightly.as_posix()} under `include`")
        steps.append(
            f"On GitLab, add the schedule and the token that the top of {pipeline.nightly} describes"
        )
    console.say("\nNext:")
    for number, step in enumerate([*steps, "Commit and push"], start=1):
        console.say(f"  {number}. {step}")


def _print_files(started: "Started") -> None:
    from evalcard.ingest.warning_groups import grouped
    from evalcard.model.config import DEFAULT_FILE
    from evalcard.model.redaction import Redactor

    found = started.found
    formats = [
        plural(count, f"{name.removesuffix(' file')} file")
        for name, count in sorted(Counter(found.formats.values()).items())
    ]
    places = listed(list(map(str, [*found.folders, *found.to_add])), 10)
    console.say(
        f"Found {listed(formats, 20)}: {places}" if formats else "Found no results that evalcard can read."
    )
    _print_understanding(found)
    if DEFAULT_FILE in started.written and (found.bars or found.sources):
        settings = {"the mapping": found.sources, "fail_under": found.bars}
        console.say(f"Check {listed([name for name, given in settings.items() if given])} in {DEFAULT_FILE}.")
    if DEFAULT_FILE in started.written and (
        unknown := [name for name, way in found.directions.items() if not way]
    ):
        names = one_line(Redactor().text(listed(unknown)))
        console.say(f"Say in {DEFAULT_FILE} which way is `better` for {names}, so that a fall can block.")
    left_out = list(grouped((str(path), f"left out: {reason}") for path, reason in found.refused.items()))
    for warning in left_out[:_MOST_LINES]:
        console.warn(warning)
    if left_out or not found.formats:
        console.tell(preview_hint(["."]))
    for verb, paths in (("wrote", started.written), ("kept ", started.kept)):
        for path in paths:
            console.say(f"  {verb} {path}")
    if started.added:
        folder = started.added[0].path.parent.parent
        console.say(
            f"  added {plural(len(started.added), 'run')} to {folder}, from {listed(list(map(str, found.loose)), 3)}"
        )
        console.say(
            "        Those files are loose, undated or ignored by git, so `evalcard add` later ones too."
        )
    if found.folders:
        folders = listed(list(map(str, found.folders)), 3)
        console.say(
            f"Give each later run a new file in {folders}: one that is overwritten leaves the history."
        )


def _print_understanding(found: "Survey") -> None:
    from evalcard.formats.asking import as_toml
    from evalcard.model.redaction import Redactor
    from evalcard.starter.suggestions import usual

    redactor, lines = Redactor([]), []
    for name, runs in sorted(found.suites.items())[:_MOST_LINES]:
        counts = usual(runs)
        rate = (
            f"usually {counts[0]:,} of {plural(counts[1], 'scenario')} passed" if counts else "no pass rate"
        )
        lines.append(
            f"suite {name}, taken by {listed(sorted({run.header.candidate for run in runs}), 3)}: {rate}"
        )
    if len(found.suites) > _MOST_LINES:
        lines.append(f"and {plural(len(found.suites) - _MOST_LINES, 'more suite')}")
    tables = [columns for group in found.groups if group.runs and (columns := group.files[0].reading.columns)]
    lines += [
        f"columns: {', '.join(f'{name} as {field}' for field, name in each.items())}" for each in tables[:2]
    ]
    lines += [
        f"{kind}: {listed(names, 8)}"
        for kind in ("metrics", "labels", "params")
        if (names := found.names(kind))
    ]
    if unread := list(dict.fromkeys(name for group in found.groups if group.runs for name in group.unread)):
        example = f"labels = {as_toml(unread[:1])}"
        lines.append(f"not published: {listed(unread, 12)}; to add one, set {example} under [[sources]]")
    for line in lines:
        console.say(f"  {one_line(redactor.text(line))}")
