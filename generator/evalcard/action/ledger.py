"""What jobs leave for later jobs to know, on the results branch."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from evalcard.support.files import write_whole

# In the runs folder, where no build reads what is hidden.
FILE_NAME = ".evalcard-jobs"


class Ledger(BaseModel):
    """Commits are kept apart from the runs, whose `commit` may be of another repository."""

    site: str = ""
    """The commit that the site was last built from."""
    suites: dict[str, str] = {}
    """The commit that each suite last ran on."""
    without_results: dict[str, str | None] = {}
    """The jobs whose last evaluation wrote nothing, by key: each one's name, or None once the team is told."""

    @classmethod
    def read(cls, runs: Path) -> Self:
        """A damaged one is begun again, since refusing it would lose tonight's results."""
        try:
            return cls.model_validate_json((runs / FILE_NAME).read_bytes())
        except (FileNotFoundError, ValueError):
            return cls()

    def write(self, runs: Path) -> None:
        if self != self.read(runs):
            write_whole(runs / FILE_NAME, self.model_dump_json(indent=1, exclude_defaults=True) + "\n")
