"""Match a transcript to its scenario, never by position."""

from collections.abc import Mapping
from pathlib import Path

from evalcard.model.redaction import Redactor
from evalcard.model.scenario import Scenario
from evalcard.model.transcript import Transcript
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed
from evalcard.support.matching import plain_text


def scenario_for(transcript: Transcript, path: Path, scenarios: Mapping[str, Scenario]) -> Scenario | None:
    """Find the scenario by the name of the test, session or file, or else by the first prompt."""
    for name in (transcript.extra.get("name"), transcript.session_id, transcript.trajectory_id, path.stem):
        if isinstance(name, str) and name in scenarios:
            return scenarios[name]
    prompt = plain_text(transcript.prompts[0].message) if transcript.prompts else ""
    as_logged = Redactor(personal=bool(transcript.extra.get("redacted_personal_data"))).text
    alike = [each for each in scenarios.values() if prompt and plain_text(as_logged(each.prompt)) == prompt]
    if len(alike) > 1:
        names = listed([scenario.name for scenario in alike])
        raise EvalcardError(f"{path}: its prompt is that of {names}; choose one with --scenario")
    return alike[0] if alike else None
