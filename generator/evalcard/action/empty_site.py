"""The site of a project that has no results yet."""

from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from evalcard.model.config import Config

_REPORT = """\
### No results yet

Run `evalcard add FILE` and commit what it writes, or fill in the workflow's Evaluate step and `results`.
"""


def write(site: Path, config: Config) -> str:
    """Write a page that says how to add results, and return the same advice for the job's summary."""
    templates = files("evalcard_templates")
    page = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        (templates / "starter/empty.html").read_text(encoding="utf-8")
    )
    (site / "index.html").write_text(page.render(title=config.title, runs=config.data[0]), encoding="utf-8")
    (site / "style.css").write_bytes((templates / "assets/style.css").read_bytes())
    return _REPORT
