"""What other branches have done to records, which has no effect here yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from devtwin.model.record import RecordCard
from devtwin.model.values import frozen
from devtwin.store.state import State

if TYPE_CHECKING:
    from devtwin.model.events import LoggedEvent

#: Stands for a branch where the code is on the main line, or was never on a branch.
MAIN_LINE, NO_BRANCH = "the main line", "a detached HEAD"


@frozen
class Elsewhere:
    record: str
    #: `revalidated`, `superseded`, `retired` or `restored`.
    action: str
    branch: str
    author: str
    #: The record that would take its place.
    successor: str | None = None


def where(branch: str | None, is_on_main: bool) -> str:
    return MAIN_LINE if is_on_main else branch or NO_BRANCH


def elsewhere(state: State, records: Iterable[str]) -> Iterator[Elsewhere]:
    """Work that was given up is left out."""
    for record_id in records:
        for each in state.absent(record_id):
            if each.action != "added" and not each.is_dropped:
                place = where(each.branch, each.is_on_main)
                yield Elsewhere(record_id, each.action, place, each.author)
        variants = state.variants.get(record_id)
        heirs = (f.successor for f in variants.fates if f.successor) if variants else ()
        for heir in filter(None, map(state.record, dict.fromkeys(heirs))):
            if (waits := heir.pending) and not waits.abandoned and not heir.retired:
                place = where(waits.branch, waits.on_main)
                yield Elsewhere(record_id, "superseded", place, waits.author, heir.id)


def told_here(state: State, history: "Sequence[LoggedEvent]", reader: str) -> "list[LoggedEvent]":
    """Those of one record's events that are news in this checkout."""
    from devtwin.model.events.records import BasedEvent, RecordSupersede, RecordTrack

    record_id = history[0].event.id
    if (record := state.record(record_id)) is None or record.pending:
        return []
    absent = {each.work for each in state.absent(record_id)}
    # That a write has merged is no news beside the write itself, nor to its author.
    known = {work.basis.id for work in state.works(record_id) if work.author == reader}
    based = (each.event for each in history if isinstance(each.event, BasedEvent))
    known.update(event.basis.id for event in based if event.basis)

    def is_news(event: object) -> bool:
        if isinstance(event, RecordTrack):
            seen = event.sighting
            return bool(seen and seen.is_on_main and seen.id not in absent | known)
        if isinstance(event, RecordSupersede) and event.successor not in record.superseded_by:
            return False
        return not (isinstance(event, BasedEvent) and event.basis and event.basis.id in absent)

    return [logged for logged in history if is_news(logged.event)]


def by_branch(state: State, pending: Iterable[RecordCard]) -> dict[str, int]:
    """How many of the pending records wait for each branch, the most first."""
    last = {each.record: each for each in state.absences}
    waits = (last[card.id] for card in pending)
    counts = Counter(where(each.branch, each.is_on_main) for each in waits)
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
