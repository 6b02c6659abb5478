import os

import pytest
from hypothesis import settings
from support import Project

# `datasets` would otherwise report each load to the Hub.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
