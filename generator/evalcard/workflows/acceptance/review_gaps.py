"""Check that a run holds what a person needs to review it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from evalcard.ingest.collect import Inputs, collect, no_results
from evalcard.ingest.scenarios import read_scenarios
from evalcard.ingest.spool import temporary_spool
from evalcard.model.run import Run, Trial
from evalcard.support.formatting import listed, plural
from evalcard.workflows.acceptance.trial_labels import KIND


def review_gaps(inputs: Inputs) -> dict[str, list[str]]:
    """List what the newest run of each suite and candidate lacks."""
    with temporary_spool() as spool:
        collection = collect(inputs, spool, as_written=True)
        collection.require_readable()
        if not collection.runs:
            raise no_results(inputs)
        oldest_first = sorted(collection.runs, key=lambda run: (run.header.at, run.header.key))
        lacking = {}
        for (suite, candidate), run in sorted(
            {(r.header.suite, r.header.candidate): r for r in oldest_first}.items()
        ):
            places = inputs.config.settings(suite).scenarios
            expected = read_scenarios(map(inputs.config.resolve, places)) if places else {}
            gaps = list(_gaps(run.whole(), expected))
            # Reading redacts, so what it finds in the run's own files is still in them.
            own_files = replace(
                inputs, paths=[Path(file.path) for file in run.files], warn=lambda _message: None
            )
            if secrets := collect(own_files, spool, as_written=True).redacted:
                gaps.append(
                    f"{plural(secrets, 'secret-shaped value')} left in {listed([file.path for file in run.files])}"
                )
            if run.missing_shards:
                gaps.append(f"{plural(run.missing_shards, 'shard')} missing")
            lacking[f"{suite} / {candidate} / {run.header.key}"] = gaps
    return lacking


def _gaps(run: Run, expected: Iterable[str]) -> Iterator[str]:
    if not run.trials:
        yield "it holds no trials to review"
        return
    tried = [trial for trial in run.trials if trial["outcome"] != "skip" or trial.get("transcript")]
    everything = {*expected, *(trial["scenario"] for trial in run.trials)}
    # An acceptance matrix keeps text only for a failure, and a command may print nothing.
    spoken = [trial for trial in tried if KIND not in (trial.get("labels") or {}) or not run.all_must_pass]
    gaps = {
        "not covered": sorted(everything - {trial["scenario"] for trial in tried}),
        "no input": [_name(trial) for trial in spoken if not trial.get("input")],
        "no output": [_name(trial) for trial in spoken if not trial.get("output")],
        "a hand-off lacks its task or its result": [
            _name(trial) for trial in tried if _has_blind_handoff(trial)
        ],
        "a check was not judged": [_name(trial) for trial in tried if _has_unjudged_check(trial)],
    }
    yield from (f"{gap}: {listed(names, 10)}" for gap, names in gaps.items() if names)


def _has_blind_handoff(trial: Trial) -> bool:
    entries = conversation["entries"] if (conversation := trial.get("transcript")) else []
    return any(
        entry["role"] == "handoff" and not (entry.get("text") and entry.get("result")) for entry in entries
    )


def _has_unjudged_check(trial: Trial) -> bool:
    checks = conversation.get("checks", []) if (conversation := trial.get("transcript")) else []
    return any(check["outcome"] in ("skip", "error") for check in checks)


def _name(trial: Trial) -> str:
    return f"{trial['scenario']} #{trial.get('trial')}"
