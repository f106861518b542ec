"""Find the evidence that an audit row cites."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from evalcard.evidence.transcripts.open_log import read_transcripts
from evalcard.history.records import RunSummary
from evalcard.history.suite import Suite
from evalcard.ingest.collect import Collection, Inputs, collect, run_key
from evalcard.ingest.spool import SpooledRun, temporary_spool
from evalcard.model.config import Config
from evalcard.model.conversation import Entry
from evalcard.model.notes import refers_to
from evalcard.model.run import Trial
from evalcard.model.transcript import Transcript
from evalcard.support.errors import EvalcardError
from evalcard.support.formatting import listed
from evalcard.workflows.audit.observations import Evidence, observe
from evalcard.workflows.audit.row import Citation


class NoSuchRunError(EvalcardError):
    """A cited run was not found. It may only be missing from the paths that were read."""


class EvidenceFinder:
    def __init__(self, suites: Sequence[Suite], collection: Collection, config: Config) -> None:
        self._suites = {suite.name: suite for suite in suites}
        self._spooled = {run_key(run.header): run for run in collection.runs}
        self._result_files = {Path(file.path).resolve() for file in collection.formats}
        self._config = config
        self._redactor = config.redactor()
        home = config.resolve(".").resolve()
        self._root = next((each for each in (home, *home.parents) if (each / ".git").exists()), home)

    def find(self, citation: Citation, model: str) -> list[Evidence]:
        """Load what a citation names: one item, or one for each transcript of a file. Raises EvalcardError."""
        if citation.run:
            return [self._of_run(self._named_run(citation, self._redactor.name(citation.run), model))]
        if citation.link:
            identity = citation.link.partition("://")[2].partition("#")[0].rstrip("/").casefold()
            return [Evidence(kind="link", name=self._redactor.text(citation.link), identity=identity)]
        return self._of_file(citation.transcript or citation.file or "", bool(citation.transcript))

    def _of_file(self, name: str, is_transcript: bool) -> list[Evidence]:
        content, shown = self._read(name), self._redactor.text(name)
        # A transcript or an agent's log cited as a plain file is still held against the row.
        transcripts = _transcripts(self._config.resolve(name))
        if not transcripts:
            if is_transcript:
                raise EvalcardError(
                    f"{name} is not an ATIF transcript; cite the file that `evalcard import` writes"
                )
            return [Evidence(kind="file", name=shown, identity=_digest(content))]
        found = []
        for number, transcript in enumerate(transcripts, start=1):
            place = f"{shown}, transcript {number}" if len(transcripts) > 1 else shown
            identity = _digest(transcript.model_dump_json().encode())
            cited = Evidence(kind="transcript", name=place, identity=identity)
            found.append(observe(cited, transcript, self._redactor))
        return found

    def _read(self, name: str) -> bytes:
        try:
            path = self._config.resolve(name).resolve()
            is_inside = path.is_relative_to(self._root) and ".git" not in path.relative_to(self._root).parts
            if Path(name).is_absolute() or not is_inside:
                raise EvalcardError(
                    f"{Path(name).name} is not given as a path inside the repository; "
                    "commit it, and give its path from the configuration's folder"
                )
            content = path.read_bytes() if path.is_file() else None
        except (OSError, ValueError, RuntimeError):
            content = None
        if content is None:
            raise EvalcardError(f"there is no file {name}; commit it, or correct the path")
        if not content.strip():
            raise EvalcardError(f"{name} is empty; commit the real output")
        if path in self._result_files:
            raise EvalcardError(f"{name} holds results; cite its run with `run`, so that it can be checked")
        folder = self._config.resolve(self._config.audit.folder).resolve()
        if path.is_relative_to(folder) and path.suffix.lower() in (".yaml", ".yml"):
            raise EvalcardError(f"{name} holds audit rows, which are claims; cite what was observed")
        return content

    def _named_run(self, citation: Citation, reference: str, model: str) -> RunSummary:
        runs = [
            run
            for suite in self._suites.values()
            if citation.suite in (None, suite.name)
            for run in suite.runs
            if citation.candidate in (None, run.candidate) and refers_to(reference, run.run, run.run_at)
        ]
        runs = [run for run in runs if run.run == reference] or runs
        runs = [run for run in runs if (run.model or run.candidate) == model] or runs
        if not runs:
            raise NoSuchRunError(f"there is no run {reference!r}; commit it, or correct its id or time")
        if len(runs) > 1:
            options = listed([f"{run.suite} / {run.candidate} / {run.run}" for run in runs])
            raise EvalcardError(f"{reference!r} could mean {options}; add `suite` and `candidate`")
        return runs[0]

    def _of_run(self, run: RunSummary) -> Evidence:
        spooled = self._spooled[run.suite, run.candidate, run.run]
        whole = spooled.whole()
        trials = [trial for trial in self._unabridged(spooled) if trial["outcome"] != "skip"]
        sessions = [found["entries"] for trial in trials if (found := trial.get("transcript"))]
        entries = [entry for session in sessions for entry in session]
        is_named = bool(trials) and len(sessions) == len(trials) and all(e["role"] != "gap" for e in entries)
        tools = Counter(entry["tool"] for entry in entries if "tool" in entry) if is_named else None
        counts = [(trial.get("metrics") or {}).get("tool_calls") for trial in trials]
        counted = int(sum(filter(None, counts))) if counts and None not in counts else None
        surfaces = {name for row in whole.rows if (name := (row.get("labels") or {}).get("surface"))}
        if not surfaces and (client := self._client(run)):
            surfaces = {client}
        return Evidence(
            kind="run",
            name=f"{run.suite} / {run.run}",
            identity=f"run {run.run_id}",
            run=run,
            at=run.run_at,
            models=frozenset([run.model or run.candidate]),
            surfaces=frozenset(surfaces),
            commit=run.commit,
            scenarios={name: r.status for name, r in self._suites[run.suite].results[run.run_id].items()},
            tools=tools,
            calls=counted if tools is None else tools.total(),
            answered=list(map(_answered, sessions)) if is_named else [],
            durations_ms=[ms for row in whole.rows if (ms := row.get("latency_ms")) is not None],
        )

    def _client(self, run: RunSummary) -> str | None:
        """Find the client in a candidate named client/model.

        The prefix must be a known client, since it may be a vendor.
        """
        if not (run.model and run.candidate.endswith(f"/{run.model}")):
            return None
        prefix, audit = run.candidate.removesuffix(f"/{run.model}"), self._config.audit
        known = {*audit.clients, *(each.surface for each in audit.combinations)}
        return prefix if run.run.startswith("transcripts-") or prefix in known else None

    def _unabridged(self, spooled: SpooledRun) -> list[Trial]:
        """Return the run's trials with their conversations, reading the files again if `publish` dropped those."""
        header = spooled.header
        if header.grain == "trials" and self._config.settings(header.suite).publish != "text":
            paths = [path for file in spooled.files if (path := Path(file.path)).exists()]
            with temporary_spool() as spool:
                again = collect(
                    Inputs(config=self._config, paths=paths, at=header.at), spool, as_written=True
                )
                for each in again.runs:
                    if run_key(each.header) == run_key(header):
                        return each.whole().trials or []
        return spooled.whole().trials or []


def _transcripts(path: Path) -> list[Transcript]:
    """Read a file's transcripts, if it has any. A damaged line counts against all, since it could belong to any."""
    warnings: list[str] = []
    try:
        found = list(read_transcripts(path, warn=warnings.append))
    except EvalcardError:
        return []
    lost = sum(each.startswith(f"{path}: line ") for each in warnings)
    for each in found if lost else ():
        each.extra["damaged_lines"] = max(lost, each.damaged_lines)
    return found


def _answered(entries: list[Entry]) -> list[bool]:
    own = (entry for entry in entries if not entry.get("depth"))
    roles = [
        entry["role"] for entry in own if entry["role"] not in ("aside", "system") or entry.get("is_error")
    ]
    ends = [role for role, after in zip(roles, [*roles[1:], "user"], strict=False) if after == "user"]
    return [role == "agent" for role in ends if role != "user"] + [False] * (roles[-1:] == ["user"])


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
