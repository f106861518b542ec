import pytest

from evalcard.health.details import load_details
from evalcard.health.project import assess
from evalcard.ingest.collect import Collection, Inputs
from evalcard.model.config import Config
from evalcard.warehouse.loading import load


@pytest.fixture
def loaded(given):
    """loaded(*runs) gives the project's one suite and its details, once the warehouse is closed."""

    def call(*runs, config=None):
        given(*runs, config=config)
        with load(Inputs(config=Config.load())) as warehouse:
            project = assess(warehouse)
            [details] = load_details(warehouse, project, Collection()).values()
        return project.suites[0].suite, details

    return call


@pytest.fixture
def suite_of(loaded):
    return lambda *runs, config=None: loaded(*runs, config=config)[0]
