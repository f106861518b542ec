"""DeepEval's test-run JSON. Its evaluationCost, evaluationModel and runDuration are the judge's."""

import re
from collections import Counter
from collections.abc import Iterator

from evalcard.formats import metadata
from evalcard.formats.measures import milliseconds
from evalcard.formats.names import digest, portable, portable_names, undated
from evalcard.formats.scoring import Scoring, directions
from evalcard.formats.source import Record, Source
from evalcard.formats.texts import as_text, explanations, target, without_echoes
from evalcard.model.run import Run

NAME = "deepeval"
LATEST = ".latest_test_run.json"
"""In the folder .deepeval: a copy of the newest report, with no time."""

_LISTS = ("testCases", "conversationalTestCases")
_SPANS = ("baseSpans", "agentSpans", "llmSpans", "retrieverSpans", "toolSpans")
# DeepEval numbers unnamed cases, and pytest numbers parameters that are objects.
_POSITION = re.compile(r"^(?:conversational_)?test_case_\d+$|\[\w*(?:case|golden)\d+\]$")


def recognise(source: Source) -> bool:
    keys = _report(source).keys()
    return not keys.isdisjoint(_LISTS) and not keys.isdisjoint(("metricsScores", "testPassed", "testFailed"))


def read(source: Source) -> Iterator[Run]:
    if source.name == LATEST and not (source.is_named or source.outside_time):
        source.warn("skipped: DeepEval's latest report holds no time; keep it with `evalcard add`")
        return
    report = _report(source)
    suite = undated(str(report.get("identifier") or "")) or NAME
    cases = [case for key in _LISTS for case in report.get(key) or ()]
    scoring = source.scoring(suite)
    metrics = [metric for case in cases for metric in _metrics(case)]
    scorer = scoring.deciding(list(dict.fromkeys(metric["name"] for metric in metrics)))
    source.reading.directions = directions(_rankings(metrics), scorer)
    lower_is_better = source.reading.directions.get("score") == "lower"
    settings = {key.lower(): value for key, value in (report.get("hyperparameters") or {}).items()}
    model = portable(as_text(settings.get("model")) or "") or None
    trials = [
        {"scenario": name} | _trial(case, scorer, scoring, lower_is_better)
        for name, case in zip(_names(cases), cases, strict=True)
    ]
    metadata.add_labels(
        trials, (case.get("metadata") or case.get("additionalMetadata") for case in cases), source
    )
    params = metadata.params(
        {key: value for key, value in settings.items() if key != "model"},
        judge=", ".join(sorted({each["evaluationModel"] for each in metrics if each.get("evaluationModel")})),
        dataset=report.get("datasetAlias"),
        dataset_version=report.get("datasetVersion"),
    )
    yield source.run(suite=suite, candidate=model, model=model, params=params, trials=trials)


def _report(source: Source) -> Record:
    """The report, without the wrapper that .deepeval/.latest_test_run.json puts around it."""
    inner = source.document.get("testRunData")
    return inner if isinstance(inner, dict) else source.document


def _names(cases: list[Record]) -> Iterator[str]:
    """Name each case.

    One that has only a position is named by a digest of its question, which must not be published.
    """
    given = [str(case.get("name") or "").strip() for case in cases]
    short = portable_names(given)
    marks = [digest([_question(case), case.get("expectedOutput"), case.get("context")]) for case in cases]
    questions = Counter(name for name, _ in set(zip(given, marks, strict=True)))
    for name, mark in zip(given, marks, strict=True):
        stem, positions = _POSITION.subn("", short[name])
        yield stem if stem and not positions and questions[name] == 1 else f"{stem or 'case'} #{mark}"


def _question(case: Record) -> str | None:
    """What the case asked. For a simulated conversation, which differs every time, that is its scenario."""
    turns = (turn for turn in case.get("turns") or () if turn.get("role") != "assistant")
    opening = next((turn.get("content") or turn.get("input") for turn in turns), None)
    return as_text(case.get("input") or case.get("scenario") or opening)


def _metrics(case: Record) -> list[Record]:
    trace = case.get("trace") or {}
    holders = [case, *(case.get("turns") or ()), *(span for key in _SPANS for span in trace.get(key) or ())]
    metrics = [metric for holder in holders for metric in holder.get("metricsData") or ()]
    # These two kinds of check are judged like metrics, but are listed apart.
    if expectations := case.get("expectationsData"):
        metrics.append({"name": "Expectations"} | expectations)
    return metrics + [
        each
        for each in case.get("classifications") or ()
        if each.get("success") is not None or each.get("error")
    ]


def _rankings(metrics: list[Record]) -> Iterator[tuple[str, float, float]]:
    """Yield (metric, better, worse) from each score and its threshold.

    A name gives no direction: Toxicity has run both ways.
    """
    for metric in metrics:
        name, score, threshold = metric["name"], metric.get("score"), metric.get("threshold")
        if score is None or threshold is None or metric.get("success") is None or metric.get("error"):
            continue
        yield (name, score, threshold) if metric["success"] else (name, threshold, score)


def _trial(case: Record, scorer: str | None, scoring: Scoring, lower_is_better: bool) -> Record:
    metrics = _metrics(case)
    scores = {metric["name"]: metric.get("score") for metric in reversed(metrics) if not metric.get("error")}
    voting = [
        metric
        for metric in metrics
        if metric["name"] == scoring.scorer or not (scoring.scorer or metric.get("flaky"))
    ]
    success = case.get("success")
    if scoring.pass_at is not None:
        voting = [
            _held_to(each, scoring.pass_at, lower_is_better) if each["name"] == scorer else each
            for each in voting
        ]
    if scoring.scorer is not None or (voting and scoring.pass_at is not None):
        success = all(metric.get("success") for metric in voting) if voting else None
    faults = [f"{each['name']} could not be judged: {each['error']}" for each in voting if each.get("error")]
    missed = [each for each in voting if not (each.get("success") or each.get("error"))]
    if success:
        outcome, notes = "pass", []
    # A case that failed one check is a failure, even if another's judge broke.
    elif faults and not missed:
        outcome, notes = "error", faults
    elif success is None:
        outcome, notes = "skip", [f"{scoring.scorer or 'every metric'} was skipped"]
    else:
        outcome, notes = "fail", [*map(_miss, missed)] or ["no reason given"]
    texts = {"input": _question(case), "output": as_text(case.get("actualOutput"))}
    notes = [without_echoes(note, **texts) for note in notes]
    reasons = ((each["name"], each.get("reason")) for each in metrics if each.get("success"))
    notes += explanations(reasons, texts["output"]) + ([] if success else target(case.get("expectedOutput")))
    return texts | {
        "outcome": outcome,
        "score": scores.get(scorer),
        "metrics": scores or None,
        "notes": notes or None,
        # DeepEval only warns of a case that is marked flaky.
        "gated": False if case.get("flaky") else None,
        "input_tokens": case.get("inputTokenCount"),
        "output_tokens": case.get("outputTokenCount"),
        "cost_usd": case.get("tokenCost"),
        "judge_cost_usd": case.get("evaluationCost"),
        "latency_ms": milliseconds(case.get("completionTime")),
    }


def _held_to(metric: Record, bar: float, lower_is_better: bool) -> Record:
    """Judge a metric again, with `bar` in place of its threshold."""
    if (score := metric.get("score")) is None or metric.get("error"):
        return metric
    return metric | {"threshold": bar, "success": score <= bar if lower_is_better else score >= bar}


def _miss(metric: Record) -> str:
    note = f"{metric['name']} failed"
    if metric.get("score") is not None and metric.get("threshold") is not None:
        note = f"{metric['name']} scored {metric['score']:g} against a threshold of {metric['threshold']:g}"
    return f"{note}: {metric['reason']}" if metric.get("reason") else note
