"""Formats that one of evalcard's own queries reads. To add one, write sql/NAME.sql and list it in `READERS`."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import cast

from evalcard.formats import metadata
from evalcard.formats.names import portable, without_folders
from evalcard.formats.query import aider_folder
from evalcard.formats.query.runs import runs_from
from evalcard.formats.scoring import Reported
from evalcard.formats.source import Record, Source, parse_json
from evalcard.model.run import Run
from evalcard.support.errors import FormatError

ADK_FOLDER = ".adk"


@dataclass
class QueryReader:
    NAME: str
    is_its_record: Callable[[Record], object]
    """Asked of the file's first record."""
    records: Callable[[Source], list[Record]] = attrgetter("records")
    """What the query is given."""
    is_whole: bool = False
    """Each run holds a whole suite, so it is never a part of another, even if they share no scenario."""

    def recognise(self, source: Source) -> bool:
        records = self.records(source)
        return bool(records and self.is_its_record(records[0]))

    def read(self, source: Source) -> list[Run]:
        # Loading DuckDB would slow every `add`.
        from evalcard.formats.query.database import shipped_query

        try:
            runs = list(runs_from(shipped_query(self.NAME, self.records(source)), source))
        except FormatError as error:
            if source.time_is_inferred and not source.outside_time:
                raise
            raise FormatError(
                f"looks like {self.NAME} results, but {str(error).partition('; ')[0]}; "
                "write it again from its source"
            ) from None
        if not runs:
            raise FormatError(f"looks like {self.NAME} results, but holds none; write it again or remove it")
        for run in runs:
            run.shard = run.shards = 1 if self.is_whole else None
            _hide_paths_and_prompts(run)
            _apply_scorer(run, source)
        return runs


def _hide_paths_and_prompts(run: Run) -> None:
    run.candidate, run.model = without_folders(run.candidate), run.model and without_folders(run.model)
    run.params = metadata.params(run.params)
    for trial in run.trials or ():
        trial["notes"] = list(map(portable, trial.get("notes") or ())) or None


def _apply_scorer(run: Run, source: Source) -> None:
    """Let the configured `scorer`, which the query gives as a metric, decide in place of the harness."""
    trials = [trial for trial in cast("list[Record]", run.trials or []) if trial["outcome"] != "error"]
    names = {name for trial in trials for name in trial.get("metrics") or ()}
    scoring = source.scoring(run.suite)
    if scoring.scorer and (scorer := scoring.deciding(sorted(names))):
        run.params["scorer"] = scorer
        for trial in trials:
            score = (trial.get("metrics") or {}).pop(scorer, None)
            trial.update(score=score, outcome="measured", reported=Reported())


def _decoded(source: Source) -> list[Record]:
    """The file's records, unwrapped where ADK wrote its JSON inside a JSON string."""
    if isinstance(source.json, str) and source.json.startswith('{"eval_set_result_id"'):
        return [parse_json(source.json)]
    return source.records


def is_adk_side_file(source: Source) -> bool:
    """Whether it is one of the sessions and artifacts that ADK keeps beside its results."""
    steps = source.path.parts
    return ADK_FOLDER in steps and "eval_history" not in steps and not source.is_named


def _has(*keys: str, inside: str | None = None) -> Callable[[Record], bool]:
    def check(record: Record) -> bool:
        found = record.get(inside) if inside else record
        return isinstance(found, dict) and all(key in found for key in keys)

    return check


def _is_aider(record: Record) -> bool:
    return aider_folder.KEY in record or _has("testcase", "tests_outcomes")(record)


def _is_evalite(record: Record) -> bool:
    is_export = _has("runType", "createdAt", inside="run")(record)
    is_opening = record.get("type") in ("FULL_RUN_BEGIN", "PARTIAL_RUN_BEGIN")
    return is_export or is_opening or _has("filepath", "results", "sourceCodeHash")(record)


LIGHTEVAL = QueryReader("lighteval", _has("model_name", "lighteval_sha", inside="config_general"))
READERS = (
    QueryReader("openai-evals", _has("eval_name", "base_eval", inside="spec")),
    LIGHTEVAL,
    QueryReader("evalite", _is_evalite, is_whole=True),
    QueryReader("adk", _has("eval_set_id", "eval_case_results"), _decoded),
    QueryReader("aider", _is_aider, aider_folder.records),
)
