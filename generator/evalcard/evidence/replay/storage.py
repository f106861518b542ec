"""A replay's folder: its manifest, its requests and, as they arrive, its answers."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from evalcard.formats.source import Record
from evalcard.model.answer import Asked, Manifest, Request
from evalcard.model.config import Config, read_text
from evalcard.model.scenario import Scenario, digest
from evalcard.support.errors import EvalcardError
from evalcard.support.files import write_whole
from evalcard.support.validation import explain

_HOME = ".evalcard/replays"


@dataclass(frozen=True)
class SavedReplay:
    folder: Path
    manifest: Manifest

    @property
    def requests_file(self) -> Path:
        return self.folder / "requests.jsonl"

    @property
    def answers_file(self) -> Path:
        return self.folder / "answers.jsonl"

    def requests(self) -> list[Request]:
        try:
            requests = [
                Request.model_validate_json(line)
                for line in read_text(self.requests_file).split("\n")
                if line.strip()
            ]
        except ValidationError as error:
            raise EvalcardError(f"{self.requests_file}: {explain(error)}; start the replay again") from None
        if sorted(request.id for request in requests) != sorted(self.manifest.requests):
            raise EvalcardError(f"{self.requests_file}: not the manifest's requests; start the replay again")
        return requests

    def save(self, requests: Sequence[Request]) -> None:
        if (
            self.requests_file.exists()
            or self.answers_file.exists()
            or (self.folder / "manifest.json").exists()
        ):
            raise EvalcardError(f"{self.folder}: already holds a replay; choose another folder")
        write_whole(self.requests_file, "".join(f"{request.model_dump_json()}\n" for request in requests))
        self.save_manifest()

    def save_manifest(self) -> None:
        text = self.manifest.model_dump_json(indent=1, exclude_none=True)
        write_whole(self.folder / "manifest.json", f"{text}\n")

    def append(self, answer: Record) -> None:
        with self.answers_file.open("ab") as file:
            file.write(json.dumps(answer).encode() + b"\n")

    def answered(self) -> list[Record]:
        """Read the saved answers. A last line cut off by an interruption is dropped, so that it is asked again."""
        if not self.answers_file.exists():
            return []
        content = self.answers_file.read_bytes()
        whole = content[: content.rfind(b"\n") + 1]
        try:
            answers = [dict(json.loads(line)) for line in whole.split(b"\n") if line.strip()]
        except (ValueError, TypeError):
            raise EvalcardError(f"{self.answers_file}: damaged; `evalcard grade` names the line") from None
        with self.answers_file.open("r+b") as file:
            file.truncate(len(whole))
        return answers


def new_run_id(now: datetime) -> str:
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(2)}"


def plan(run: str, scenarios: Sequence[Scenario], trials: int) -> tuple[dict[str, Asked], list[Request]]:
    """Make the requests, every scenario once before any twice, so that a replay cut short has covered the most."""
    asked = {
        digest([run, scenario.name, trial]): (scenario, trial)
        for trial in range(1, trials + 1)
        for scenario in scenarios
    }
    return (
        {
            key: Asked(scenario=each.name, trial=trial, question=digest(each.question))
            for key, (each, trial) in asked.items()
        },
        [Request(run=run, id=key, **each.question) for key, (each, _) in asked.items()],
    )


def working_folder(config: Config, run: str) -> Path:
    """Return the folder for a replay. git is set to ignore it, since raw answers are not redacted."""
    write_whole(config.resolve(_HOME) / ".gitignore", "*\n")
    return config.resolve(_HOME) / run


def open_replay(folder: Path | None, config: Config) -> SavedReplay:
    """Open the replay in `folder`, or else the newest."""
    if folder is None:
        newest = max(config.resolve(_HOME).glob("*/manifest.json"), default=None)
        if newest is None:
            raise EvalcardError(
                "there is no replay here yet; run `evalcard replay`, or name a replay's folder"
            )
        folder = newest.parent
    path = folder / "manifest.json"
    if not path.is_file():
        raise EvalcardError(f"{folder}: not a replay's folder; name the one that `evalcard replay` printed")
    try:
        return SavedReplay(folder, Manifest.model_validate_json(read_text(path)))
    except ValidationError as error:
        raise EvalcardError(f"{path}: {explain(error)}") from None
