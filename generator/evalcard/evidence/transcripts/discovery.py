"""Find a client's logs in the folder where it keeps them."""

import os
from collections.abc import Iterable
from pathlib import Path

from evalcard.evidence.transcripts.codex import reader as codex
from evalcard.support.errors import EvalcardError

_OVERRIDES = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME", "copilot": "COPILOT_HOME"}


def discover(client: str, *, newest_first: bool) -> list[Path]:
    """List a client's logs by the time that they were last written, with those of Codex sub-agents last."""
    if client not in _OVERRIDES:
        raise EvalcardError(
            f"{client} files are kept in no fixed folder; name them instead of using --discover"
        )
    folders = _folders(client)
    found = {
        path.resolve(): path for folder in folders for path in _sessions(client, folder) if path.is_file()
    }
    if not found:
        places = " or ".join(map(str, folders))
        raise EvalcardError(f"no sessions in {places}; name the files, or set {_OVERRIDES[client]}")
    paths = sorted(found.values(), key=lambda path: (path.stat().st_mtime_ns, path), reverse=newest_first)
    return sorted(paths, key=lambda path: client == "codex" and bool(codex.lineage(path)[1]))


def _folders(client: str) -> list[Path]:
    if override := os.environ.get(_OVERRIDES[client]):
        return [Path(override).expanduser()]
    folders = [Path.home() / f".{client}"]
    if client == "claude":
        folders.append(Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "claude")
    return folders


def _sessions(client: str, folder: Path) -> Iterable[Path]:
    if client == "claude":
        return (path for path in folder.glob("projects/*/*.jsonl") if not path.name.startswith("agent-"))
    if client == "copilot":
        return [*folder.glob("session-state/*/events.jsonl"), *folder.glob("session-state/*.jsonl")]
    paths = [*codex.rollouts(folder, "sessions/**/"), *codex.rollouts(folder, "archived_sessions/**/")]
    # A rollout that is being compressed exists in both forms for a while.
    return (path for path in paths if path.suffix != ".zst" or not path.with_suffix("").exists())
