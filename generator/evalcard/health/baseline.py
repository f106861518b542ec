"""Choose the main branch's candidate that a pull request's run is compared with."""

from evalcard.health.project import SuiteHealth
from evalcard.model.run import Run
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed


def choose_baseline(main: SuiteHealth, run: Run, wanted: str | None) -> tuple[str, str | None]:
    """Return the baseline's name, and a sentence that explains the choice unless it is the run's own."""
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
    same_model = [track for track in current.values() if run.model and track.latest.model == run.model]
    chosen = max(
        same_model or current.values(), key=lambda track: (track is headline, track.latest.run_id)
    ).candidate
    why = "has the same model" if same_model else "is the headline candidate"
    return chosen, f"Compared with {chosen}, which {why}; --baseline NAME chooses another."
