import os

import pytest
from hypothesis import settings
from support import Project
from support.evaluation import mixed_release
from support.labelling import Labelled
from support.model_server import KEY, ModelServer

from benchloom.core import plugins

# `datasets` would otherwise report each load to the Hub.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
# No test may reach a paid service with a developer's own key.
for variable in (
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "SERPER_API_KEY",
    "IMGBB_API_KEY",
):
    os.environ.pop(variable, None)

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def labelled(tmp_path, tmp_path_factory):
    return Labelled(tmp_path, tmp_path_factory.getbasetemp() / "labelling-cache")


@pytest.fixture
def server(monkeypatch):
    """Stands in for both providers, in this process and in those that it starts."""
    server = ModelServer()
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    yield server
    server.stop()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("benchloom.models.chat.retrying_sender._FIRST_BACKOFF_SECONDS", 0.002)
    monkeypatch.setattr("benchloom.models.chat.batches._FIRST_POLL_SECONDS", 0.01)


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A release with every answer type. Tests only read it."""
    return mixed_release(Project(tmp_path_factory.mktemp("mixed")))


@pytest.fixture(autouse=True)
def without_plugins():
    yield
    for plugin in plugins.loaded():
        plugins.unload(plugin.module)
