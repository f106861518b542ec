"""Keep one comment on a pull request up to date."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx

from evalcard.action.runner import Runner, Thread

_PAGE = 100


def post(runner: Runner, markdown: str, *, only_update: bool = False) -> None:
    """Post or edit this job's comment. A failure is only a warning, since the job's summary holds the same report."""
    if not (thread := runner.thread()):
        return
    marker = f"<!-- evalcard {runner.key} -->"
    # GitLab, and bots on GitHub, take a line such as /merge for a command.
    body = {"body": re.sub(r"(?m)^/", r"\\/", f"{marker}\n{markdown}")}
    marked = (each for each in _comments(thread) if str(each.get("body")).startswith(marker))
    try:
        with thread.api:
            if ours := next(filter(thread.is_trusted, marked), None):
                thread.edit(int(ours["id"]), body).raise_for_status()
            elif not only_update:
                thread.api.post(thread.path, json=body).raise_for_status()
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        advice = f" {runner.TO_COMMENT}" if status in (401, 403, 404) else ""
        runner.warn(f"The comment was not posted (HTTP {status}).{advice}")
    except (httpx.HTTPError, ValueError) as error:
        runner.warn(f"The comment was not posted: {type(error).__name__}.")


def _comments(thread: Thread) -> Iterator[dict[str, Any]]:
    for page in count(1):
        response = thread.api.get(thread.path, params={"per_page": _PAGE, "page": page})
        yield from (comments := response.raise_for_status().json())
        if len(comments) < _PAGE:
            return
