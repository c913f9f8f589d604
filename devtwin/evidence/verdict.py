"""What a check finds about one source."""

from typing import NamedTuple

from devtwin.model.source import Remark
from devtwin.model.vocabulary import Freshness


class Verdict(NamedTuple):
    label: Freshness
    #: Where the content stands; None if it does not.
    path: str | None = None
    #: First and last line, counted from one. Of changed content, where it seems to be now.
    lines: tuple[int, int] | None = None
    remarks: tuple[Remark, ...] = ()
    #: The other files that this rests on, such as those that a constant comes from.
    reads: tuple[str, ...] = ()


MISSING = Verdict(Freshness.SOURCE_MISSING)
CHANGED = Verdict(Freshness.NEEDS_REVALIDATION)
UNBOUND = Verdict(Freshness.UNBOUND_SOURCE)
