import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from tests.support.world import (
    Clone,
    CopiedTeam,
    Team,
    git_version,
    isolated_environment,
    new_repository,
)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs_git"):
        if git_version() < mark.args:
            pytest.skip(f"needs git {'.'.join(map(str, mark.args))}")


@pytest.fixture(autouse=True)
def home(tmp_path):
    """Every test, and every process that it starts, has a HOME of its own."""
    environment = isolated_environment(tmp_path / "home")
    with patch.dict(os.environ, environment, clear=True):
        yield tmp_path / "home"


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    """Copying a repository takes a tenth of the time of making one."""
    folder = tmp_path_factory.mktemp("templates")
    with patch.dict(os.environ, isolated_environment(folder / "home"), clear=True):
        new_repository(folder / "plain" / "atlas")
        new_repository(folder / "onboarded" / "atlas").store().init()
    return folder


@pytest.fixture
def plain_repo(templates, tmp_path):
    """Atlas as a git repository with no board."""
    return Clone(shutil.copytree(templates / "plain" / "atlas", tmp_path / "atlas"))


@pytest.fixture
def repo(templates, tmp_path):
    """Atlas with a board."""
    return Clone(shutil.copytree(templates / "onboarded" / "atlas", tmp_path / "atlas"))


@pytest.fixture(scope="session")
def model_teams(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teams")
    with patch.dict(os.environ, isolated_environment(folder / "home"), clear=True):
        joined = Team(folder / "joined")
        begun = shutil.copytree(joined.folder, folder / "begun")
        joined.clones(len(Team.NAMES))
    return begun, joined


@pytest.fixture
def team(tmp_path, model_teams):
    return CopiedTeam(tmp_path / "team", model_teams)


@pytest.fixture
def pair(team):
    return tuple(team.clones(2))


@pytest.fixture
def samples():
    """Other tools' real files, which are not ours to ship."""
    if not (folder := os.environ.get("DEVTWIN_SAMPLES")):
        pytest.skip("set DEVTWIN_SAMPLES to a folder of real samples")
    return Path(folder)
