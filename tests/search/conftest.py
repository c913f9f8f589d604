import pytest

from devtwin import MemoryLog, Store


@pytest.fixture
def board():
    """A board with no repository, for what depends on words alone."""
    return Store(MemoryLog(), identity="ana")
