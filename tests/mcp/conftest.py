import json
import os
import re
import shutil
from unittest.mock import patch

import pytest

from devtwin.mcp import calls, sessions
from tests.support.world import ROOT, Clone, isolated_environment


class Caller:
    """An agent's calls without the wire, which spares a test the start of a server."""

    def __init__(self, clone, host="claude"):
        self.sessions = sessions.Sessions(clone.path, scope=None, pilot=None, actor=None)
        self._clone, self._host = clone, host

    def result(self, tool, /, **arguments):
        return calls.call(self.sessions, sessions.Caller(self._host), tool, arguments)

    def call(self, tool, /, **arguments):
        text, failed = self.result(tool, **arguments)
        assert not failed, text
        return text

    def error(self, tool, /, **arguments):
        """The text of a call that must fail and write nothing."""
        before = self._clone.tip()
        text, failed = self.result(tool, **arguments)
        assert failed, text
        assert self._clone.tip() == before
        return text

    def follow(self, text, lead):
        """Make the call that the text suggests after `lead`."""
        tool, arguments = re.search(rf"{lead}: (\w+) (\{{.*\}})$", text, re.MULTILINE).groups()
        return self.call(tool, **json.loads(arguments))


@pytest.fixture(scope="session")
def planned(templates):
    folder = shutil.copytree(templates / "onboarded", templates / "planned")
    with patch.dict(os.environ, isolated_environment(templates / "home"), clear=True):
        Clone(folder / "atlas").store().batch((ROOT / "fixtures" / "atlas-plan.jsonl").read_text())
    return folder / "atlas"


@pytest.fixture
def atlas(planned, tmp_path):
    """Atlas with three tasks and two records of its own."""
    return Clone(shutil.copytree(planned, tmp_path / "atlas"))


@pytest.fixture
def caller():
    return Caller


@pytest.fixture
def agent(atlas):
    return Caller(atlas)
