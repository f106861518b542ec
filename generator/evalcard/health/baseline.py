"""Choose the main branch's candidate that a pull request's run is compared with."""

from collections.abc import Set

from evalcard.health.project import SuiteHealth
from evalcard.history.track import Track
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed


def choose_baseline(
    main: SuiteHealth, run: Run, wanted: str | None, offered: Set[str]
) -> tuple[str, str | None]:
    """Return the baseline's name, and a sentence that explains the choice unless it is the run's own.

    `offered` are the candidates that the pull request ran. Unless one is configured, a new one replaces one of the others.
    """
    tracks = main.suite.tracks
    if wanted:
        if wanted not in tracks:
            raise EvalcardError(
                f"--baseline: {wanted!r} has no run of {main.suite.name} on the main branch; "
                f"the candidates are {listed(list(tracks), 20)}"
            )
        return wanted, None if wanted == run.candidate else f"Compared with {wanted}, as --baseline asks."
    # A revert to a candidate that main has left behind replaces today's, and must meet today's level.
    current = {name: tracks[name] for name, health in main.tracks.items() if health.state != "retired"}
    if run.candidate in current or not current:
        return run.candidate, None
    headline = main.suite.headline
    may_be_a_swap = not (main.suite.settings.candidate or offered.isdisjoint(current))

    def reasons(track: Track) -> dict[str, bool]:
        return {
            "has the same model": bool(run.model) and track.latest.model == run.model,
            "the pull request did not run": may_be_a_swap and track.candidate not in offered,
            "is the headline candidate": track is headline,
            "ran last": True,
        }

    chosen = max(current.values(), key=lambda track: (*reasons(track).values(), track.latest.run_id))
    why = next(reason for reason, holds in reasons(chosen).items() if holds)
    return (
        chosen.candidate,
        f"Compared with {chosen.candidate}, which {why}; --baseline NAME chooses another.",
    )
