"""Serve a site on loopback and rebuild it when its inputs change."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from evalcard.ingest.collect import Inputs
from evalcard.publish.site.build import build_site
from evalcard.support.errors import EvalcardError, problem_messages
from evalcard.workflows.tabs import WORKFLOW_TABS

_POLL_SECONDS = 0.5


class _Handler(SimpleHTTPRequestHandler):
    def guess_type(self, path: Any) -> str:
        is_text = str(path).endswith((".md", ".txt", ".jsonl"))
        return "text/plain; charset=utf-8" if is_text else super().guess_type(path)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, so that requests do not bury the build's messages."""


class LiveSite:
    def __init__(
        self, load_inputs: Callable[[], Inputs], config_file: Path, report: Callable[[str], None]
    ) -> None:
        self._load_inputs = load_inputs
        self._config_file = config_file
        self._report = report
        self._built_from: set[tuple[Path, int, int]] = set()

    def rebuild(self) -> None:
        self._built_from = self._snapshot()
        for message in problem_messages(
            build_site(self._load_inputs(), WORKFLOW_TABS, keep_going=True, prune=True).problems
        ):
            self._report(message)

    def rebuilds(self) -> Iterator[None]:
        """Yield after each rebuild, for ever. A failed one leaves the last site in place."""
        while True:
            time.sleep(_POLL_SECONDS)
            if self._snapshot() != self._built_from:
                try:
                    self.rebuild()
                except (EvalcardError, OSError) as error:
                    self._report(str(error))
                else:
                    yield

    @contextmanager
    def serving(self, folder: Path, port: int) -> Iterator[str]:
        try:
            server = ThreadingHTTPServer(("127.0.0.1", port), partial(_Handler, directory=str(folder)))
        except OSError as error:
            raise EvalcardError(f"port {port}: {error.strerror}; choose another with --port") from None
        with server:
            Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()

    def _snapshot(self) -> set[tuple[Path, int, int]]:
        watched = [self._config_file]
        with suppress(EvalcardError, OSError):
            inputs = self._load_inputs()
            watched += inputs.config.referenced_files()
            watched += (found.path for found in inputs.files())
        snapshot = set()
        for path in watched:
            with suppress(OSError):
                status = path.stat()
                snapshot.add((path, status.st_mtime_ns, status.st_size))
        return snapshot
