"""Records that the fate of a branch has left in the wrong state, and what would put each right."""

from collections.abc import Iterable, Iterator

from devtwin.briefing.conflicts import live_successors
from devtwin.evidence.arrival.checkout import Checkout
from devtwin.evidence.check import Checker
from devtwin.model.ids import short
from devtwin.model.project import Project
from devtwin.model.record import Record, RecordCard
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.model.vocabulary import Freshness
from devtwin.store.state import State


@frozen
class Suggestion:
    id: str
    title: str
    #: `abandoned`, `branch-ended` or `reverted`.
    kind: str
    reason: str
    remedies: tuple[Remedy, ...]


def suggestions_for(state: State, checker: Checker, record: Record) -> list[Suggestion]:
    """Those about one record, or about what it replaced."""
    card = state.live_cards.get(record.id) if record.live else None
    heirs = filter(None, map(state.record, live_successors(state, record.id)))
    found = [abandoned(state, record), card and branch_ended(state, card)]
    found += (o for o in reverted(state, checker, heirs) if record.live or o.id == record.id)
    found += (
        suggestion
        for old, suggestion in (returned(state) if record.retired else ())
        if old.id == record.id
    )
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
    return [
        *reverted(state, checker, (each for each in records if each.project in project.ids)),
        *(suggestion for record, suggestion in returned(state) if record.project in project.ids),
        *filter(None, (branch_ended(state, card) for card in limited)),
        *_all_abandoned(state, (c for c in state.pending_records if c.project in project.ids)),
    ]


def _all_abandoned(state: State, pending: Iterable[RecordCard]) -> list[Suggestion]:
    dropped = {each.record for each in state.absences if each.is_dropped}
    records = (state.record(card.id) for card in pending if card.id in dropped)
    return list(filter(None, (abandoned(state, record) for record in records if record)))


def returned(state: State) -> Iterator[tuple[Record, Suggestion]]:
    """Retired records whose code is back."""
    for record in filter(
        None, map(state.record, state.returned if isinstance(state, Checkout) else ())
    ):
        reason = "it was retired with its code, which is back"
        remedies = _remedies(record.id, "restore", "retire")
        yield record, Suggestion(record.id, record.title, "reverted", reason, remedies)


def abandoned(state: State, record: Record) -> Suggestion | None:
    if not (record.live and record.pending and record.pending.abandoned):
        return None
    name = f"from {record.pending.branch} " if record.pending.branch else ""
    reason, remedies = f"its code {name}never merged, and is gone", _remedies(record.id, "retire")
    if any(each.has_changed_here for each in state.absent(record.id)):
        reason = f"its code {name}is gone, unless it merged as the change to the same lines here"
        # Only evidence can take it in, so one that cites nothing gets its predecessors'.
        earlier = () if record.sources else filter(None, map(state.record, record.supersedes))
        sources = [str(each) for old in earlier for each in old.sources if each.path]
        remedies += (Remedy("record revalidate", record=short(record.id), sources=sources),)
    return Suggestion(record.id, record.title, "abandoned", reason, remedies)


def branch_ended(state: State, card: RecordCard) -> Suggestion | None:
    if not (card.branch and state.has_outlived_its_branch(card)):
        return None
    reason = f"it is limited to {card.branch}, which has merged or gone"
    remedies = _remedies(card.id, "promote", "retire")
    return Suggestion(card.id, card.title, "branch-ended", reason, remedies)


def reverted(state: State, checker: Checker, records: Iterable[Record]) -> Iterator[Suggestion]:
    """Predecessors whose code is back, where that which replaced them had come with new code."""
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
                    yield Suggestion(
                        old.id, old.title, "reverted", reason, _remedies(old.id, "restore")
                    )


def _remedies(record_id: str, *actions: str) -> tuple[Remedy, ...]:
    return tuple(Remedy(f"record {action}", record=short(record_id)) for action in actions)
