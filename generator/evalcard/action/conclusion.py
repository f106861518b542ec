"""The action's last step, once the site is out."""

from evalcard.action.runner import Runner


def conclude(runner: Runner) -> int:
    """Anything but a clear yes fails, a crash of the first step included."""
    if runner.input("passed") == "true":
        return 0
    runner.error("The scorecard did not pass; its report says why.")
    return 2
