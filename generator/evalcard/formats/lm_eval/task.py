"""What an lm-evaluation-harness results file says about one task."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from evalcard.formats.measures import finite
from evalcard.formats.scoring import Scoring, is_whole
from evalcard.formats.source import Record
from evalcard.support.formatting import listed

NO_FILTER = "none"

_NOT_METRICS = {"alias", "name", "sample_len", "sample_count", "samples", " "}
# Old files do not say which way a metric points.
_LOWER_IS_BETTER = re.compile(r".*perplexity|ppl|bits_per_byte|ter|wer|brier_score|likelihood_diff(erence)?")
_NOT_MEANS = re.compile(r".*perplexity|ppl|bits_per_byte|bleu|chrf|ter|f1|mcc|matthews_corrcoef|median")


class NoPassRateError(Exception):
    """The task's figures cannot be read as passes and failures."""


class UnknownSizeError(NoPassRateError):
    """The task's figures could be read as passes and failures if the number of items were known."""


class Metric(NamedTuple):
    name: str
    filter: str

    def __str__(self) -> str:
        return self.name if self.filter == NO_FILTER else f"{self.name},{self.filter}"


@dataclass(frozen=True)
class Task:
    name: str
    metrics: list[Metric]
    """In the order of the task's definition."""
    size: int | None = None
    results: Record = field(default_factory=dict)
    higher_is_better: Record = field(default_factory=dict)
    aggregations: Record = field(default_factory=dict)

    @classmethod
    def from_results(cls, name: str, document: Record) -> Self:
        def section(key: str) -> Record:
            return (document.get(key) or {}).get(name) or {}

        # Version 0.3 has no filters.
        results = {
            key if "," in key else f"{key},{NO_FILTER}": value
            for key, value in section("results").items()
            if key not in _NOT_METRICS
        }
        found = [Metric(*key.split(",", 1)) for key in results if "_stderr," not in key]
        filters = [each.get("name") for each in section("configs").get("filter_list") or ()]
        aggregations = {
            each["metric"]: each.get("aggregation") for each in section("configs").get("metric_list") or ()
        }
        found.sort(key=lambda metric: (_rank(metric.filter, filters), _rank(metric.name, list(aggregations))))
        size = section("n-samples").get("effective")
        return cls(name, found, size, results, section("higher_is_better"), aggregations)

    @classmethod
    def from_lines(cls, name: str, lines: list[Record]) -> Self:
        found = (
            Metric(key, line.get("filter", NO_FILTER)) for line in lines for key in line.get("metrics", ())
        )
        return cls(name, list(dict.fromkeys(found)))

    def deciding(self, available: Iterable[Metric], scoring: Scoring) -> Metric:
        """Choose the metric that decides a pass. `scorer` may give a metric, a filter, or both with a comma between."""
        spellings: dict[str, Metric] = {}
        for metric in filter(self._is_higher_better, available):
            for spelling in (str(metric), ",".join(metric), metric.name, metric.filter):
                spellings.setdefault(spelling, metric)
        if (chosen := scoring.deciding(list(spellings))) is None:
            found = listed(list(map(str, self.metrics))) or "none"
            raise NoPassRateError(
                f"task {self.name} has no metric by which an item passes (found: {found}); "
                "evaluate it with an accuracy or leave it out"
            )
        return spellings[chosen]

    def totals(self, scoring: Scoring, given_size: int | None) -> Record:
        metric = self.deciding(filter(self._is_mean, self.metrics), scoring)
        rate = finite(self.results[",".join(metric)])
        if rate is not None and 0 <= rate <= 1:
            if not (size := self.size or self._implied_size(metric, rate) or given_size):
                raise UnknownSizeError(
                    f"task {self.name} does not say how many items it ran; "
                    "set `total` under [[sources]], or run it with --log_samples"
                )
            if is_whole(rate * size):
                return {"passed": round(rate * size), "scored": size, "trial_pass_rate": rate}
        raise NoPassRateError(
            f"{metric} of task {self.name} is not a pass rate; run it with --log_samples and set `pass_at`"
        )

    def figures(self, *, with_means: bool) -> dict[str, float]:
        """The metrics of the whole task, such as perplexity or BLEU. `with_means` adds the means over its items."""
        chosen = (metric for metric in self.metrics if with_means or not self._is_mean(metric))
        values = {str(metric): finite(self.results.get(",".join(metric))) for metric in chosen}
        return {name: value for name, value in values.items() if value is not None}

    def _implied_size(self, metric: Metric, rate: float) -> int | None:
        """Work out the number of items from the standard error.

        For scores of 0 and 1, stderr² = rate (1 − rate) / (size − 1).
        """
        if not (stderr := finite(self.results.get(f"{metric.name}_stderr,{metric.filter}"))):
            return None
        size = rate * (1 - rate) / stderr**2 + 1
        return round(size) if size > 1 and is_whole(size) else None

    def _is_higher_better(self, metric: Metric) -> bool:
        stated = self.higher_is_better.get(metric.name)
        return not _LOWER_IS_BETTER.fullmatch(metric.name) if stated is None else bool(stated)

    def _is_mean(self, metric: Metric) -> bool:
        return not _NOT_MEANS.fullmatch(str(self.aggregations.get(metric.name) or metric.name))


def _rank(name: str, order: list[str]) -> int:
    return order.index(name) if name in order else len(order)
