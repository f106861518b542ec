"""Which scenarios an acceptance matrix may hold, and which of them a run takes."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalcard.model.scenario import Scenario
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed
from evalcard.support.validation import unknown_key
from evalcard.workflows.acceptance.trial_labels import NO_LAYER

_KEYS = ("name", "id", "layer", "given", "when", "then", "command", "requires", "timeout_seconds")


def layer_of(scenario: Scenario) -> str:
    return (scenario.layer or NO_LAYER).lower()


def check_matrix(scenarios: Sequence[Scenario], place: str) -> None:
    """Refuse a matrix with anything that `accept` would have to ignore, since a pass would then claim too much."""
    if not any(scenario.command for scenario in scenarios):
        raise EvalcardError(
            f"{place}: no scenario has a `command`; `evalcard replay` runs those with a prompt"
        )
    faults = [f"scenario {each.name!r}: {fault}" for each in scenarios for fault in _faults(each)]
    ids = Counter(each.id or each.name for each in scenarios)
    faults += [f"two scenarios have the id {name!r}; change one" for name, count in ids.items() if count > 1]
    if faults:
        raise EvalcardError("\n".join(f"{place}: {fault}" for fault in faults))


def _faults(scenario: Scenario) -> Iterator[str]:
    if not scenario.command:
        yield "it has no `command`; add one, or move it out of the matrix"
    if not scenario.gate:
        yield "every scenario of a matrix must pass; remove `gate: false`"
    if scenario.checks or scenario.expected.model_fields_set:
        yield "`accept` reads only the exit status; move `checks` and `expected` into the command"
    if scenario.command and (scenario.prompt or scenario.tools):
        yield "`accept` gives a command no `prompt` or `tools`; pass them as arguments, or use `evalcard replay`"
    yield from (unknown_key(key, _KEYS) for key in scenario.context)


def in_layers(scenarios: Sequence[Scenario], layers: Sequence[str]) -> set[str]:
    """Name the scenarios in these layers, or all of them if no layer is given."""
    known, wanted = set(map(layer_of, scenarios)), {layer.strip().lower() for layer in layers}
    if unknown := sorted(wanted - known):
        raise EvalcardError(
            f"no scenario is in the layer {unknown[0]!r}; the layers are {listed(sorted(known), 20)}"
        )
    return {each.name for each in scenarios if not wanted or layer_of(each) in wanted}
