from pathlib import Path

import pytest

from evalcard.formats import read_file
from evalcard.formats.source import Source
from evalcard.ingest.collect import Inputs, collect
from evalcard.ingest.spool import temporary_spool
from evalcard.model.config import Config
from tests.support import write


@pytest.fixture
def refusal(evalcard, given):
    """refusal(*runs) returns the message with which `validate` refuses them."""

    def call(*runs, config=None):
        given(*runs, config=config)
        result = evalcard("validate")
        assert (result.status, result.stdout) == (1, "")
        return result.stderr

    return call


@pytest.fixture
def read_quietly(project):
    """read_quietly(*paths) returns the runs in them, or in the project, and checks that nothing is warned of."""

    def call(*paths):
        warnings = []
        with temporary_spool() as spool:
            inputs = Inputs(config=Config.load(), paths=list(map(Path, paths)), warn=warnings.append)
            collection = collect(inputs, spool)
            collection.require_readable()
            assert warnings == []
            return [each.whole() for each in collection.runs]

    return call


@pytest.fixture
def directions(project):
    """directions(DOCUMENT) returns those that its reader reports."""

    def call(document):
        source = Source(write("2026-03-01.json", document), Config.load())
        read_file.read(source)
        return source.reading.directions

    return call
