"""Show a scenario's definition file, as far as `publish` and `show_labels` allow."""

import json
from collections.abc import Iterator

from evalcard.history.records import ScenarioResult, has_changed
from evalcard.ingest.scenarios import as_in_results, read_scenarios
from evalcard.model.scenario import Scenario
from evalcard.publish.components.blocks import (
    Cell,
    Code,
    Fold,
    Notice,
    Section,
    Text,
    joined,
    tabulate,
)
from evalcard.publish.components.context import SuiteContext
from evalcard.support.formatting import shorten

_LONGEST_TEXT = 20_000
_LABELS = {
    "must_contain": "Must contain",
    "root_cause_entities": "Must blame",
    "distractors": "Must not blame",
    "min_confidence": "Least confidence",
    "expect_recall": "Recall",
    "expected_action_markers": "Repair must contain",
}


class Definitions:
    def __init__(self, context: SuiteContext) -> None:
        self._context = context
        self._redactor = context.config.redactor(context.suite.name)
        settings = context.settings
        found = read_scenarios(map(context.config.resolve, settings.scenarios)) if settings.scenarios else {}
        self._by_name = as_in_results(found.values(), settings.aliases, self._redactor)

    def notices(self, latest: ScenarioResult) -> Iterator[Notice]:
        scenario = self._by_name.get(latest.scenario)
        if scenario and has_changed(latest.version, scenario.version):
            taken = Code(shorten(latest.version or "", 24))
            changed = "The scenario's file has changed since its last run, which took version "
            yield Notice([changed, taken, ". The file is now ", Code(scenario.version), "."], "flaky")

    def sections(self, name: str) -> Iterator[Section]:
        settings = self._context.settings
        if (scenario := self._by_name.get(name)) is None or settings.publish == "numbers":
            return
        prose = {key: getattr(scenario, key) for key in ("given", "when", "then", "prompt")}
        facts: list[tuple[str, Text]] = [
            (key.capitalize(), [self._text(text)]) for key, text in prose.items() if text
        ]
        if scenario.tools:
            facts.append(("Tools", joined([Code(self._text(tool)) for tool in scenario.tools], " ")))
        yield Section(
            title="Definition", anchor="definition", facts=[*facts, ("Version", [Code(scenario.version)])]
        )
        if settings.publish == "text" and scenario.tools:
            rows = [
                [Cell(self._text(tool), folds=(Fold("Output", self._text(output)),))]
                for tool, output in scenario.tools.items()
            ]
            yield Section(title="Recorded outputs", table=tabulate(["Tool"], rows))
        if settings.show_labels and (labels := self._labels(scenario)):
            yield Section(title="Labels", lead=["Candidates are never sent these."], facts=labels)

    def _labels(self, scenario: Scenario) -> list[tuple[str, Text]]:
        labels: list[tuple[str, Text]] = []
        for key, value in scenario.expected.model_dump(exclude_defaults=True).items():
            terms = value if isinstance(value, list) else [value]
            labels.append(
                (_LABELS.get(key, key), joined([Code(self._text(str(term))) for term in terms], " "))
            )
        if truth := scenario.ground_truth:
            text = truth if isinstance(truth, str) else json.dumps(truth, ensure_ascii=False)
            labels.append(("Ground truth", [self._text(text)]))
        return labels

    def _text(self, text: str) -> str:
        """Redact text, then shorten it. In the other order, half a secret could slip past redaction."""
        return shorten(self._redactor.text(text).strip(), _LONGEST_TEXT)
