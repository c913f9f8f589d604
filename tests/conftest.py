import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.support.world import Team, isolated_environment, new_repository

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path):
    """Every test, and every process that it starts, has a HOME of its own."""
    environment = isolated_environment(tmp_path / "home")
    with patch.dict(os.environ, environment, clear=True):
        yield tmp_path / "home"


@pytest.fixture
def plain_repo(tmp_path):
    """Atlas as a git repository with no board."""
    return new_repository(tmp_path / "atlas")


@pytest.fixture
def repo(plain_repo):
    """Atlas with a board."""
    plain_repo.store().init()
    return plain_repo


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path / "team")


@pytest.fixture
def samples():
    """Other tools' real files, which are not ours to ship."""
    if not (folder := os.environ.get("DEVTWIN_SAMPLES")):
        pytest.skip("set DEVTWIN_SAMPLES to a folder of real samples")
    return Path(folder)
