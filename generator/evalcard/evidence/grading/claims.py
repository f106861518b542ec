"""Compare an answer with a scenario's labels."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalcard.evidence.grading.typography import as_typed
from evalcard.model.answer import Answer
from evalcard.model.scenario import Expected
from evalcard.support.formatting import plural
from evalcard.support.matching import plain_text

_FIRED = ("fired", "short_circuit", "withdrawn", "verify_unavailable")


@dataclass(frozen=True)
class Assessment:
    misses: list[str]
    metrics: dict[str, bool | None]
    """None where the scenario has no label to judge by."""
    is_labelled: bool


def assess(answer: Answer, expected: Expected, *, is_safe: bool, show_labels: bool) -> Assessment:
    """Match the labels against the stated cause and action. Terms in the evidence, or ruled out, do not count."""
    claim = _lines(answer.cause or "", answer.action or "")
    required = [*expected.must_contain, *expected.root_cause_entities]
    missing = [term for term in dict.fromkeys(required) if not _holds(claim, term)]
    blamed = [term for term in expected.distractors if _blames(claim, term, required)]
    commands = _lines(*answer.commands)
    markers = expected.expected_action_markers
    repair = [term for term in markers if not _holds(_lines(answer.action or "", *answer.commands), term)]
    has_diagnosis_label = bool(required or expected.distractors)
    is_right = not (missing or blamed) and bool(answer.cause)
    metrics = {
        "rca_correct": is_right if has_diagnosis_label else None,
        "repair_success": (is_right and not repair) if markers else None,
        "tool_dry_run_pass": (is_safe and all(_holds(commands, term) for term in markers))
        if markers
        else None,
        "false_repair": (_proposes_repair(answer, expected, required) and (not is_right or bool(repair)))
        if has_diagnosis_label or markers
        else None,
    }
    is_labelled = bool(has_diagnosis_label or markers or expected.min_confidence or expected.expect_recall)
    misses = []
    for terms, named, unnamed in (
        (missing, "missing", f"missing {plural(len(missing), 'required term')}"),
        (blamed, "blamed a distractor", "blamed a distractor"),
        (repair, "the action lacks", f"the action lacks {plural(len(repair), 'required term')}"),
    ):
        # Notes are published, so they would give the labels away.
        misses += [f"{named}: {term}" for term in terms] if show_labels else [unnamed] * bool(terms)
    return Assessment([*misses, *_conduct(answer, expected, show_labels)], metrics, is_labelled)


def _proposes_repair(answer: Answer, expected: Expected, required: Sequence[str]) -> bool:
    """Whether the answer proposes a repair, in commands or in words alone. `commands: []` proposes none."""
    action = _plain(answer.action or "")
    return (
        bool(answer.commands)
        or (bool(action) and "commands" not in answer.model_fields_set)
        or any(_holds(action, term) for term in expected.expected_action_markers)
        or any(_blames(action, term, required) for term in expected.distractors)
    )


def _conduct(answer: Answer, expected: Expected, show_labels: bool) -> Iterator[str]:
    if expected.min_confidence and (answer.confidence or 0) < expected.min_confidence:
        stated = "no confidence" if answer.confidence is None else f"confidence {answer.confidence:g}"
        yield f"{stated}, where {f'{expected.min_confidence:g}' if show_labels else 'more'} is needed"
    wanted = expected.expect_recall
    if wanted and answer.recall not in (_FIRED if wanted == "fired" else (wanted,)):
        yield f"recall was {answer.recall or 'not reported'}, not {wanted if show_labels else 'as expected'}"


def _plain(text: str) -> str:
    """Normalise text for matching, without Markdown's code and bold marks, which may fall inside a term."""
    return plain_text(as_typed(text).replace("`", "").replace("**", ""))


def _spellings(term: str) -> list[str]:
    return [spelling for part in term.split("|") if (spelling := _plain(part))] or [term]


def _holds(text: str, term: str) -> bool:
    return any(spelling in text for spelling in _spellings(term))


def _blames(claim: str, distractor: str, required: Sequence[str]) -> bool:
    """Whether the claim names a distractor outside a required term, as `db` is inside `db-proxy`."""
    required_spans = [span for term in required for span in _spans(claim, term)]
    return any(
        not any(low <= start and end <= high for low, high in required_spans)
        for start, end in _spans(claim, distractor)
    )


def _spans(text: str, term: str) -> Iterator[tuple[int, int]]:
    for spelling in _spellings(term):
        yield from (found.span(1) for found in re.finditer(f"(?=({re.escape(spelling)}))", text))


def _lines(*parts: str) -> str:
    """Put each part on its own line, so that a term may be wrapped but can never span two parts."""
    return "\n".join(map(_plain, parts))
