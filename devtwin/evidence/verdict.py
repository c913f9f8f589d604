"""What a check finds about one source."""

from typing import NamedTuple

from devtwin.model.source import Remark, Source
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

    def rests_on_a_move(self, source: Source) -> bool:
        """The content or one of its constants has a new home, which a second copy puts in doubt."""
        has_code = source.fingerprint and source.fingerprint.code
        gained = bool(has_code) and not source.imports.keys() >= set(self.reads)
        return self.path is not None and (self.path != source.path or gained)


MISSING = Verdict(Freshness.SOURCE_MISSING)
CHANGED = Verdict(Freshness.NEEDS_REVALIDATION)
UNBOUND = Verdict(Freshness.UNBOUND_SOURCE)
