"""Write a project's first files, overwriting nothing."""

import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from evalcard.ingest.add import Addition, add
from evalcard.ingest.ci import Job
from evalcard.ingest.collect import Inputs
from evalcard.model.config import DEFAULT_FILE, Config
from evalcard.starter.pipelines import Pipeline
from evalcard.starter.suggestions import usual
from evalcard.starter.survey import Survey, ask_git, ignored_by_git, is_site, survey
from evalcard.support.errors import EvalcardError

_INTRO = "scorecard-intro.md"
_RESULTS = "new-results"
# By format: the harness, its usual command, and the option that makes it write results.
_HARNESSES = {
    "inspect": ("inspect", "inspect eval evals.py", f"--log-dir {_RESULTS}"),
    "promptfoo": ("promptfoo", "npx promptfoo eval --no-cache", f"--output {_RESULTS}/promptfoo.json"),
    "junit": ("pytest", "pytest", f"--junit-xml {_RESULTS}/junit.xml"),
}


@dataclass
class Started:
    found: Survey
    written: list[Path] = field(default_factory=list)
    kept: list[Path] = field(default_factory=list)
    added: list[Addition] = field(default_factory=list)


def start(pipeline: Pipeline, *, private: bool, action: str | None, warn: Callable[[str], None]) -> Started:
    """Write the configuration and the CI jobs, and add the results that cannot be read where they are.

    `action` is where the workflows get the action. Without one, evalcard is copied.
    """
    is_new = not DEFAULT_FILE.exists()
    config = Config.load()
    started = Started(survey(Path(), config, may_map=is_new))
    if is_new:
        config = _first_config(started.found)
    copies = {} if action else pipeline.copies()
    texts = _render(started.found, config, pipeline, private, action, is_new)
    for path, content in ({Path(name): text.encode() for name, text in texts.items()} | copies).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(content)
            started.written.append(path)
        except FileExistsError:
            started.kept.append(path)
    if is_new and started.found.loose:
        started.added = _add_loose_results(started.found.loose, config, warn)
    needed = [path for path in started.written if not path.is_relative_to(config.out)]
    for path in sorted(ignored_by_git(needed)):
        warn(f"{path}: git ignores this, but CI needs it; commit it with `git add --force`")
    if _prefix():
        tops = sorted({path.parts[0] for path in (pipeline.nightly, pipeline.folder)})
        warn(f"CI is read only from the top of a repository; move {' and '.join(tops)} there")
    return started


def _prefix() -> str:
    """The working directory's path from the top of the repository."""
    return next(ask_git("rev-parse", "--show-prefix"), "")


def _first_config(found: Survey) -> Config:
    """A first configuration, with folders that hold none of the repository's own files."""
    runs = Path("data/runs")
    is_free = not runs.exists() and not runs.parent.is_file()
    is_usable = is_free or any(runs.is_relative_to(folder) for folder in found.folders)
    is_ignored = any(ask_git("check-ignore", "--", f"{runs.as_posix()}/run.json"))
    runs = runs if is_usable and not is_ignored else Path("scorecard-runs")
    out = "scorecard-site" if Path("site").exists() and not is_site(Path("site")) else "site"
    data = [path.as_posix() for path in dict.fromkeys([runs, *found.folders])]
    return Config(data=data, out=out, sources=found.source_settings())


def _render(
    found: Survey, config: Config, pipeline: Pipeline, private: bool, action: str | None, is_new: bool
) -> dict[str, str]:
    # Workflows are full of ${{ }}, so these templates mark their own values with << >>.
    environment = Environment(
        loader=PackageLoader("evalcard_templates", "starter"),
        variable_start_string="<<",
        variable_end_string=">>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["quoted"] = lambda text: json.dumps(text, ensure_ascii=False)
    candidate = min(
        (run.header.candidate for runs in found.suites.values() for run in runs), default="my-model"
    )
    commonest = next((name for name, _ in Counter(found.formats.values()).most_common(1)), "")
    harness, command, output = _HARNESSES.get(commonest, ("", "./evaluate", f"--output {_RESULTS}"))
    quoted = {
        "title": f"{Path.cwd().name} scorecard",
        "data": config.data,
        "out": config.out,
        "intro": _INTRO,
        "candidate": candidate,
        "branch": _default_branch(),
    }
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in quoted.items()} | {
        "private": private,
        "sources": [proposal.block(glob) for glob, proposal in found.sources.items()],
        "metrics": found.directions,
        "bars": found.bars,
        "has_one_suite": len(found.suites) == 1,
        "needs_rule": not all(map(usual, found.suites.values())),
        "action": action or f"./{pipeline.folder.as_posix()}",
        "folder": pipeline.folder.as_posix(),
        "config": _prefix() and json.dumps(f"{_prefix()}{DEFAULT_FILE.name}", ensure_ascii=False),
        "results": _RESULTS,
        "evaluate": f"{command} {output}",
        "harness": harness,
        "rerun": command if harness else "sh rerun.sh",
    }
    templates = {DEFAULT_FILE.name: "evalcard.toml", _INTRO: "intro.md"} if is_new else {}
    templates |= {path.as_posix(): template for path, template in pipeline.templates.items()}
    texts = {name: environment.get_template(template).render(values) for name, template in templates.items()}
    if is_new:
        # Git keeps no empty folder, and the action commits the history on a branch of its own.
        texts |= {f"{config.data[0]}/.gitkeep": "", f"{config.out}/.gitignore": "*\n"}
    return texts


def _default_branch() -> str:
    remote = next(ask_git("symbolic-ref", "--short", "refs/remotes/origin/HEAD"), "").removeprefix("origin/")
    # A repository that was pushed rather than cloned does not know its remote's default.
    usual = (name for name in ("main", "master") if any(ask_git("branch", "--list", name)))
    return remote or next(usual, "") or next(ask_git("branch", "--show-current"), "main")


def _add_loose_results(paths: list[Path], config: Config, warn: Callable[[str], None]) -> list[Addition]:
    """Add the files in one call, since several may be one run. A failure is only a warning."""
    try:
        inputs = Inputs(config=config, paths=paths, warn=warn)
        return add(inputs, config.runs_folder, keep_text=False, job=Job(), now=datetime.now(UTC)).additions
    except EvalcardError as error:
        warn(str(error))
        return []
