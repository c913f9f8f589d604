"""A brief for coding agents: records, tasks and questions that live in a git repository."""

from typing import TYPE_CHECKING

from devtwin.model.version import VERSION

__version__ = VERSION
__all__ = ["DevtwinError", "MemoryLog", "Store", "brief", "stop_reason"]

if TYPE_CHECKING:
    from devtwin.library import DevtwinError, MemoryLog, Store, brief, stop_reason
else:

    def __getattr__(name):
        # Every command imports this package, and none should pay for the whole library.
        if name not in __all__:
            raise AttributeError(f"module 'devtwin' has no attribute {name!r}")
        from devtwin import library

        return getattr(library, name)
