"""The steps that publish the built site, in the job that built it or in a later one."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import httpx

from evalcard.action.github import pages, served
from evalcard.action.github.runner import GitHub
from evalcard.action.repository import SITE_BRANCH, Repository
from evalcard.ingest.discover import MANIFEST
from evalcard.model.redaction import Redactor
from evalcard.publish.components.markdown import escape
from evalcard.publish.site.output import write_site
from evalcard.support.errors import EvalcardError

_DEPLOYMENT = ("artifact-id", "commit", "stamp", "branch")


def hand_over(runner: GitHub) -> int:
    """Output what a later job needs to deploy the site.

    It is not JSON, since a multi-line secret often masks braces.
    """
    described = {name: runner.input(name) for name in _DEPLOYMENT}
    tip = Repository(runner).tip_if_known(described["branch"])
    runner.output("deployment", urlencode(described | {"attempt": runner.context.attempt, "tip": tip}))
    return 0


def publish(runner: GitHub) -> int:
    try:
        with runner.api() as api:
            _publish(runner, api)
        return 0
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        advice = "The job needs `pages: write`." if status == 403 else error.response.text[:300]
        failure = f"GitHub answered HTTP {status}. {advice}"
    except (EvalcardError, OSError, httpx.HTTPError) as error:
        failure = str(error) or type(error).__name__
    runner.error(f"The site was not published. {failure}")
    runner.summarise(f"### The site was not published\n\n{escape(Redactor().text(failure))}\n")
    return 1


def _publish(runner: GitHub, api: httpx.Client) -> None:
    given = {name: runner.input(name) for name in _DEPLOYMENT}
    if handed := runner.input("deployment"):
        given = dict(parse_qsl(handed, keep_blank_values=True))
        if not given.keys() >= {*_DEPLOYMENT, "attempt", "tip"}:
            raise EvalcardError("The input `deployment` must be an earlier job's output of that name.")
        # GitHub can re-run this job alone, long after the one that built its site.
        is_rerun = given["attempt"] != runner.context.attempt
        if is_rerun and (Repository(runner).tip(given["branch"]) or "") != given["tip"]:
            runner.warn(f"This site was not deployed, since the branch {given['branch']} has moved on.")
            return
    if runner.input("publish") == "branch":
        _push(runner, Path(runner.input("site")))
        settings = pages.settings(api) or {}
        source = (settings.get("source") or {}).get("branch")
        if settings.get("build_type") == "workflow" or source != SITE_BRANCH:
            runner.warn(
                f"The site is on {SITE_BRANCH}, but as far as this job can see, Pages does not serve that branch."
            )
            return
        # GitHub documents that a push with the job's token starts no build. The check below has the last word.
        api.post("pages/builds")
        address = settings["html_url"]
    else:
        address = pages.deploy(runner, api, artifact=int(given["artifact-id"]), commit=given["commit"])
        settings = pages.settings(api) or {}
    runner.output("page-url", address)
    if settings.get("public") is False:
        print("The site is private, so what it serves was not checked.")
    else:
        served.check(runner, given["stamp"], address)


def _push(runner: GitHub, site: Path) -> None:
    """Commit the site to its branch, leaving files that evalcard did not write, such as CNAME, as they are."""
    repository = Repository(runner)
    paths = sorted(path for path in site.rglob("*") if path.is_file() and path.name != MANIFEST)
    files = {".nojekyll": b""} | {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}
    with runner.scratch() as scratch:
        snapshot = repository.unpack(SITE_BRANCH, scratch / SITE_BRANCH)
        try:
            write_site(snapshot.folder, files.items())
        except EvalcardError:
            raise EvalcardError(
                f"The branch {SITE_BRANCH} holds another site, which evalcard will not replace."
            ) from None
        repository.push(snapshot, [Path()], "Publish the scorecard")
