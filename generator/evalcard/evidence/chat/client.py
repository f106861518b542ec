"""A client for OpenAI-compatible chat completions."""

import json
import os
import threading
import time
from collections.abc import Sequence

import httpx

from evalcard.evidence.chat import retries
from evalcard.evidence.chat.completion import Completion, read_completion
from evalcard.evidence.replies import Fault, without_secrets
from evalcard.formats.source import Record
from evalcard.model.answer import Adapter
from evalcard.model.judge import JudgeSettings
from evalcard.support.errors import EvalcardError


def secrets_of(settings: Adapter | JudgeSettings) -> list[str]:
    """List the API key and secret headers. Each header is also listed without its scheme, as a server may echo it."""
    key = os.environ.get(settings.api_key_env, "").strip()
    values = [os.environ.get(variable, "").strip() for variable in settings.header_env.values()]
    return [key, *values, *(value.rpartition(" ")[2] for value in values)]


class ChatClient:
    def __init__(self, base_url: str, model: str, settings: Adapter | JudgeSettings) -> None:
        self.model = model
        self._url = _completions_url(base_url)
        self._body = settings.body
        self._secrets = secrets_of(settings)
        # The caller bounds concurrency; a queue here would be counted as latency.
        self._client = httpx.Client(headers=_headers(settings), limits=httpx.Limits(max_connections=None))
        self._closed = threading.Event()

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def complete(self, messages: Sequence[Record], tools: Sequence[Record], deadline: float) -> Completion:
        """Request a completion, retrying transient faults until `deadline`, a monotonic time. Raises Fault."""
        body: Record = {**self._body, "model": self.model, "messages": list(messages), "stream": False}
        if tools:
            body["tools"] = list(tools)
        fault = Fault("timeout", "no answer in the time allowed")
        for attempt in range(retries.MOST_TRIES):
            started, asked = time.monotonic(), None
            if started >= deadline or self._closed.is_set():
                break
            try:
                response, text = self._post(body, deadline)
            except httpx.TimeoutException:
                raise Fault("timeout", "no answer in the time allowed") from None
            except httpx.HTTPError as error:
                fault = Fault(
                    "connection", without_secrets(str(error) or type(error).__name__, self._secrets)
                )
            else:
                reported = retries.error_in(reply := _parsed(text))
                if response.is_success and reported is None:
                    return read_completion(reply, time.monotonic() - started)
                kind = "provider" if response.is_success else f"HTTP {response.status_code}"
                fault = Fault(kind, text.strip() or response.reason_phrase)
                if not retries.is_transient(response, reported or {}):
                    break
                asked = retries.asked_wait(response.headers)
            wait = retries.backoff(attempt) if asked is None else asked
            if attempt + 1 == retries.MOST_TRIES or time.monotonic() + wait >= deadline:
                break
            self._pause(wait)
        raise fault

    def _pause(self, seconds: float) -> None:
        self._closed.wait(seconds)

    def _post(self, body: Record, deadline: float) -> tuple[httpx.Response, str]:
        """Send one request. The deadline is checked here, since keep-alive bytes would reset httpx's own timeout."""
        content = bytearray()
        remaining = max(deadline - time.monotonic(), 0.001)
        with self._client.stream("POST", self._url, content=json.dumps(body), timeout=remaining) as response:
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply did not end")
                content += chunk
        return response, without_secrets(content.decode(errors="replace"), self._secrets)


def _headers(settings: Adapter | JudgeSettings) -> dict[str, str]:
    headers = {"content-type": "application/json"}
    if key := os.environ.get(settings.api_key_env, "").strip():
        headers["authorization"] = f"Bearer {key}"
    headers |= {name.lower(): value.strip() for name, value in settings.headers.items()}
    for name, variable in settings.header_env.items():
        # The variable is not repeated, in case it is the secret itself.
        if not (value := os.environ.get(variable, "").strip()):
            raise EvalcardError(
                f"the variable for the header {name} is not set; give a variable's name, not its value"
            )
        headers[name.lower()] = value
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise EvalcardError(
            "the API key or a header holds a line break or a character that is not ASCII; set it again"
        )
    return headers


def _completions_url(base_url: str) -> httpx.URL:
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise EvalcardError(
            "a base URL starts with http:// or https://, names a host, and usually ends in /v1"
        )
    if url.userinfo or any("key" in name.lower() or "token" in name.lower() for name in url.params):
        raise EvalcardError(
            "the base URL holds a credential and would be saved; put the key in the environment"
        )
    return url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/chat/completions')}/chat/completions")


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
