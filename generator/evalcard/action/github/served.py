"""Check that Pages serves the site that was built. A deployment can report success when it does not."""

import hashlib
import re
import time
import uuid
from pathlib import Path

import httpx

from evalcard.action.runner import Runner
from evalcard.support.errors import EvalcardError

_STAMP = "build.txt"
_PAUSE_SECONDS = 10
_MOST_LOOKS = 60


def stamp(site: Path) -> str:
    """Write a digest of the site's contents into it, and return the digest.

    The same site always gets the same one.
    """
    digest = hashlib.sha256()
    for path in sorted(path for path in site.rglob("*") if path.is_file()):
        digest.update(path.relative_to(site).as_posix().encode() + hashlib.sha256(path.read_bytes()).digest())
    (site / _STAMP).write_text(digest.hexdigest(), encoding="utf-8")
    return digest.hexdigest()


def check(runner: Runner, built: str, address: str) -> None:
    is_stale = False
    with httpx.Client(follow_redirects=True, timeout=10) as client:
        for _ in range(_MOST_LOOKS):
            served = _read_stamp(client, address)
            if served == built:
                return
            if served is None and not is_stale:
                runner.warn(f"{address} cannot be read from here, so what it serves was not checked.")
                return
            is_stale = True
            time.sleep(_PAUSE_SECONDS)
    raise EvalcardError(
        f"GitHub accepted the site, but after {_MOST_LOOKS * _PAUSE_SECONDS // 60} minutes {address} still "
        "serves another build. Run the job again. If that does not help, look for another workflow that "
        "deploys to Pages, or change the input `publish` between `pages` and `branch`."
    )


def _read_stamp(client: httpx.Client, address: str) -> str | None:
    """Fetch the served site's digest. Empty if it has none; None behind a login, or after three failed requests."""
    for _ in range(3):
        try:
            # The query gets past caches on the way.
            response = client.get(f"{address.rstrip('/')}/{_STAMP}", params={"at": uuid.uuid4().hex})
        except httpx.HTTPError:
            response = None
        if response is None or response.is_server_error:
            time.sleep(_PAUSE_SECONDS)
        elif response.status_code == httpx.codes.NOT_FOUND:
            return ""
        else:
            return response.text if re.fullmatch(r"[0-9a-f]{64}", response.text) else None
    return None
