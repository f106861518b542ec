"""Fixtures that run the real command in this process."""

import json
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from httpx import create_ssl_context
from jinja2 import Environment
from typer.main import get_command

from evalcard.cli.main import main
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from tests.support import BuiltSite, write, write_runs


@pytest.fixture(scope="session", autouse=True)
def cache_folder(request):
    """Vega for the browser is made once, and not kept in the home folder of whoever runs the tests."""
    with patch.dict(os.environ, XDG_CACHE_HOME=str(request.config.cache.mkdir("user"))):
        yield


@pytest.fixture(scope="session", autouse=True)
def set_up_once():
    """Compiling templates, describing the commands and loading certificates would take half of each small test."""
    compile_template, compiled = Environment.compile, {}

    def compile_once(environment, *arguments):
        if (key := (environment.autoescape, *arguments)) not in compiled:
            compiled[key] = compile_template(environment, *arguments)
        return compiled[key]

    with (
        patch.object(Environment, "compile", compile_once),
        patch("typer.main.get_command", cache(get_command)),
        patch("httpx._transports.default.create_ssl_context", cache(create_ssl_context)),
    ):
        yield


@pytest.fixture(autouse=True)
def undrawn_charts(request, monkeypatch):
    """Drawing takes a quarter of a small build, and these tests look at no chart."""
    if request.node.nodeid.startswith(
        ("tests/action/", "tests/checks/", "tests/evidence/", "tests/workflows/")
    ):
        monkeypatch.setattr("evalcard.publish.charts.vega.svg", lambda _chart: "<svg></svg>")


class Result(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def evalcard(project, capsys):
    """evalcard("gate", "--json") runs the command in `project`."""

    def call(*arguments):
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture
def given(project):
    """given(*runs, config=TOML) adds files to data/runs and writes evalcard.toml."""

    def add(*runs, config=None):
        write_runs(project / "data/runs", *runs)
        if config is not None:
            write(project / "evalcard.toml", config)

    return add


@pytest.fixture
def read(given):
    """read(*runs) adds them to the project and returns every distinct run in it, without a warehouse."""

    def call(*runs, config=None):
        given(*runs, config=config)
        with temporary_spool() as spool:
            collection = collect(Inputs(config=Config.load()), spool)
            collection.require_readable()
            return [each.whole() for each in collection.runs]

    return call


@pytest.fixture
def query(evalcard, given):
    """query(SQL, *runs, config=TOML) adds the runs to the project and returns the rows as dicts."""

    def call(sql, *runs, config=None):
        given(*runs, config=config)
        result = evalcard("query", sql, "--format", "json")
        assert result.status == 0, result.stderr
        return result.json()

    return call


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    """Shared, so only to be read."""
    folder = tmp_path_factory.mktemp("example") / "site"
    assert (
        main(["build", "--config", str(Path(__file__).parents[1] / "evalcard.toml"), "--out", str(folder)])
        == 0
    )
    return BuiltSite(folder)


@pytest.fixture
def site(project):
    return BuiltSite(project / "site")


@pytest.fixture
def build(evalcard, given, site):
    """build(*runs, config=TOML) adds the runs to the project and builds its site."""

    def call(*runs, config=None):
        given(*runs, config=config)
        result = evalcard("build")
        assert result.status == 0, result.stderr
        return site

    return call
