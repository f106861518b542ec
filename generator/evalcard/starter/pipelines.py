"""The files by which each CI service runs evalcard."""

from pathlib import Path
from typing import NamedTuple

from evalcard.starter.action_source import local_action

GITLAB_PIPELINE = Path(".gitlab-ci.yml")


class Pipeline(NamedTuple):
    templates: dict[Path, str]
    """The template of each file to write. The first is the nightly job."""
    folder: Path
    """Where evalcard is copied to."""
    copied: tuple[str, ...]

    @property
    def nightly(self) -> Path:
        return next(iter(self.templates))

    def copies(self) -> dict[Path, bytes]:
        """The files of evalcard's own copy. None if the folder exists, since it would then hold two versions."""
        files = {} if self.folder.exists() else local_action()
        return {self.folder / name: content for name, content in files.items() if name.endswith(self.copied)}


def github() -> Pipeline:
    # Not scorecard.yml, which OpenSSF Scorecard has taken in many repositories.
    templates = {
        Path(".github/workflows/evalcard.yml"): "nightly.yml",
        Path(".github/workflows/evalcard-report.yml"): "pull-request.yml",
    }
    return Pipeline(templates, Path(".github/actions/evalcard"), ("action.yml", "constraints.txt", ".whl"))


def gitlab() -> Pipeline:
    """GitLab's pipeline: .gitlab-ci.yml, or a file to include in it if the project has a pipeline already."""
    is_taken = GITLAB_PIPELINE.exists() and b"evalcard.action" not in GITLAB_PIPELINE.read_bytes()
    file = Path(".gitlab/evalcard.yml") if is_taken else GITLAB_PIPELINE
    return Pipeline({file: "gitlab.yml"}, Path(".gitlab/evalcard"), ("constraints.txt", ".whl"))
