"""The run file, evalcard.run/1. Every reader produces this."""

from functools import lru_cache
from typing import Annotated, Literal, Required, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator, with_config
from typing_extensions import TypedDict

from evalcard.model.conversation import Conversation
from evalcard.model.values import (
    Count,
    Label,
    MaybeAmount,
    MaybeCount,
    MaybeNumber,
    MaybeShare,
    Name,
    Number,
    Outcome,
    Review,
    Texts,
)
from evalcard.support.times import Time, format_time

RunStatus = Literal["pass", "fail", "partial", "error"]
Verdict = Literal["regression", "improvement", "dip", "steady", "unknown"]
State = Literal["regressed", "failing", "incomplete", "stale", "watch", "healthy", "retired"]
CostBasis = Literal["reported", "estimated", "list price"]
Grain = Literal["metrics", "totals", "tallies", "trials"]
"""The most detail that a run has, coarsest first."""

_FILE = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


# Sorting and joining ask for each run's key a dozen times.
_time_as_key = lru_cache(maxsize=2**16)(format_time)


class FileModel(BaseModel):
    model_config = _FILE


# Rows are plain dicts: a year holds hundreds of thousands, and model objects cost several times more.
@with_config(_FILE)
class Measurements(TypedDict, total=False):
    scenario: Required[Name]
    """The scenario's name, the same from run to run."""
    score: MaybeNumber
    """A graded result on any scale."""
    confidence: MaybeShare
    """How sure the candidate said it was, from 0 to 1."""
    latency_ms: MaybeAmount
    """How long the candidate took, in milliseconds."""
    input_tokens: MaybeCount
    """Tokens read, including the cached ones."""
    cached_tokens: MaybeCount
    """The part of input_tokens that came from a cache."""
    cache_write_tokens: MaybeCount
    """The part of input_tokens that was written to a cache."""
    output_tokens: MaybeCount
    """Tokens written, including reasoning."""
    cost_usd: MaybeAmount
    """The cost in US dollars."""
    judge_cost_usd: MaybeAmount
    """What grading it cost, which is no part of `cost_usd`."""
    gated: bool | None
    """false: counted in the pass rate, but left out of the gate."""
    version: str | None
    """Changes when the scenario's definition does."""
    notes: Texts | None
    """Why it did not pass."""
    metrics: dict[str, MaybeNumber] | None
    """Further numbers by name; true and false count as 1 and 0."""
    labels: dict[str, Label | None] | None
    """Text to group by; `path` splits the cost page."""


@with_config(_FILE)
class Trial(Measurements, total=False):
    """One attempt at one scenario."""

    trial: Count | None
    """The attempt's number; by default its position among the scenario's trials."""
    outcome: Required[Outcome]
    """`error` is a fault around the candidate, such as an outage. `measured` has scores, but no pass rule."""
    review: Review
    """A person's verdict on the answer. It checks the judge, and changes no outcome."""
    input: str | None
    """What the candidate was asked."""
    output: str | None
    """What it answered."""
    url: str | None
    """A link to the full trace."""
    input_digest: str | None
    """Identifies the question, where `scenario` is only its position. It keeps the name that it first ran under."""
    public_name: str | None
    """Takes the place of a `scenario` that quotes the input, unless inputs are published."""
    transcript: Conversation | None
    """The conversation and its checks, as `evalcard grade` writes them."""


@with_config(_FILE)
class Tally(Measurements, total=False):
    """One scenario's trials as counts. Its measurements are medians over those trials."""

    passed: Required[Count]
    """Trials that passed."""
    scored: Required[Count]
    """Trials that passed or failed."""
    errored: Count
    """Trials that ended in an error."""
    skipped: Count
    """Trials that were skipped."""


class Recorded(FileModel):
    """What an earlier build concluded from detail that these totals no longer hold."""

    status: RunStatus
    cost_basis: CostBasis | None = None
    cost_is_partial: bool | None = None
    newly_failing: list[str] | None = None
    newly_passing: list[str] | None = None
    verdict: Verdict | None = None
    regressed: list[str] | None = None
    improved: list[str] | None = None
    state: State | None = None
    summary: str | None = None
    changed: tuple[str, ...] = ()
    means: dict[str, Number] = {}
    """Of the trials' scores and metrics."""


class Totals(FileModel):
    """A whole run as counts of scenarios."""

    passed: Count
    """Scenarios that passed."""
    scored: Count
    """Scenarios with a result, passing or not."""
    flaky: MaybeCount = None
    """Scored scenarios that were flaky."""
    errored: Count = 0
    """Scenarios that only errored."""
    skipped: Count = 0
    """Scenarios that were skipped."""
    trial_pass_rate: MaybeShare = None
    """The mean, over scenarios, of the share of trials that passed."""
    p50_ms: MaybeAmount = None
    """Median latency."""
    p95_ms: MaybeAmount = None
    """95th percentile of latency."""
    recorded: Recorded | None = None
    """Present when the totals come from a line of history.jsonl."""

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if self.passed + (self.flaky or 0) > self.scored:
            raise ValueError(f"more scenarios passed or were flaky than the {self.scored} scored")
        return self

    @property
    def is_empty(self) -> bool:
        """Nothing shows that the run had scenarios."""
        return not (self.scored or self.errored or self.skipped or (self.recorded and self.recorded.means))


class Usage(FileModel):
    """Sums for the whole run, where the source reports them apart from its trials."""

    input_tokens: MaybeCount = None
    cached_tokens: MaybeCount = None
    cache_write_tokens: MaybeCount = None
    output_tokens: MaybeCount = None
    cost_usd: MaybeAmount = None
    judge_cost_usd: MaybeAmount = None

    @model_validator(mode="after")
    def _check_tokens(self) -> Self:
        if self.input_tokens is not None and (self.cached_tokens or 0) > self.input_tokens:
            raise ValueError(
                "more cached_tokens than input_tokens; input_tokens must include the cached ones"
            )
        return self


class Prices(FileModel):
    """US dollars per million tokens."""

    input: MaybeAmount = None
    cached: MaybeAmount = None
    """For tokens read from a cache. Default: the input price."""
    cache_write: MaybeAmount = None
    """For tokens written to a cache. Default: the input price."""
    output: MaybeAmount = None

    def cost(
        self,
        input_tokens: int | None,
        cached_tokens: int | None,
        output_tokens: int | None,
        cache_write_tokens: int | None = None,
    ) -> float | None:
        """None if a count or a needed rate is unknown. The warehouse applies the same rule in SQL."""
        if input_tokens is None or output_tokens is None:
            return None
        read, written = cached_tokens or 0, cache_write_tokens or 0
        parts = [
            (max(0, input_tokens - read - written), self.input),
            (read, self.input if self.cached is None else self.cached),
            (written, self.input if self.cache_write is None else self.cache_write),
            (output_tokens, self.output),
        ]
        if any(count and rate is None for count, rate in parts):
            return None
        return sum(count * (rate or 0) for count, rate in parts) / 1e6


class RunPrices(Prices):
    list_price: bool = False
    """true: a public list price, which yields to prices in the configuration."""


class Run(FileModel):
    """One candidate taking one suite. It holds one of trials, tallies and totals, or only metrics."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format: Literal["evalcard.run/1"] = Field(default="evalcard.run/1", alias="schema")
    suite: Name
    """The set of scenarios."""
    candidate: Name
    """The model, prompt or agent under test."""
    at: Time
    """When the run started. A time with no zone is UTC."""
    id: Name | None = None
    """Identifies the run in place of its time. Shards share it."""
    shard: Annotated[int, Field(ge=0)] | None = None
    """This file's number among the run's shards."""
    shards: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """How many shards the whole run has."""
    model: str | None = None
    """The model behind the candidate; it selects configured prices."""
    commit: str | None = None
    """The commit under test."""
    url: str | None = None
    """A link to the CI job."""
    params: dict[str, Label] = {}
    """How the run was made, as short texts by name: prompt, judge, dataset, revision, temperature."""
    metrics: dict[str, MaybeNumber] = {}
    """Figures of the whole run, such as F1. A run may have only these."""
    confirms: Name | None = None
    """The id or time of a run that these fresh trials were made to check. They are in no pass rate."""
    complete: bool = True
    """false: the run did not finish."""
    evidence: bool = True
    """false: a probe, made only to test the setup. It is shown, but the gate passes over it."""
    all_must_pass: bool = False
    """true: `fail_under` is 1 for this run, and a scenario that is skipped or errors makes it partial."""
    stage: Name | None = None
    """The promotion stage that the run was made for."""
    shuffled: bool = False
    """true: scenarios are positions in a shuffled order, so only `input_digest` tells which is which."""
    reader: str | None = None
    """Set by evalcard: the harness whose results these are. A run without it may need migrating."""
    stamped_from: str | None = None
    """Set by `evalcard add` when it supplied the time: a digest of each source, so that it is added once."""
    scores_read_as: Literal["passes", "grades", "unknown", "verdicts"] | None = None
    """Set by evalcard: how it read scores that had no verdict, or `verdicts` if they had one."""
    prices: RunPrices | None = None
    usage: Usage | None = None
    trials: list[Trial] | None = None
    tallies: list[Tally] | None = None
    totals: Totals | None = None

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.metrics and not self.rows:
            self.trials = self.tallies = None
        given = sum(grain is not None for grain in (self.trials, self.tallies, self.totals))
        if given > 1 or not (given or self.metrics):
            raise ValueError("a run needs exactly one of trials, tallies and totals, or only metrics")
        if (self.shard is None) != (self.shards is None):
            raise ValueError("shard and shards go together: give both or neither")
        if self.shard and self.shards and self.shard > self.shards:
            raise ValueError(f"shard {self.shard} is beyond the {self.shards} shards declared")
        for tally in self.tallies or ():
            if tally["passed"] > tally["scored"]:
                raise ValueError(f"{tally['scenario']!r} passed more trials than it scored")
        return self

    @property
    def key(self) -> str:
        """What tells this run from the candidate's others in the suite."""
        return self.id or _time_as_key(self.at)

    @property
    def grain(self) -> Grain:
        if self.has_rows:
            return "tallies" if self.trials is None else "trials"
        return "totals" if self.totals and not (self.metrics and self.totals.is_empty) else "metrics"

    @property
    def has_rows(self) -> bool:
        """Whether it has a list of trials or tallies, though that may be empty."""
        return self.trials is not None or self.tallies is not None

    @property
    def is_history_line(self) -> bool:
        return bool(self.totals and self.totals.recorded)

    @property
    def recorded_names(self) -> list[list[str]]:
        """The lists of scenarios on its line of history.jsonl, if it came from one."""
        recorded = self.totals and self.totals.recorded
        return [names for _, names in recorded or () if isinstance(names, list)]

    @property
    def known_metrics(self) -> dict[str, float]:
        return {name: value for name, value in sorted(self.metrics.items()) if value is not None}

    @property
    def rows(self) -> list[Trial] | list[Tally]:
        return self.trials or self.tallies or []
