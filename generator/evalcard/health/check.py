"""One thing that a gate or a promotion stage asks of a run."""

from dataclasses import KW_ONLY, dataclass, replace

from evalcard.support.formatting import UNKNOWN


@dataclass(frozen=True)
class Check:
    name: str
    observed: float | str | bool | None
    required: str
    message: str
    _: KW_ONLY
    passed: bool = False
    remedy: str = ""
    shown: str = UNKNOWN
    """`observed`, formatted for a table."""
    rule: str | None = None
    """The part of a stage's policy that it answers. None for a flaw in the evidence."""
    is_moot: bool = False
    """It fails only because the candidate is itself the baseline, so the failure is ignored."""

    def with_remedy(self, remedy: str) -> "Check":
        return replace(self, remedy=remedy)

    def as_data(self) -> dict[str, object]:
        return {
            "check": self.name,
            "observed": self.observed,
            "required": self.required,
            "message": self.message,
        }
