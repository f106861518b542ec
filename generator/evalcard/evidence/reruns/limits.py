"""Defaults and choices, apart from the code that needs them so that `--help` loads nothing heavy."""

from typing import Literal

HarnessName = Literal["pytest", "promptfoo", "inspect"]

MOST_TRIALS = 400
TIMEOUT_SECONDS = 1800
