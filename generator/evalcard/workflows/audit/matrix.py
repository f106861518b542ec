"""The audit matrix, judged once for both `validate` and the site."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal

from evalcard.health.state import LONE_AFTER
from evalcard.history.records import ScenarioStatus
from evalcard.history.suite import Suite
from evalcard.ingest.collect import Collection
from evalcard.model.audit import Combination
from evalcard.model.config import Config
from evalcard.model.redaction import Redactor
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import day, listed
from evalcard.workflows.audit import rules
from evalcard.workflows.audit.evidence import EvidenceFinder, NoSuchRunError
from evalcard.workflows.audit.files import AuditFiles, WrittenRow
from evalcard.workflows.audit.observations import Evidence
from evalcard.workflows.audit.row import PASSING, AuditRow, State

JudgedState = State | Literal["refused"]


@dataclass(kw_only=True, eq=False)
class JudgedRow:
    combination: Combination | None
    written: WrittenRow | None = None
    """None for a combination that only the inventory names."""
    evidence: list[Evidence] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    lacks_only_runs: bool = False

    @property
    def row(self) -> AuditRow | None:
        return self.written.row if self.written else None

    @property
    def state(self) -> JudgedState:
        return "refused" if self.refusals else self.row.state if self.row else "not-yet-run"

    @property
    def coverage(self) -> dict[str, ScenarioStatus]:
        return rules.coverage(self.row, self.evidence) if self.row and not self.refusals else {}

    @property
    def is_observed(self) -> bool:
        return any(each.is_observed for each in self.evidence)

    @property
    def is_stated_pass(self) -> bool:
        """Whether it passes with no evidence that can be checked."""
        return self.state in PASSING and not self.is_observed

    @property
    def at(self) -> datetime | None:
        """The time of its oldest evidence, or else its stated date."""
        return min(
            (each.at for each in self.evidence if each.at), default=self.row.date if self.row else None
        )

    @property
    def place(self) -> str:
        return f"{self.written.file.name}, row {self.written.number}" if self.written else "the inventory"


def audit(
    files: AuditFiles,
    suites: Sequence[Suite],
    collection: Collection,
    config: Config,
    now: datetime | None = None,
) -> list[JudgedRow]:
    """Judge the written rows, in order, then add the inventory's other combinations. The site passes no `now`."""
    finder, redactor = EvidenceFinder(suites, collection, config), Redactor(config.redact, personal=False)
    matrix = [_judge(written, finder, config) for written in files.rows]
    _refuse_repeats(matrix)
    _refuse_shared_evidence(matrix)
    newest = max((run.run_at for suite in suites for run in suite.runs if not run.is_misdated), default=None)
    for each in matrix:
        if each.at and not config.audit.example:
            each.refusals += _misdating(each.at, newest, now)
        each.refusals = list(dict.fromkeys(map(redactor.text, each.refusals)))
    seen = {each.combination.key for each in matrix if each.combination}
    for listed_one in config.audit.combinations:
        if (combination := Combination(*map(redactor.name, listed_one))).key not in seen:
            seen.add(combination.key)
            matrix.append(JudgedRow(combination=combination))
    return matrix


def _misdating(at: datetime, newest: datetime | None, now: datetime | None) -> Iterator[str]:
    """Refuse a date in the future. The site has no clock, so it also goes by the newest run."""
    # A bare date begins up to 14 hours before it does in UTC.
    if now and at - now > timedelta(days=1):
        yield f"it is dated {day(at)}, in the future; give the day of the test"
    elif newest and at - newest > LONE_AFTER:
        yield f"it is dated {day(at)}, long after the newest run; correct its date, or commit a newer run"


def _judge(written: WrittenRow, finder: EvidenceFinder, config: Config) -> JudgedRow:
    judged = JudgedRow(combination=written.combination, written=written)
    if (row := written.row) is None:
        judged.refusals.append(written.fault or "")
        return judged
    errors = []
    for citation in row.evidence:
        try:
            found = finder.find(citation, row.model)
        except EvalcardError as error:
            errors.append(error)
            continue
        for cited in found:
            if all(each.identity != cited.identity for each in judged.evidence):
                judged.evidence.append(cited)
    # With evidence missing, any further reason could be an artefact of the gap.
    judged.refusals += map(str, errors or rules.refusals(row, judged.evidence, config.audit))
    judged.lacks_only_runs = bool(errors) and all(isinstance(each, NoSuchRunError) for each in errors)
    return judged


def _refuse_repeats(matrix: Sequence[JudgedRow]) -> None:
    by_key = defaultdict(list)
    for each in matrix:
        if each.combination:
            by_key[each.combination.key].append(each)
    for same in by_key.values():
        for each in same:
            if others := [other.place for other in same if other is not each]:
                each.refusals.append(f"this combination is also in {listed(others)}; keep one row")
                each.lacks_only_runs = False


def _refuse_shared_evidence(matrix: Sequence[JudgedRow]) -> None:
    citing = defaultdict(list)
    for each in matrix:
        for cited in each.evidence:
            if each.combination:
                citing[cited.identity].append((each, each.combination.key, cited))
    for users in citing.values():
        for each, (model, provider, surface), cited in users:
            # Evidence that names its own surface has already refused the row that it is not for.
            if not cited.surfaces and (
                others := [other.place for other, key, _ in users if key[2] != surface]
            ):
                each.refusals.append(
                    f"{cited.name} is also cited for another surface, in {listed(others)}; test each surface"
                )
            rivals = [
                other.place for other, key, _ in users if key[::2] == (model, surface) and key[1] != provider
            ]
            if cited.is_observed and rivals:
                each.refusals.append(
                    f"{cited.name} is also cited for another provider path, in {listed(rivals)}; test each path"
                )
