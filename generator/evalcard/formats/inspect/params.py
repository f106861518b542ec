"""How an Inspect run was made."""

from evalcard.formats import metadata
from evalcard.formats.names import without_folders
from evalcard.formats.source import Record

# These change how fast a run goes, not what it measures.
_SPEED_SETTINGS = (
    "max_connections",
    "max_retries",
    "timeout",
    "attempt_timeout",
    "adaptive_connections",
    "batch",
)


def params(header: Record, deciding: str | None) -> dict[str, str]:
    spec, plan = header["eval"], header.get("plan") or {}
    steps = plan.get("steps") or ()
    generation = (spec.get("model_generate_config") or {}) | (plan.get("config") or {})
    options = [scorer.get("options") or {} for scorer in spec.get("scorers") or ()]
    dataset = spec.get("dataset") or {}
    return metadata.params(
        metadata.free_form(spec.get("metadata")),
        spec.get("model_args"),
        {key: value for key, value in generation.items() if key not in _SPEED_SETTINGS},
        spec.get("task_args"),
        spec.get("solver_args"),
        solver=spec.get("solver") or ", ".join(step["solver"] for step in steps if step.get("solver")),
        prompt=[step["params"] for step in steps if step.get("params")],
        judge=", ".join(sorted(judge_models(spec))),
        judge_prompt=[
            {key: each[key]} for each in options for key in ("template", "instructions") if each.get(key)
        ],
        dataset=without_folders(dataset.get("name") or ""),
        task_version=spec.get("task_version") or None,
        scorer=deciding,
    )


def judge_models(spec: Record) -> set[str]:
    roles = [model for role, model in (spec.get("model_roles") or {}).items() if metadata.is_judge(role)]
    named = [(scorer.get("options") or {}).get("model") for scorer in spec.get("scorers") or ()]
    return {_model_name(each) for each in (*roles, *named) if each}


def _model_name(model: object) -> str:
    """The name of a model that is given as a name, a configuration, or a list of either."""
    if isinstance(model, list):
        return ", ".join(map(_model_name, model))
    return str(model.get("model") if isinstance(model, dict) else model)
