"""How a reader reports a harness's scores, from which `ingest/outcomes.py` decides the outcomes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from evalcard.support.errors import FormatError
from evalcard.support.formatting import listed

Direction = Literal["higher", "lower"]

WHOLE_MARKS = (0, 0.5, 1)


class Reported(NamedTuple):
    """What a harness reported for a trial whose `score` may decide. A reader gives it in place of the `outcome`."""

    passed: bool | None = None
    """The verdict that the harness drew from the score."""
    threshold: float | None = None
    """The lowest score that the harness passes."""
    if_missed: Sequence[str] = ()
    """Those of the trial's notes that only explain a miss, which a pass drops."""
    is_fault: bool = False
    """The harness flagged an error beside the score."""


@dataclass(frozen=True)
class Scoring:
    """The configured `scorer` and `pass_at` for one suite of one file; None where unset."""

    scorer: str | None
    pass_at: float | None
    notice: Callable[[str], None]
    has_rule: bool = False
    """`pass_when` will decide, so the defaults need no explaining."""

    def deciding(self, names: Sequence[str]) -> str | None:
        """Choose the scorer that decides: the configured one, else the first of `names`."""
        if self.scorer is None or not names:
            return next(iter(names), None)
        if self.scorer not in names:
            raise FormatError(f"it has no scorer {self.scorer!r}; set `scorer` to one of {listed(names, 20)}")
        return self.scorer

    def seems_to_pass(self, trial: Any) -> bool:
        """Estimate whether a trial will pass, before outcomes are decided.

        It only guides what to read or warn about.
        """
        if not isinstance(trial["outcome"], Reported) or trial.get("score") is None:
            return bool(trial["outcome"] == "pass")
        return bool(trial["score"] == 1 if self.pass_at is None else trial["score"] >= self.pass_at)

    def compare_scorers(
        self, deciding: str | None, trials: Sequence[Any], is_scorer: Callable[[str], bool] = bool
    ) -> None:
        """Give a notice if another pass-or-fail scorer failed a trial that the deciding one passed."""
        if self.has_rule or self.scorer or not deciding:
            return
        scores = [(each, *pair) for each in trials for pair in (each.get("metrics") or {}).items()]
        graded = {name for _, name, value in scores if value not in WHOLE_MARKS}
        against = {name for each, name, value in scores if value == 0 and self.seems_to_pass(each)} - graded
        # acc_norm beside acc, or one metric under another filter, is the same check graded another way.
        stem = deciding.partition(",")[0]
        alike = (f"{stem}_norm", f"{stem},")
        if against := {name for name in against - {stem} if is_scorer(name) and not name.startswith(alike)}:
            self.notice(
                f"The scorers disagree: only {deciding} decides, and some of its passes scored 0 on "
                f"{listed(sorted(against))}. Set `pass_when` to require several, or `scorer` to choose one."
            )


def directions(rankings: Iterable[tuple[str, float, float]], deciding: str | None) -> dict[str, Direction]:
    """Which way is good for each metric whose rankings agree. A ranking is a name, a better value and a worse."""
    ways: dict[str, set[Direction]] = {}
    for name, better, worse in rankings:
        if better != worse:
            ways.setdefault(name, set()).add("higher" if better > worse else "lower")
    found = {name: own.pop() for name, own in ways.items() if len(own) == 1}
    if deciding not in (None, "score"):
        found.pop("score", None)
    return found | ({"score": found[deciding]} if deciding in found else {})


def is_whole(count: float) -> bool:
    """Whether a count worked back from a harness's rounded rate can be a count at all."""
    return abs(count - round(count)) < 1e-4
