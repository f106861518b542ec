"""Where each page lives. An address never changes when runs, scenarios or suites are added."""

import re
from datetime import datetime
from urllib.parse import quote

from evalcard.history.records import RunSummary
from evalcard.support.slugs import slug


def suite_file(suite: str, name: str = "index.html") -> str:
    return f"suites/{slug(suite)}/{name}"


def track_file(suite: str, candidate: str, name: str) -> str:
    return suite_file(suite, f"candidates/{slug(candidate)}/{name}")


def incident_page(announced_by: RunSummary) -> str:
    return suite_file(
        announced_by.suite, f"incidents/{slug(announced_by.candidate)}/{slug(announced_by.run)}.html"
    )


def run_page(run: RunSummary) -> str:
    return suite_file(run.suite, f"runs/{slug(run.candidate)}/{slug(run.run)}.html")


def in_picker(candidate: str, run_or_period: str) -> str:
    """The key of a run or period on the comparison page. Its results are in runs/KEY.js."""
    return f"{slug(candidate)}/{slug(run_or_period)}"


def transcript_page(run: RunSummary, scenario: str, trial: int) -> str:
    return f"{run_page(run).removesuffix('.html')}/{slug(scenario)}.{trial}.html"


def scenarios_with(label: str) -> str:
    """The list of scenarios, opened on a label such as topic=billing."""
    return f"scenarios.html?label={quote(label, safe='')}"


def month_file(moment: datetime, part: int = 1) -> str:
    """The address of a month's page. A month of many runs has several parts."""
    return f"history/{moment.year}-{moment.month:02}{f'-{part}' * (part > 1)}.html"


def markdown_twin(path: str) -> str:
    return path.removesuffix(".html") + ".md"


def published(site: str | None, path: str) -> str:
    """Make a path absolute, if the site's address is configured."""
    return f"{site.rstrip('/')}/{path}" if site else path


def web_address(url: str | None) -> str | None:
    """Return a result file's link only if it is http or https, so never javascript: or data:."""
    return url if url and re.fullmatch(r"(?i)https?://[^\s<>\"\\]+", url) else None
