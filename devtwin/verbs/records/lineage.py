"""The chain of records that replaced one another."""

from devtwin.model.record import Record
from devtwin.model.values import frozen
from devtwin.verbs.lookup import find_record
from devtwin.verbs.session import Session


@frozen
class Lineage:
    #: Each before those that it replaced. Empty for a record that stands alone.
    items: list[Record]
    #: How many of the chain lie too far from the record to be listed.
    further: int


def lineage(session: Session, record: str, *, limit: int = 12) -> Lineage:
    """Up to `limit` successors, the record, and up to `limit` predecessors."""
    state, start = session.state, find_record(session, record)
    # A record does not name all that it replaced: that may have been decided after it was made.
    heirs: dict[str, list[str]] = {}
    forebears: dict[str, list[str]] = {start.id: list(start.supersedes)}
    past = [card.id for card in state.past_records if card.project in session.project.ids]
    for each in filter(None, map(state.record, {start.id, *past})):
        heirs[each.id] = sorted(each.superseded_by)
        for heir in each.superseded_by:
            forebears.setdefault(heir, []).append(each.id)
    later = _reached(start.id, heirs)
    earlier = [each for each in _reached(start.id, forebears) if each not in later]
    chain = [*reversed(later[:limit]), start.id, *earlier[:limit]]
    items = [each for each in map(state.record, chain) if each and session.sees(each.project)]
    return Lineage(items if items[1:] else [], len(later[limit:]) + len(earlier[limit:]))


def _reached(start: str, links: dict[str, list[str]]) -> list[str]:
    """The nearest first."""
    found, seen = [start], {start}
    for each in found:
        new = sorted(set(links.get(each, ())) - seen)
        found += new
        seen.update(new)
    return found[1:]
