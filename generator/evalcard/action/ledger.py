"""The state that jobs keep for later jobs, in a file on the results branch."""

from pathlib import Path
from typing import Self

from pydantic import AwareDatetime, BaseModel

from evalcard.support.files import write_whole

# In the runs folder, where no build reads what is hidden.
FILE_NAME = ".evalcard-jobs"


class Silence(BaseModel):
    """An alert about jobs that wrote no results, open until the last of them has some."""

    id: str
    at: AwareDatetime
    jobs: dict[str, str]
    """Each one's name, by key."""


class Ledger(BaseModel):
    """Which commits have been recorded. A run's own `commit` cannot say, since it may be of another repository."""

    site: str = ""
    """The commit that the site was last built from."""
    tracks: dict[str, dict[str, str]] = {}
    """By suite, the commit that each candidate last ran on."""
    without_results: dict[str, str] = {}
    """The names of the jobs whose last evaluation wrote nothing, or only a part, by key."""
    silences: list[Silence] = []

    @classmethod
    def read(cls, runs: Path) -> Self:
        """Load the ledger. A damaged one is started afresh, since an error here would lose tonight's results."""
        try:
            return cls.model_validate_json((runs / FILE_NAME).read_bytes())
        except (FileNotFoundError, ValueError):
            return cls()

    def write(self, runs: Path) -> None:
        if self != self.read(runs):
            write_whole(runs / FILE_NAME, self.model_dump_json(indent=1, exclude_defaults=True) + "\n")
