"""The candidate's and the judge's shares of the tokens and cost in an Inspect log."""

import re
from collections import Counter

from evalcard.formats import metadata
from evalcard.formats.inspect.params import judge_models
from evalcard.formats.measures import tokens
from evalcard.formats.source import Record

NO_MODEL = "none/none"
"""What a task that works only through roles has for a model."""

_CACHE_IS_APART_SINCE = (0, 3, 184)


class UsageSplitter:
    """Separates the candidate's usage from the judges', by the models and roles in the header's `eval`."""

    def __init__(self, spec: Record) -> None:
        self._model = spec["model"]
        roles = spec.get("model_roles") or {}
        self._roles = {role: value.get("model") for role, value in roles.items() if isinstance(value, dict)}
        self._judges = judge_models(spec) - {self._model}
        version = (spec.get("packages") or {}).get("inspect_ai", "")
        self._cache_is_apart = tuple(map(int, re.findall(r"\d+", version)[:3])) >= _CACHE_IS_APART_SINCE

    def usage(self, holder: Record) -> Record:
        """The candidate's tokens and cost for a sample or the header's `stats`; empty if it reported none."""
        models, roles = holder.get("model_usage") or {}, holder.get("role_usage") or {}
        if self._model == NO_MODEL:
            own = list(models.values())
            foreign = [used for role, used in roles.items() if re.search("grade|judge|score|user", role)]
        else:
            own = [models[self._model]] if self._model in models else []
            foreign = [used for role, used in roles.items() if self._is_in_own(role, used, models)]
        sums: Counter[str] = Counter()
        for used in own:
            sums.update(self._convert(used))
        for used in foreign:
            sums.subtract(self._convert(used))
        if sums["input_tokens"] <= 0 and sums["output_tokens"] <= 0:
            return {}
        if any(used.get("total_cost") is None for used in own):
            del sums["cost_usd"]
        return {key: max(0, amount) for key, amount in sums.items()}

    def judge_cost(self, holder: Record) -> float | None:
        """The cost of the grading roles, or else of the models that the scorers name."""
        roles = [used for role, used in (holder.get("role_usage") or {}).items() if metadata.is_judge(role)]
        models = [used for model, used in (holder.get("model_usage") or {}).items() if model in self._judges]
        costs = [used.get("total_cost") for used in roles or models]
        return sum(costs) if costs and None not in costs else None

    def _is_in_own(self, role: str, used: Record, models: Record) -> bool:
        """Whether the candidate's model also played this role, as a grader does by default."""
        if role in self._roles:
            return bool(self._roles[role] == self._model)
        others = (other for model, other in models.items() if model != self._model)
        return not any(other.get("total_tokens", 0) >= used.get("total_tokens", 0) for other in others)

    def _convert(self, used: Record) -> Record:
        return {"cost_usd": used.get("total_cost") or 0} | tokens(
            used.get("input_tokens") or 0,
            used.get("output_tokens") or 0,
            cached=used.get("input_tokens_cache_read") or 0,
            stored=used.get("input_tokens_cache_write"),
            reasoning=used.get("reasoning_tokens"),
            in_all=used.get("total_tokens"),
            is_cache_apart=self._cache_is_apart,
        )
