import shutil

import pytest


@pytest.fixture
def alone(team, pair):
    """The team's only clone."""
    shutil.rmtree(team.members.pop().path)
    return pair[0]
