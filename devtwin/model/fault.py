"""Something that `doctor` finds wrong, with its repair or its remedy."""

from collections.abc import Callable
from typing import NamedTuple

from devtwin.model.remedy import Remedy

FIX = Remedy("doctor", fix=True)


class Fault(NamedTuple):
    message: str
    repair: Callable[[], object] | None = None
    remedy: str | None = FIX
    #: Worth knowing, but nothing is broken and nothing can be done about it here.
    harmless: bool = False
