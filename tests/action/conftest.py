import pytest

from tests.action.fake_api import Api
from tests.action.fake_chat import Chat, serving
from tests.action.fake_gitlab import GitLabApi
from tests.action.remote import Remote


@pytest.fixture
def api():
    with serving(Api()) as server:
        yield server


@pytest.fixture
def gitlab():
    with serving(GitLabApi()) as server:
        yield server


@pytest.fixture
def chat():
    with serving(Chat()) as server:
        yield server


@pytest.fixture
def remote(tmp_path, api):
    return Remote(tmp_path, api)
