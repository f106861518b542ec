"""Deploy through GitHub's Pages API. actions/deploy-pages is not used, since it allows one deployment a commit."""

import time
from contextlib import suppress
from typing import Any

import httpx

from evalcard.action.runner import Runner
from evalcard.support.errors import EvalcardError

_PAUSE_SECONDS = 5
# GitHub gives a deployment ten minutes.
_MOST_LOOKS = 120
_FAILED = ("deployment_failed", "deployment_content_failed", "deployment_cancelled", "deployment_lost")


def settings(api: httpx.Client) -> dict[str, Any] | None:
    """Fetch the repository's Pages settings. None if Pages is off, or the job may not read them."""
    response = api.get("pages")
    return None if response.status_code in (403, 404) else dict(response.raise_for_status().json())


def deploy(runner: Runner, api: httpx.Client, *, artifact: int, commit: str) -> str:
    """Deploy an artifact and return the site's address. `commit` must exist, and never have been deployed."""
    request = {"artifact_id": artifact, "oidc_token": _identity(runner)}
    # Some report that only the job's own commit is accepted. The served site is checked either way.
    for version in dict.fromkeys(filter(None, (commit, runner.variable("GITHUB_SHA")))):
        response = api.post("pages/deployments", json=request | {"pages_build_version": version})
        if response.status_code not in (400, 404):
            break
    if response.status_code == httpx.codes.NOT_FOUND:
        raise EvalcardError(
            f'Pages is not enabled. Set Source to "GitHub Actions" at {runner.context.repository_url}/settings/pages, '
            "then run the job again."
        )
    deployment = response.raise_for_status().json()
    _await(api, f"pages/deployments/{deployment.get('id') or version}")
    return str(deployment["page_url"])


def _identity(runner: Runner) -> str:
    """Fetch the OIDC token with which Pages checks where a deployment comes from."""
    if not (address := runner.variable("ACTIONS_ID_TOKEN_REQUEST_URL")):
        raise EvalcardError("The job needs `id-token: write`.")
    headers = {"Authorization": f"Bearer {runner.variable('ACTIONS_ID_TOKEN_REQUEST_TOKEN')}"}
    return str(httpx.get(address, headers=headers, timeout=30).raise_for_status().json()["value"])


def _await(api: httpx.Client, deployment: str) -> None:
    for _ in range(_MOST_LOOKS):
        # The deployment goes on whether or not one question about it is answered.
        with suppress(httpx.HTTPError):
            status = api.get(deployment).raise_for_status().json().get("status")
            if status == "succeed":
                return
            if status in _FAILED:
                raise EvalcardError(f"GitHub reports {status}; run the job again.")
        time.sleep(_PAUSE_SECONDS)
    # One left pending would hold up the next night's.
    api.post(f"{deployment}/cancel")
    raise EvalcardError("The deployment did not finish in ten minutes; run the job again.")
