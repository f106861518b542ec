"""The column names that need no configuration."""

import re
from collections.abc import Iterable
from functools import cache

_NOT_A_WORD = re.compile(r"[\W_]+")
# Spelled out, or "Cost (€)" would be "cost" and pass for dollars.
_UNITS = str.maketrans({"%": "pct", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr", "₩": "krw", "¢": "cents"})
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_HIGHER = re.compile(
    r"score|accura|correct|faithful|relevan|precision|recall|similar|ground(ed|ing)|coheren|fluen|helpful"
    r"|completeness|quality|rating|match|reward|bleu|rouge|ndcg|(f1|mrr|em)$"
)
_LOWER = re.compile(r"toxic|hallucinat|bias|harm|unsafe|violat|noise|perplex|error|mismatch|(wer|cer|loss)$")
_SETTING = re.compile(r"(temperature|temp|top[pk]|seed|version|revision|threshold|maxtokens|chunksize)$|^k$")
# Bare "latency" could be in either unit, so it counts only where its cells say which.
_DURATIONS = "latency duration elapsed elapsed_time response_time runtime execution_time time_taken time"


@cache
def fold(name: str) -> str:
    """Normalise a column's name, so that Test ID, test_id, testId and test.id are equal."""
    return _NOT_A_WORD.sub("", name.casefold().translate(_UNITS)) or name.strip()


def _names(words: str, endings: str = "") -> tuple[str, ...]:
    """Fold each word joined to each ending. An ending of "-" stands for the bare word."""
    return tuple(fold(word + ending) for word in words.split() for ending in endings.split() or [""])


def _counts(words: str) -> tuple[str, ...]:
    forms = "{} n_{} num_{} {}_count total_{} {}_cases {}_tests tests_{} checks_{} summary.{}"
    return tuple(fold(form.format(word)) for form in forms.split() for word in words.split())


def _tokens(words: str) -> tuple[str, ...]:
    return _names(words) + tuple(f"usage{name}" for name in _names(words))


MILLISECONDS = (*_names(_DURATIONS, "ms millis milliseconds in_ms"), "ms", "milliseconds")
SECONDS = (
    *(name for name in _names(_DURATIONS, "s sec secs seconds in_seconds") if name != "times"),
    "seconds",
)
PASSES = _counts("passed passes pass correct successes resolved solved")
FAILURES = _counts("failed fails failures")
ERRORS = _counts("errors errored")
SKIPS = _counts("skipped skips")
TRIALS = _names("scored trials n_trials num_trials runs")
SIZES = (*_counts("scored counted total cases tests questions samples tasks"), "outof", "n", "count")
RATES = tuple(
    name
    for rate in _names("pass_rate success_rate accuracy", "- pct percent")
    for name in (rate, f"summary{rate}")
)
VERDICTS = _names(
    "outcome passed pass pass_fail is_pass is_passed correct is_correct resolved is_resolved solved verdict passes"
)
SCORE_NAMES = _names("metric metric_name score_name scorer evaluator criterion")
"""Columns that say which score a row holds."""
FAILURE_FLAGS = _names("failed is_failed fail incorrect is_incorrect wrong is_wrong")
ANSWERS = _names("result test_result verdict outcome status")
"""Beside an expected value in the same words, these may hold the candidate's own answer."""
# Names that as often hold something else, such as the answer itself or "completed".
VAGUE_OUTCOMES = _names("test_result result test_status status")
EXPECTED = _names(
    "expected gold target ground_truth label", "- result answer output label verdict outcome status"
)
OTHER_TIMES = (
    *_names("ts run_ts run_timestamp generated_at evaluated_at ran_at finished_at completed_at"),
    *_names("metadata. meta. summary.", "timestamp date created_at generated_at"),
)

NAMES: dict[str, tuple[str, ...]] = {
    "scenario": (
        *_names("scenario test test_case case", "- id name"),
        *_names("task sample example question instance problem item", "id name"),
        # An "eval" is as often the whole run.
        *_names("id name eval_id eval_name task sample example problem item eval title"),
    ),
    "outcome": (*VERDICTS, *_names("success is_success succeeded ok successes"), *VAGUE_OUTCOMES),
    "scored": (*TRIALS, "total", "outof"),
    "failed": _names("failed fails failures"),
    "score": _names("score reward grade accuracy exact_match", "- pct"),
    "confidence": _names("confidence conf", "- score pct percent"),
    "latency_ms": (*MILLISECONDS, *SECONDS, *_names(_DURATIONS)),
    "input_tokens": _tokens("input_tokens prompt_tokens tokens_in in_tokens tokens_input"),
    "cached_tokens": _tokens(
        "cached_tokens cached_input_tokens cache_read_tokens cache_read_input_tokens "
        "prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens"
    ),
    "cache_write_tokens": _tokens("cache_write_tokens cache_creation_input_tokens"),
    "output_tokens": _tokens("output_tokens completion_tokens tokens_out out_tokens tokens_output"),
    "cost_usd": _names("cost_usd total_cost_usd cost total_cost usd usage.cost"),
    "judge_cost_usd": _names("judge_cost_usd judge_cost grader_cost_usd grader_cost"),
    "error": _names("error error_message error_msg exception err is_error errored"),
    "crash": _names("crash crashed traceback timed_out"),
    "notes": _names("notes note failure_reason reason comment comments explanation"),
    "input": _names("input prompt question query user_input inputs request"),
    "output": _names(
        "output response completion actual actual_output prediction model_output answer outputs"
    ),
    "trial": _names("trial attempt repeat repetition epoch", "- number no index"),
    "review": (),
    "gated": _names("gated"),
    "version": _names("scenario_version"),
    "url": _names("url trace_url"),
    "suite": _names("suite test_suite benchmark dataset", "- name"),
    "candidate": _names("candidate agent variant", "- name"),
    "model": (*_names("model", "- name id"), *_names("llm metadata.model config.model")),
    "id": _names("run_id run_name run build_id"),
    "commit": _names("commit commit_sha commit_hash git_commit git_sha sha"),
    "at": _names("at run_at started_at start_time timestamp datetime created_at run_date date time")
    + OTHER_TIMES,
}
"""For each field, its folded names; the earliest that a table has is used."""

RUN_FIELDS = ("suite", "candidate", "model", "id", "commit", "at")
LABELS = _names("category difficulty path topic domain language")


def words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def better(name: str) -> str | None:
    """Which way is good, where the name is that of a well-known kind of score."""
    own = words(name)
    if own & {"no", "not", "non", "free", "expected", "threshold", "min", "max"}:
        return None
    return "lower" if any(map(_LOWER.match, own)) else "higher" if any(map(_HIGHER.match, own)) else None


def is_numeric_setting(name: str) -> bool:
    """Whether numbers under this name are a setting of the run, such as temperature, and not a measure."""
    return bool(_SETTING.search(fold(name)))


def is_check(name: str) -> bool:
    """Whether a 0 under this name is a failure, as it is not under `cached` or `toxic`."""
    return better(name) == "higher" or bool(words(name) & {"ok", "pass", "passed", "valid", "cited"})


def first_named(columns: Iterable[str], names: Iterable[str]) -> str | None:
    present = {fold(column): column for column in reversed(list(columns))}
    return next((present[name] for name in names if name in present), None)
