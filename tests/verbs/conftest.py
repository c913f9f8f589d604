"""Two people on one board, with no repository."""

import pytest

from devtwin import MemoryLog, Store


@pytest.fixture
def ana():
    return Store(MemoryLog(), identity="ana")


@pytest.fixture
def ben(ana):
    return Store(ana.log, identity="ben")
