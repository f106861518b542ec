"""What `evalcard bisect --save` found out about an incident."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from evalcard.health.incidents import Incident
from evalcard.model.bisection import SUFFIX, Bisection, bisections_of
from evalcard.publish.components.blocks import Section, Text, hint, joined
from evalcard.publish.components.context import SuiteContext
from evalcard.support import formatting as show

_MOST_COMMITS = 8
_WORDS = {
    "commit": ("One commit caused it", "In reruns, this commit fails and what came before it passes."),
    "outside": (
        "No commit caused it",
        "In reruns, the last good commit fails too. The provider, the data or the judge changed.",
    ),
    "unclear": ("Bisecting did not find the cause", "The reruns could not settle on one commit."),
}


def sections(context: SuiteContext, incident: Incident) -> Iterator[Section]:
    for run in dict.fromkeys(each.first_bad for each in incident.findings):
        start = bisections_of(context.config.runs_folder, run.suite, run.candidate, run.run_at)
        for path in sorted(start.parent.glob(f"{start.name}.*")):
            if path.suffix == SUFFIX:
                yield _section(context, path)


def _section(context: SuiteContext, path: Path) -> Section:
    try:
        found = Bisection.model_validate_json(path.read_bytes())
    except ValidationError:
        lead = hint(f"Run `evalcard bisect --save` again, or remove `{path.name}`.")
        return Section(title="A stored bisection cannot be read", lead=lead)
    title, sentence = _WORDS[found.cause]
    commits = list(map(context.commit, found.range))
    facts: list[tuple[str, Text]] = []
    if commits:
        more = len(commits) - _MOST_COMMITS
        shown = [*joined(commits[:_MOST_COMMITS]), *[f" and {more:,} more"] * (more > 0)]
        facts.append(("Commit" if found.commit else "Still possible", shown))
    names = [name for name in found.scenarios if name in context.scenario_links]
    trials = show.plural(found.trials, "trial") + " of " * bool(names)
    facts.append(("Evidence", [trials, *context.names(names), f", on {show.day(found.at)}"]))
    return Section(title=title, lead=[sentence], facts=facts)
