"""Harbor jobs: <job>/result.json, and one <job>/<trial>/result.json per trial."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from evalcard.formats import companions, metadata
from evalcard.formats.harbor import trials as harbor_trials
from evalcard.formats.names import without_folders
from evalcard.formats.scoring import Scoring
from evalcard.formats.source import Record, Source
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

NAME = "harbor"

_RESULT = "result.json"
_JOB_KEYS = {"n_total_trials", "stats"}
_TRIAL_KEYS = {"task_name", "trial_name", "agent_info"}
_TRIAL_CONFIG_KEYS = {"task", "trial_name", "trials_dir"}
_ZONE_STEP = timedelta(minutes=15)


def is_side_file(source: Source) -> bool:
    """Whether it is a job's configuration, a trial's working file, or a trial that its job will read."""
    folder = companions.folder_of(source)
    if source.name in ("config.json", "lock.json") and _is_job_folder(folder):
        return True
    # Any other file that was named is read for what it is, wherever it lies.
    if source.is_named:
        return False
    trial = source.about_folder(_trial_folder_around)
    if trial is None:
        return False
    if (folder, source.name) != (trial, _RESULT):
        return True
    return source.is_input(trial.parent / _RESULT) and _is_job_folder(trial.parent)


def _trial_folder_around(folder: Path) -> Path | None:
    """The outermost trial folder at or above this one. An agent may write anything below it, even a result.json."""
    return next(filter(_is_trial_folder, [*reversed(folder.parents), folder]), None)


def _is_job_folder(folder: Path) -> bool:
    return companions.mentions(folder / _RESULT, *_JOB_KEYS)


def _is_trial_folder(folder: Path) -> bool:
    if companions.mentions(folder / _RESULT, *_TRIAL_KEYS):
        return not _is_job_folder(folder)
    # A killed trial has only its configuration.
    return companions.mentions(folder / "config.json", *_TRIAL_CONFIG_KEYS)


def recognise(source: Source) -> bool:
    shapes = (_JOB_KEYS, _TRIAL_KEYS, _TRIAL_CONFIG_KEYS, {"job_name", "agents", "datasets"})
    return any(source.document.keys() >= keys for keys in shapes)


def read(source: Source) -> Iterable[Run]:
    if source.document.keys() >= _JOB_KEYS:
        return _read_job(source)
    return [_read_trial(source)] if source.document.keys() >= _TRIAL_KEYS else []


def _read_job(source: Source) -> Iterator[Run]:
    job = source.document
    results = _results_in(source, companions.folder_of(source).iterdir()) or job.get("trial_results")
    if not results:
        if job["stats"].get("evals"):
            raise FormatError(
                "this Harbor job's trial folders are missing, and only they name its tasks; "
                "keep each <trial>/result.json beside this file"
            )
        source.warn("no trial of this Harbor job has finished, so it is left out")
        return
    groups, varied = defaultdict(list), _varied_arguments(results)
    for result in sorted(results, key=_order):
        groups[_identity(result, varied)].append(result)
    at = _start(job, results)
    complete = _is_finished(job) and len(results) >= job["n_total_trials"]
    for (suite, candidate, model), group in groups.items():
        scoring = source.scoring(suite)
        yield source.run(
            suite=suite,
            candidate=candidate,
            model=model,
            at=at,
            id=job["id"],
            complete=complete,
            params=_params(group, scoring),
            trials=harbor_trials.convert(group, scoring),
        )


def _read_trial(source: Source) -> Run:
    """Read a lone trial as a part of its job's run, with the trial number that the job would give it."""
    result, folder = source.document, companions.folder_of(source)
    prefix = folder.name.rpartition("__")[0]
    is_in_place = source.name == _RESULT
    siblings = (
        [path for path in folder.parent.iterdir() if path.name.startswith(prefix)] if is_in_place else []
    )
    others = [other for other in _results_in(source, siblings) if _task(other) == _task(result)]
    varied = _varied_arguments([result, *others])
    suite, candidate, model = identity = _identity(result, varied)
    earlier = [
        each for each in others if _identity(each, varied) == identity and _order(each) < _order(result)
    ]
    [trial] = harbor_trials.convert([result], source.scoring(suite))
    job = companions.document(source, folder.parent / _RESULT) if _is_job_folder(folder.parent) else {}
    return source.run(
        suite=suite,
        candidate=candidate,
        model=model,
        at=_start(job, [result]),
        id=job.get("id") or _job_id(result),
        complete=not job or _is_finished(job),
        params=_params([result], source.scoring(suite)),
        trials=[trial | {"trial": len(earlier) + 1}],
    )


def _results_in(source: Source, folders: Iterable[Path]) -> list[Record]:
    found = (companions.document(source, folder / _RESULT) for folder in sorted(folders) if folder.is_dir())
    return [result for result in found if result.keys() >= _TRIAL_KEYS]


def _agent(result: Record) -> tuple[str, str]:
    """The agent's name and its model, rejoined where the provider was split off."""
    info = result["agent_info"].get("model_info") or {}
    model = without_folders("/".join(filter(None, (info.get("provider"), info.get("name")))))
    return result["agent_info"]["name"], model


def _arguments(result: Record) -> dict[str, str]:
    agent = (result.get("config") or {}).get("agent") or {}
    return metadata.params(
        agent.get("kwargs"), {key: agent.get(key) for key in ("import_path", "skills", "mcp_servers")}
    )


def _varied_arguments(results: list[Record]) -> dict[tuple[str, str], list[str]]:
    """For each agent and model, the arguments that the job tried with more than one value."""
    tried = defaultdict(list)
    for result in results:
        tried[_agent(result)].append(_arguments(result))
    return {
        agent: sorted(name for name in set().union(*all_) if len({each.get(name) for each in all_}) > 1)
        for agent, all_ in tried.items()
    }


def _identity(result: Record, varied: dict[tuple[str, str], list[str]]) -> tuple[str, str, str | None]:
    """A trial's suite, candidate and model. The candidate's name includes the arguments that the job varied."""
    agent, arguments = _agent(result), _arguments(result)
    variant = ", ".join(f"{name}={arguments[name]}" for name in varied[agent] if name in arguments)
    candidate = "/".join(filter(None, agent)) + (f" ({variant})" if variant else "")
    return without_folders(result.get("source") or NAME), candidate, agent[1] or None


def _params(results: list[Record], scoring: Scoring) -> dict[str, str]:
    version, scorer = results[0]["agent_info"].get("version"), harbor_trials.scorer(results, scoring)
    return _arguments(results[0]) | metadata.params(agent_version=version, scorer=scorer)


def _job_id(result: Record) -> object:
    return (result.get("config") or {}).get("job_id") or result.get("id")


def _task(result: Record) -> object:
    return _job_id(result), result["task_name"]


def _order(result: Record) -> tuple[datetime, str]:
    started = harbor_trials.precise_time(result.get("started_at"))
    return started or datetime.max.replace(tzinfo=UTC), result["trial_name"]


def _is_finished(job: Record) -> bool:
    return bool(job.get("finished_at")) and not job["stats"].get("n_cancelled_trials")


def _start(job: Record, results: list[Record]) -> datetime | None:
    """When the job started, in UTC. Its own time is local, so the zone is taken from its first trial."""
    first = min(
        filter(None, (harbor_trials.precise_time(result.get("started_at")) for result in results)),
        default=None,
    )
    stated = harbor_trials.precise_time(job.get("started_at"))
    if not (first and stated):
        return first or stated
    if datetime.fromisoformat(job["started_at"]).tzinfo:
        return stated
    return stated + round((first - stated) / _ZONE_STEP) * _ZONE_STEP
