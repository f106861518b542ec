"""[stages.NAME]: what a candidate must show before it may move on."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from evalcard.model.requirements import Requirement, Requirements
from evalcard.model.section import Section
from evalcard.model.values import Name, Number, Share


class Stage(Section):
    suite: Name | None = None
    """Limits the stage to one suite."""
    require: Requirements = []
    """Comparisons over a metric's mean or a run figure, such as "p95_ms <= 45000"."""
    min_scenarios: Annotated[int, Field(ge=1)] = 1
    """Scenarios scored; with a baseline, those that both scored at the same version."""
    max_error_rate: Share = 0
    """The share of trials that may error."""
    min_coverage: Share = 0.8
    """The share of scored trials that must have each metric used."""
    baseline: Name | None = None
    """The candidate to beat."""
    max_baseline_age_hours: Annotated[float, Field(gt=0, le=1e9)] = 720
    """How much older than the candidate's run the baseline's may be."""
    significant: bool = False
    """true: the paired test must also name the candidate the winner."""
    weights: dict[str, Number] = {}
    """Metric = weight, for a total score. With none, the pass rate decides."""
    after: Name | None = None
    """The stage that must be passed first."""

    @model_validator(mode="after")
    def _check_comparison(self) -> Self:
        if self.significant and not self.baseline:
            raise ValueError("`significant` needs a `baseline` to test against")
        if self.weights and not any(self.weights.values()):
            raise ValueError("every weight is 0, so no total score could be higher than another")
        return self

    @property
    def requirements(self) -> list[Requirement]:
        return list(map(Requirement.parse, self.require))

    @property
    def weighted(self) -> dict[str, float]:
        return {name: weight for name, weight in sorted(self.weights.items()) if weight}

    def covers(self, suite: str) -> bool:
        return self.suite in (None, suite)


def _in_order(stages: dict[str, Stage]) -> dict[str, Stage]:
    """Sort the stages as written, except that each follows the one that it comes `after`."""
    ordered: dict[str, Stage] = {}
    for name in stages:
        trail = [name]
        while earlier := stages[trail[-1]].after:
            if earlier not in stages:
                known = ", ".join(stages)
                raise ValueError(
                    f"{trail[-1]} comes after {earlier!r}, which is not a stage; the stages are {known}"
                )
            if earlier in trail:
                raise ValueError(f"`after` goes in a circle: {' → '.join([*trail, earlier])}")
            trail.append(earlier)
        ordered |= {each: stages[each] for each in reversed(trail)}
    return ordered


Stages = Annotated[dict[str, Stage], AfterValidator(_in_order)]
