"""The action's last step, which fails the job after the site is published."""

from evalcard.action.runner import Runner


def conclude(runner: Runner) -> int:
    """Exit with 0 only if the main step reported a pass, so that a crash there fails the job too."""
    if runner.input("passed") == "true":
        return 0
    runner.error("The scorecard did not pass; its report says why.")
    return 2
