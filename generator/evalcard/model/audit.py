"""[audit]: what the model audit matrix must cover."""

from itertools import product
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field, WithJsonSchema

from evalcard.model.section import Section
from evalcard.model.values import Name, as_list

STANDARD_SCENARIOS = ("baseline-chat", "shell-tool-loop", "multi-turn-continuation", "sub-agent-delegation")


ONE_OR_MORE = WithJsonSchema({"type": ["array", "string"], "items": {"type": "string"}})
Names = Annotated[list[Name], BeforeValidator(as_list), ONE_OR_MORE]


class Combination(NamedTuple):
    model: str
    provider: str
    surface: str

    def __str__(self) -> str:
        return " × ".join(self)

    @property
    def key(self) -> tuple[str, ...]:
        """The parts in lower case, so that another spelling does not make another row."""
        return tuple(part.casefold() for part in self)


class Inventory(Section):
    """Each of these models, through each provider path, on each surface."""

    models: Annotated[Names, Field(min_length=1)]
    providers: Annotated[Names, Field(min_length=1)]
    surfaces: Annotated[Names, Field(min_length=1)]


class AuditSettings(Section):
    """The model audit matrix."""

    folder: str = "data/audit"
    """Where its rows are."""
    required: Names = list(STANDARD_SCENARIOS)
    """The scenarios that a passing row must have passed."""
    inventory: Annotated[list[Inventory], BeforeValidator(as_list)] = []
    """Combinations that are shown as not yet run until they have a row."""
    clients: dict[str, Name] = {}
    """An agent's name in transcripts = the surface that it is, where the two differ."""
    example: bool = False
    """true: the page says that the rows are made up."""

    @property
    def combinations(self) -> list[Combination]:
        return [
            Combination(*parts)
            for each in self.inventory
            for parts in product(each.models, each.providers, each.surfaces)
        ]
