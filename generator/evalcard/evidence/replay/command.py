"""A candidate that is a program: one request on its standard input, one answer on its standard output."""

from collections.abc import Sequence

from evalcard.evidence.replies import json_objects, without_secrets
from evalcard.formats.source import Record
from evalcard.ingest.yaml_files import with_plain_keys
from evalcard.model.answer import Answer, Request
from evalcard.support.processes import Processes


class CommandAdapter:
    """Starts a process for each request, so that no trial can learn from another."""

    def __init__(self, command: Sequence[str], timeout: float, secrets: Sequence[str]) -> None:
        self._command = command
        self._timeout = timeout
        self._secrets = secrets
        self._processes = Processes()

    def close(self) -> None:
        self._processes.close()

    def ask(self, request: Request) -> Record:
        done = self._processes.run(
            self._command, timeout=self._timeout, stdin=f"{request.model_dump_json()}\n"
        )
        if done.status is None:
            return {"error": f"timeout: no answer within {self._timeout:g} s"}
        if done.status:
            last_line = without_secrets(done.stderr, self._secrets).strip().rpartition("\n")[2]
            return {"error": f"crash: exit status {done.status}. {last_line}".strip()}
        output = without_secrets(done.stdout, self._secrets)
        return _answer_in(output) | {"latency_ms": done.milliseconds}


def _answer_in(output: str) -> Record:
    """Pick the JSON object most like an answer, since programs also write JSON logs to standard output."""
    found = max(reversed(json_objects(output)), key=_likeness, default={})
    answer = {key: value for key, value in found.items() if value is not None}
    has_content = with_plain_keys(answer).keys() & {"cause", "error"}
    return answer if has_content else answer | {"unparsed": output}


def _likeness(record: Record) -> tuple[bool, int, int]:
    keys = with_plain_keys(record).keys()
    return "cause" in keys, len(keys & Answer.model_fields.keys()), -len(keys)
