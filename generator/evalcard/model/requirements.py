"""A comparison that people write, such as "faithfulness >= 0.7"."""

import operator
import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from evalcard.model.values import Texts

_REQUIREMENT = re.compile(
    r"\s*(.+?)\s*(<=|>=|==|<|>|=|≤|≥)\s*(-?(?:\d+(?:\.\d+)?|\.\d+)(?:e-?\d+)?)\s*(%?)\s*"
)
_SPELLINGS = {"≤": "<=", "≥": ">=", "=": "=="}
_OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, ">=": operator.ge, ">": operator.gt}


class Requirement(NamedTuple):
    name: str
    operator: str
    limit: float
    is_percent: bool = False
    """It was written as a percentage, and is shown as one."""

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (found := _REQUIREMENT.fullmatch(text)):
            raise ValueError(f"{text!r} is not a requirement; write it as 'audit_trace >= 0.95'")
        name, sign, number, percent = found.groups()
        if re.search("[<>≤≥]|==|[!=]$", name):
            raise ValueError(f"{text!r} is not one comparison by <, <=, ==, >= or >; list each on its own")
        limit = round(float(number) / (100 if percent else 1), 12)
        return cls(name, _SPELLINGS.get(sign, sign), limit, bool(percent))

    def holds(self, value: float) -> bool:
        """Whether the value meets it, ignoring floating-point error such as that of 0.1 + 0.2."""
        return bool(_OPERATORS[self.operator](round(value - self.limit, 12), 0))


def _check_requirements(texts: list[str]) -> list[str]:
    for text in texts:
        Requirement.parse(text)
    return texts


Requirements = Annotated[Texts, AfterValidator(_check_requirements)]
