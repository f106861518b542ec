"""Inspect, which selects samples by their ids."""

import glob
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from evalcard.evidence.reruns.harnesses.call import Call, take_options
from evalcard.evidence.reruns.results import NoEvidenceError, clean_as_stored
from evalcard.formats.names import without_folders
from evalcard.formats.source import Record
from evalcard.ingest.clean import rows_of
from evalcard.ingest.collect import collect
from evalcard.ingest.identity import follow_questions
from evalcard.ingest.spool import SpooledRun, temporary_spool

# Inspect refuses these beside --sample-id.
_CLASHING = {"--limit": "INSPECT_EVAL_LIMIT", "--sample-shuffle": "INSPECT_EVAL_SAMPLE_SHUFFLE"}


class _Sample(NamedTuple):
    scenario: str
    id: str
    digest: str | None
    """Of its question, where the id is only its place in the dataset."""


def select(call: Call) -> None:
    samples = list(_stored_samples(call))
    ids = {each.scenario: each.id for each in samples if each.scenario in call.names}
    by_digest = {each.digest: each.scenario for each in samples if each.digest}
    by_id = {sample: name for name, sample in ids.items()}

    def rename(row: Record) -> str:
        sample: str = row["scenario"]
        name = by_id.get(sample, sample)
        if by_digest.get(row.get("input_digest", ""), name) != name:
            raise NoEvidenceError(f"sample {sample} is another question here; give each sample an `id`")
        return name

    call.rename = rename
    # An older commit may know a sample by the id that `aliases` replaced.
    old = [old for old, new in call.config.settings(call.subject.suite).aliases.items() if new in call.names]
    patterns = list(map(_pattern, dict.fromkeys([*(ids.get(name, name) for name in call.names), *old])))
    command, _ = take_options(call.command, _CLASHING, 1)
    command += [*_model(call), "--log-dir", str(call.out), "--no-fail-on-error"]
    command += ["--epochs", str(call.trials), "--epochs-reducer", "mean"]
    variables = dict.fromkeys(_CLASHING.values(), "") | {"INSPECT_CACHE_DIR": str(call.scratch / "cache")}
    # `TASK:ID` spares the command's other tasks. Where no task has that name, Inspect stops before it asks a model.
    suite = call.subject.suite
    for task in dict.fromkeys((suite, suite.partition("/")[2] or suite, None)):
        selectors = ",".join(f"{task}:{each}" if task else each for each in patterns)
        done = call.run([*command, f"--sample-id={selectors}"], variables)
        if "No matches in dataset" not in done.stdout + done.stderr:
            break


def _stored_samples(call: Call) -> Iterator[_Sample]:
    """Yield the stored samples, oldest first, with both name and id. Inserting a question moves the ids after it."""
    earlier: list[SpooledRun] = []
    with temporary_spool() as spool:
        for inputs in (each for each in call.history if any(path.exists() for path in each.locations)):
            found = collect(
                replace(inputs, shows="numbers", warn=lambda _: None), spool, as_written=True
            ).runs
            runs = [
                each for each in found if each.header.suite == call.subject.suite and not each.header.confirms
            ]
            runs.sort(key=lambda each: each.header.at)
            for written, followed in zip(
                runs, follow_questions(runs, earlier, call.config, spool), strict=True
            ):
                clean_as_stored([named := followed.whole()], call.subject, call.config)
                for row, stored in zip(rows_of(written.whole()), named.rows, strict=True):
                    yield _Sample(stored["scenario"], row["scenario"], row.get("input_digest"))
            earlier += runs


def _pattern(sample: str) -> str:
    """Escape an id for --sample-id.

    Inspect splits the list at commas, trims each entry and matches it as a wildcard.
    """
    return re.sub(r",|^\s|\s$", "?", glob.escape(sample))


def _model(call: Call) -> list[str]:
    """Return a --model option for the candidate's model, out of those that the command lists."""
    _, given = take_options(call.command, ["--model"], 1)
    wanted = call.subject.model or call.subject.candidate.partition(" (")[0]
    for model in (given[-1] if given else os.environ.get("INSPECT_EVAL_MODEL", "")).split(","):
        provider, slash, name = model.strip().partition("/")
        if provider + slash + without_folders(name) == wanted:
            return ["--model", model.strip()]
    return []
