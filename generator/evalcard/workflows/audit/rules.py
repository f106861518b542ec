"""Why one audit row is refused. Each reason ends with its fix."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalcard.history.records import RunSummary, ScenarioStatus
from evalcard.model.audit import AuditSettings
from evalcard.support import formatting as show
from evalcard.workflows.audit.observations import Evidence
from evalcard.workflows.audit.row import (
    CHAT,
    DELEGATION,
    FULL_SHA,
    PASSING,
    SHELL,
    TURNS,
    WEB_ADDRESS,
    AuditRow,
    is_not_applicable,
    names_something,
    needs_nothing,
    says_nothing,
)

OBSERVED = ("tool_calls", "final_response", "multi_turn", "latency")
_NEEDED = ("commit", "runtime", "endpoint", "workflow", "evidence", *OBSERVED, "affordance", "follow_up")
_WORST_FIRST = ("fail", "flaky", "error", "pass", "skip")
_SHORTEST_SHA = 7


def coverage(row: AuditRow, evidence: Sequence[Evidence]) -> dict[str, ScenarioStatus]:
    """Give each scenario its worst result in the evidence.

    The row's own list is used only if no evidence is readable.
    """
    if not any(each.is_observed for each in evidence):
        return dict.fromkeys(row.scenarios, "pass")
    found: dict[str, ScenarioStatus] = {}
    for each in evidence:
        for name, status in each.scenarios.items():
            found[name] = min(status, found.get(name, status), key=_WORST_FIRST.index)
    return found


def supplied(evidence: Sequence[Evidence]) -> dict[str, str]:
    """Work out the fields that the evidence fills in. None of them quotes a conversation."""
    fields = {}
    if commits := [each.commit for each in evidence if each.commit and FULL_SHA.fullmatch(each.commit)]:
        fields["commit"] = commits[0].lower()
    if runtimes := sorted({each.runtime for each in evidence if each.runtime}):
        fields["runtime"] = ", ".join(runtimes)
    if counts := [each.calls for each in evidence if each.calls is not None]:
        tools = _tools(evidence)
        named = (
            show.listed([f"{name} ×{count:,}" for name, count in sorted(tools.items())], 12) if tools else ""
        )
        fields["tool_calls"] = (
            named if tools and tools.total() == sum(counts) else show.plural(sum(counts), "call")
        )
    sessions = [session for each in evidence for session in each.answered]
    if turns := [answered for session in sessions for answered in session]:
        fields["final_response"] = f"{sum(turns):,} of {show.plural(len(turns), 'turn')} ended with an answer"
        longest = max(map(len, sessions))
        fields["multi_turn"] = f"Up to {longest:,} turns in a session" if longest > 1 else "Single turns only"
    if durations := [ms for each in evidence for ms in each.durations_ms]:
        fields["latency"] = f"Slowest of {len(durations):,}: {show.duration(max(durations))}"
    return fields


def refusals(row: AuditRow, evidence: Sequence[Evidence], settings: AuditSettings) -> Iterator[str]:
    if row.state == "not-yet-run":
        if row.evidence or row.scenarios:
            yield "a row that is not yet run has no evidence or scenarios; remove them, or give its real state"
        return
    given = supplied(evidence)
    if missing := [key for key in _NEEDED if not getattr(row, key) and key not in given]:
        yield f"it lacks {show.listed(missing, len(_NEEDED))}; add what was observed"
    yield from _against_state(row)
    for each in evidence:
        yield from _against_subject(row, row.commit or given.get("commit"), each, settings)
        if each.damage and row.state in PASSING:
            yield f"{each.name} cannot show a pass. {each.damage} Cite a whole log"
        if each.run:
            yield from _against_run(row, each.run, each.name)
    yield from _against_coverage(row, evidence, settings.required)
    yield from _against_success(row, evidence, settings.required)
    yield from _against_tools(row, evidence)
    yield from _against_itself(row, coverage(row, evidence))


def _against_state(row: AuditRow) -> Iterator[str]:
    if row.state == "pass" and not needs_nothing(row.affordance):
        yield "a pass needs no affordance; make it pass-with-affordance, or write `affordance: none`"
    if row.state == "pass-with-affordance" and not names_something(row.affordance):
        yield "it names no affordance; name it under `affordance`, or make it a pass"
    if row.state in PASSING and not needs_nothing(row.limits):
        yield "a passing row has no limits; make it degraded, or remove `limits`"
    if row.state == "degraded" and not names_something(row.limits):
        yield "it states no limits; say what does not work under `limits`"
    if row.state == "blocked" and not WEB_ADDRESS.search(row.follow_up or ""):
        yield "it links no follow-up; put an http or https link under `follow_up`"


def _against_subject(
    row: AuditRow, commit: str | None, cited: Evidence, settings: AuditSettings
) -> Iterator[str]:
    if cited.is_observed and not cited.models:
        yield f"{cited.name} names no model; cite evidence that does"
    if others := sorted(name for name in cited.models if name.casefold() != row.model.casefold()):
        yield f"{cited.name} is of the model {show.listed(others)}; cite evidence of {row.model} alone"
    surfaces = {settings.clients.get(name, name) for name in cited.surfaces}
    if others := sorted(name for name in surfaces if name.casefold() != row.surface.casefold()):
        yield (
            f"{cited.name} is from the surface {show.listed(others)}; cite evidence from {row.surface}, "
            "or map the name under [audit.clients] if the two are one"
        )
    if (
        commit
        and cited.commit
        and not (len(cited.commit) >= _SHORTEST_SHA and commit.startswith(cited.commit.lower()))
    ):
        yield f"{cited.name} tested the commit {cited.commit}; give that commit, or test this one"


def _against_run(row: AuditRow, run: RunSummary, name: str) -> Iterator[str]:
    if not run.evidence:
        yield f"{name} is {'void' if run.void_reason else 'a probe'}; cite a run that counts"
    elif {"complete", "shards"} & set(run.gaps):
        yield f"{name} is unfinished; cite a finished run"
    elif row.state in PASSING and run.status in ("partial", "error"):
        yield f"{name} is {'an outage' if run.status == 'error' else 'incomplete'}, so it cannot show a pass; run it again"


def _against_coverage(row: AuditRow, evidence: Sequence[Evidence], required: Sequence[str]) -> Iterator[str]:
    found = coverage(row, evidence)
    claimed = dict.fromkeys([*(required if row.state in PASSING else ()), *row.scenarios])
    if absent := [name for name in claimed if found.get(name, "skip") == "skip"]:
        if any(each.is_observed for each in evidence):
            yield f"its evidence does not cover {show.listed(absent)}; cite some that does, or claim less"
        else:
            yield f"`scenarios` lacks the required {show.listed(absent)}; test and list each, or claim less"
    if row.state == "degraded" and all(found.get(name) != "pass" for name in required or found):
        yield "no required scenario passed; show one that works, or make the row blocked or unsupported"
    if failed := [name for name in claimed if found.get(name) not in (None, "pass", "skip")]:
        yield f"{show.listed(failed)} did not pass in its evidence; test again, or make the row degraded"


def _against_success(row: AuditRow, evidence: Sequence[Evidence], required: Sequence[str]) -> Iterator[str]:
    found = coverage(row, evidence)
    if row.state not in ("blocked", "unsupported") or set(found.values()) != {"pass"}:
        return
    # A transcript can show a fault by what it lacks, and a file or link by what it says. A run cannot.
    if found.keys() >= set(required) or all(each.run for each in evidence):
        yield f"it is {row.state}, but its evidence passes; cite what fails, or correct the state"


def _against_tools(row: AuditRow, evidence: Sequence[Evidence]) -> Iterator[str]:
    observed = [each for each in evidence if each.is_observed]
    claimed = [name for name in row.tool_calls if not says_nothing(name)]
    if row.tool_calls and not claimed and any(each.calls for each in observed):
        word = "n/a" if is_not_applicable(row.tool_calls[0]) else "none"
        yield f"`tool_calls` says {word}, but its evidence holds calls; remove the key"
    # Evidence that does not name its calls cannot show that one was never made.
    if observed and all(each.tools is not None or each.calls == 0 for each in observed):
        made = {name.casefold() for name in _tools(observed)}
        if never := [name for name in claimed if name.casefold() not in made]:
            yield f"its evidence never calls {show.listed(never)}; list only tools that it calls, or remove `tool_calls`"


def _against_itself(row: AuditRow, found: dict[str, ScenarioStatus]) -> Iterator[str]:
    """Refuse a row that passes a scenario while its own field for that scenario reports nothing."""
    no_calls = bool(row.tool_calls) and all(map(says_nothing, row.tool_calls))
    for scenario, key, is_denied in (
        (CHAT, "final_response", is_not_applicable(row.final_response or "")),
        (SHELL, "tool_calls", no_calls),
        (TURNS, "multi_turn", is_not_applicable(row.multi_turn or "")),
        (DELEGATION, "tool_calls", no_calls),
    ):
        if is_denied and found.get(scenario) == "pass":
            yield f"{scenario} passed, but `{key}` reports nothing; say what was observed, or claim less"


def _tools(evidence: Sequence[Evidence]) -> Counter[str]:
    return sum((each.tools for each in evidence if each.tools), Counter[str]())
