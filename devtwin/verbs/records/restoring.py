"""Brings a record back into force, or out of the branch that it was limited to."""

from devtwin.model import events
from devtwin.model.errors import invalid
from devtwin.model.events import RecordContent
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.vocabulary import RecordStatus
from devtwin.store.record_fold import confirmations
from devtwin.store.state import State
from devtwin.verbs.lookup import find_record
from devtwin.verbs.records import following, recording
from devtwin.verbs.records.confirmation import for_a_person, leave_to_a_person, needs_a_person
from devtwin.verbs.records.viewing import labelled, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes


@writes(show_record)
def restore(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    """Bring back a retired or superseded record. One that only stood in its place gives way."""
    found, state = find_record(session, record), session.state
    recording.check_hashes([found], [expect_hash] if expect_hash else [])
    if found.live:
        following.refuse_pending(found, "restore")
        return found.id
    if session.is_agent and (found.rejected or confirmations(state.history(found.id))):
        raise for_a_person(
            f"{short(found.id)} is not yours to restore: a person has judged it",
            Remedy("record restore", record=short(found.id)),
        )
    displaced = _stand_ins(state, found)
    for each in displaced:
        if reason := needs_a_person(session, each):
            raise for_a_person(
                f"that would replace {short(each.id)}, which is not yours to supersede: {reason}",
                Remedy("record restore", record=short(found.id)),
            )
    holds = not session.checker().is_stale(labelled(session, found)) and not found.pending
    basis = following.basis(session, found if holds else None, ends=displaced)
    undoes = tuple(fate.name for fate in state.fates(found.id))
    session.draft.add(
        events.RecordRestore(id=found.id, undoes=undoes, note=note or None, basis=basis),
        *(
            events.RecordSupersede(id=each.id, successor=found.id, existing=True, basis=basis)
            for each in displaced
        ),
    )
    return found.id


def _stand_ins(state: State, record: Record) -> list[Record]:
    """Its live successors, but none that also speaks for another record or stood by itself."""
    line, waiting = {record.id: record}, [record]
    found: list[Record] = []
    while waiting:
        earlier = waiting.pop()
        for heir in filter(None, map(state.record, set(earlier.superseded_by) - line.keys())):
            is_version = earlier.origin is not None and heir.origin == earlier.origin
            is_kin = is_version or earlier.id in heir.supersedes or heir.id in earlier.supersedes
            others = filter(None, map(state.record, set(state.predecessors[heir.id]) - line.keys()))
            if is_kin and not any(_speaks_for(heir, other) for other in others):
                line[heir.id] = heir
                (found if heir.live else waiting).append(heir)
    return found


def _speaks_for(heir: Record, other: Record) -> bool:
    is_own_version = other.status == RecordStatus.PROPOSED or heir.id in other.supersedes
    return heir.id in other.superseded_by and not is_own_version


@writes(show_record)
def promote(session: Session, record: str, *, expect_hash: str | None = None) -> str:
    """Let a record that is limited to a branch or revision apply everywhere, as its successor."""
    found = recording.live_record(session, record)
    recording.check_hashes([found], [expect_hash] if expect_hash else [])
    if found.applicability.level == "project":
        raise invalid(f"{short(found.id)} already applies to the whole project")
    leave_to_a_person(session, found, "promote")
    content = RecordContent(
        kind=found.kind,
        title=found.title,
        body=found.body,
        sources=found.sources,
        when=found.when,
    )
    return recording.replace(session, [found], content, found.status)
