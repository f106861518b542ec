import os
import sys
from pkgutil import resolve_name

from evalcard.action.github.runner import GitHub
from evalcard.action.gitlab import GitLab
from evalcard.support.processes import interrupt_on_termination

# Only the step that is asked for is imported: most need none of the warehouse.
_STEPS = {
    "run": "phases:run",
    "publish": "github.publishing:publish",
    "notify": "notifying:notify",
    "hand-over": "github.publishing:hand_over",
    "conclude": "conclusion:conclude",
    "gitlab": "gitlab:every_step",
}

step = sys.argv[1]
runner = (GitLab if step == "gitlab" else GitHub)(dict(os.environ))
# No program that a step starts inherits the token, the addresses, or the means to answer for the step.
for name in runner.environment:
    if name.startswith(("INPUT_", "ACTIONS_ID_TOKEN_", "EVALCARD_NOTIFY", "EVALCARD_TOKEN", "GITHUB_OUTPUT")):
        del os.environ[name]
with interrupt_on_termination():
    sys.exit(resolve_name(f"evalcard.action.{_STEPS[step]}")(runner))
