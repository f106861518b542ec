"""What `bisect --save` stores. Its name ends in .bisect, so that no reader of results ever opens it."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from evalcard.support.slugs import slug
from evalcard.support.times import Time

Cause = Literal["commit", "outside", "unclear"]
Sha = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]

SUFFIX = ".bisect"


class Bisection(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format: Literal["evalcard.bisect/1"] = Field(default="evalcard.bisect/1", alias="schema")
    cause: Cause
    commit: Sha | None
    trials: int
    range: list[Sha]
    """The commits that may still be the cause, oldest first."""
    scenarios: list[str]
    at: Time


def bisections_of(runs_folder: Path, suite: str, candidate: str, first_bad: datetime) -> Path:
    """The path prefix of the files that store bisections of one first bad run."""
    return runs_folder / slug(suite) / f"{first_bad:%Y-%m-%dT%H-%M-%SZ}.{slug(candidate)}"
