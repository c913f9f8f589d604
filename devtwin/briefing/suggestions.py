"""Records that the fate of a branch has left in the wrong state, and what would put each right."""

from collections.abc import Iterable, Iterator

from attrs import evolve

from devtwin.briefing.conflicts import live_successors
from devtwin.evidence.arrival.checkout import Checkout
from devtwin.evidence.check import Checker
from devtwin.model.ids import short
from devtwin.model.project import Project
from devtwin.model.record import Record, RecordCard
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness, Word
from devtwin.store.state import State


class Cause(Word):
    ABANDONED = "abandoned"
    BRANCH_ENDED = "branch-ended"
    REVERTED = "reverted"


@frozen
class Suggestion:
    id: str
    title: str
    kind: Cause
    reason: str
    remedies: tuple[Remedy, ...]


def suggestions_for(state: State, checker: Checker, record: Record) -> list[Suggestion]:
    """Those about one record, or about what it replaced."""
    card = state.live_cards.get(record.id) if record.live else None
    heirs = filter(None, map(state.record, live_successors(state, record.id)))
    found = [_abandoned(state, record), card and _branch_ended(state, card)]
    found += (o for o in reverted(state, checker, heirs) if record.live or o.id == record.id)
    found += (each for each in (returned(state) if record.retired else ()) if each.id == record.id)
    return list(filter(None, found))


def in_project(
    state: State, checker: Checker, project: Project, shown: Iterable[Record]
) -> list[Suggestion]:
    """`shown` are also looked at for a revert that is not committed yet."""
    undone = state.undone if isinstance(state, Checkout) else ()
    heirs = {heir for each in undone for heir in live_successors(state, each)}
    heirs.update(each.id for each in shown)
    records = filter(None, map(state.record, sorted(heirs)))
    limited = sorted(c for c in state.limited_records if c.project in project.ids)
    dropped = {each.record for each in state.absences if each.is_dropped}
    pending = (c.id for c in state.pending_records if c.project in project.ids and c.id in dropped)
    found = [
        *reverted(state, checker, (each for each in records if each.project in project.ids)),
        *returned(state, project),
        *(_branch_ended(state, card) for card in limited),
        *(_abandoned(state, record) for record in map(state.record, pending) if record),
    ]
    return list(filter(None, found))


def returned(state: State, project: Project | None = None) -> Iterator[Suggestion]:
    """Retired records whose code is back."""
    for record in map(state.record, state.returned if isinstance(state, Checkout) else ()):
        if record and (project is None or record.project in project.ids):
            reason = "it was retired with its code, which is back"
            yield _suggestion(record, Cause.REVERTED, reason, "restore", "retire")


def _abandoned(state: State, record: Record) -> Suggestion | None:
    if not (record.live and record.pending and record.pending.abandoned):
        return None
    name = f"from {record.pending.branch} " if record.pending.branch else ""
    reason = f"its code {name}never merged, and is gone"
    found = _suggestion(record, Cause.ABANDONED, reason, "retire")
    if not any(each.has_changed_here for each in state.absent(record.id)):
        return found
    # Revalidating needs sources, so a record that has none gets its predecessors'.
    earlier = () if record.sources else filter(None, map(state.record, record.supersedes))
    sources = [str(each) for old in earlier for each in old.sources if each.path]
    revalidate = Remedy("record revalidate", record=short(record.id), sources=sources)
    reason = f"its code {name}is gone; revalidate if it merged as the change to the same lines here"
    return evolve(found, reason=reason, remedies=(*found.remedies, revalidate))


def _branch_ended(state: State, card: RecordCard) -> Suggestion | None:
    if not (card.branch and state.has_outlived_its_branch(card)):
        return None
    reason = f"it is limited to {card.branch}, which has merged or gone"
    return _suggestion(card, Cause.BRANCH_ENDED, reason, "promote", "retire")


def reverted(state: State, checker: Checker, records: Iterable[Record]) -> Iterator[Suggestion]:
    """The records that these have superseded, and whose code a revert has brought back."""
    for record in records:
        if not (record.live and (earlier := state.predecessors[record.id])):
            continue
        outdated = {name for work in state.works(record.id) for name in work.basis.outdates}
        for old in filter(None, map(state.record, earlier)):
            is_undone = checker.is_stale(record) or old.record_hash[7:] in outdated
            is_checked = any(source.fingerprint for source in old.sources)
            if is_undone and is_checked and record.id in old.superseded_by and not old.pending:
                if checker.label(old) == Freshness.CURRENT:
                    reason = f"its code is back, and {short(record.id)} stands in its place"
                    yield _suggestion(old, Cause.REVERTED, reason, "restore")


def _suggestion(record: Record | RecordCard, kind: Cause, reason: str, *actions: str) -> Suggestion:
    remedies = tuple(Remedy(f"record {action}", record=short(record.id)) for action in actions)
    return Suggestion(record.id, record.title, kind, reason, remedies)
