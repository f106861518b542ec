"""Two built sites, a loopback server for them, and Chromium."""

import os
import shutil
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import sync_playwright

from evalcard.cli.main import main
from tests.browser import awkward
from tests.browser.sites import Site

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# No other host resolves, so even a faulty page reaches only loopback.
FLAGS = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="package")
def publish(tmp_path_factory):
    """publish(name, config) builds a site and serves it under the sub-path /name/. A folder is served as it is."""
    served = tmp_path_factory.mktemp("served")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=served)) as server:
        Thread(target=server.serve_forever, daemon=True).start()

        def build(name, config):
            if config.is_dir():
                shutil.copytree(config, served / name)
            else:
                assert main(["build", "--config", str(config), "--out", str(served / name)]) == 0
            return Site(served / name, f"http://127.0.0.1:{server.server_port}/{name}/")

        yield build
        server.shutdown()


@pytest.fixture(scope="package")
def example(publish, example_site):
    return publish("example", example_site.folder)


@pytest.fixture(scope="package")
def one_suite(publish, tmp_path_factory):
    return publish("one-suite", awkward.write_project(tmp_path_factory.mktemp("project")))


@pytest.fixture(params=["example", "one_suite"])
def site(request):
    return request.getfixturevalue(request.param)


# Playwright keeps an event loop running, and asyncio.run() in any later test would refuse to start.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("EVALCARD_REQUIRE_BROWSER") else pytest.skip
        stop("THE SITE WAS NOT TESTED IN A BROWSER: install Chromium and put it on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def open_tab(browser):
    """open_tab(site, **options) gives a tab. Any error in it, or request beyond the site, fails the test."""
    faults = []

    def new(site, **options):
        context = contexts.enter_context(browser.new_context(**options))
        context.set_default_timeout(15_000)
        tab = context.new_page()

        def fault(what):
            faults.append(f"{tab.url}: {what}")

        own = (site.url, f"{site.folder.as_uri()}/")
        tab.on("request", lambda request: request.url.startswith(own) or fault(f"asked for {request.url}"))
        tab.on("console", lambda message: message.type in ("error", "warning") and fault(message.text))
        tab.on("pageerror", fault)
        # A test may leave a page while its charts are still loading.
        tab.on(
            "requestfailed",
            lambda request: "ABORTED" in request.failure or fault(f"could not load {request.url}"),
        )
        tab.on("dialog", lambda dialog: (fault("a result ran as a script"), dialog.dismiss()))
        return tab

    with ExitStack() as contexts:
        yield new
    assert faults == []
