"""Verdicts on a record that leave its text as it is."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from devtwin.briefing import suggestions
from devtwin.model import events
from devtwin.model.errors import invalid
from devtwin.model.ids import short
from devtwin.model.record import Applicability, Record
from devtwin.model.remedy import Remedy
from devtwin.model.vocabulary import RecordStatus, Standing
from devtwin.store.record_fold import confirmations
from devtwin.store.state import State
from devtwin.verbs.lookup import find_record, stored_record
from devtwin.verbs.page import Page
from devtwin.verbs.records import following, recording
from devtwin.verbs.records.guards import (
    as_read,
    for_a_person,
    leave_to_a_person,
    live_record,
    needs_a_person,
)
from devtwin.verbs.records.revalidation import content_of, revalidate
from devtwin.verbs.records.viewing import RecordDetail, labelled, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes


@writes(show_record)
def confirm(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    if session.is_agent:
        name = short(find_record(session, record).id)
        raise for_a_person("only a person confirms a record", Remedy("record confirm", record=name))
    found, status = live_record(session, record, expect_hash), RecordStatus.CONFIRMED
    if found.standing != Standing.CONFIRMED or note:
        seen = found.record_hash[7:]
        session.draft.add(
            events.RecordSetStatus(id=found.id, status=status, note=note or None, hash=seen)
        )
    for each in found.supersedes if found.status == RecordStatus.PROPOSED else ():
        session.draft.add(events.RecordSupersede(id=each, successor=found.id))
    return found.id


@writes(show_record)
def dispute(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    found, status = live_record(session, record, expect_hash), RecordStatus.DISPUTED
    if found.status == RecordStatus.PROPOSED:
        raise invalid(
            "a proposal is in no brief yet, and disputing it would put it there; reject it instead",
            remedy=Remedy("record retire", record=short(found.id)),
        )
    if found.status != status or note:
        basis = None if found.pending else following.basis(session, ends=[found])
        session.draft.add(
            events.RecordSetStatus(id=found.id, status=status, note=note or None, basis=basis)
        )
    return found.id


@writes(show_record)
def retire(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    """Take a record out of briefs with no successor. This also rejects a proposal."""
    found = as_read(find_record(session, record), expect_hash)
    leave_to_a_person(session, found, "retire")
    if not found.retired:
        rejects = found.status == RecordStatus.PROPOSED
        basis = None if rejects or found.pending else following.basis(session, ends=[found])
        session.draft.add(
            events.RecordRetire(id=found.id, note=note or None, rejects=rejects, basis=basis)
        )
    elif any(each.id == found.id for each in suggestions.returned(session.state)):
        # It was retired with code that is back. Retired again, it is no longer offered.
        session.draft.add(events.RecordRetire(id=found.id, note=note or None))
    return found.id


@writes(show_record)
def restore(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    """Bring back a retired or superseded record. One that only stood in its place gives way."""
    found, state = as_read(find_record(session, record), expect_hash), session.state
    if found.live:
        following.refuse_pending(found, "restore")
        return found.id
    remedy = Remedy("record restore", record=(name := short(found.id)))
    if session.is_agent and (found.rejected or confirmations(state.history(found.id))):
        raise for_a_person(f"{name} is not yours to restore: a person has judged it", remedy)
    for each in (displaced := _stand_ins(state, found)):
        if reason := needs_a_person(session, each):
            message = f"that would replace {short(each.id)}, which is not yours to supersede"
            raise for_a_person(f"{message}: {reason}", remedy)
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
    found = live_record(session, record, expect_hash)
    if found.applicability.level == "project":
        raise invalid(f"{short(found.id)} already applies to the whole project")
    leave_to_a_person(session, found, "promote")
    content = evolve(content_of(found), applicability=Applicability())
    return recording.replace(session, [found], content, found.status)


_ACTIONS: dict[str, Callable[..., RecordDetail]] = {
    verb.__name__: verb for verb in (confirm, dispute, retire, revalidate, restore, promote)
}


def update_records(
    session: Session, /, action: str, records: Sequence[str], **arguments: Any
) -> Page[RecordDetail]:
    """One of the verbs above, by name and with its arguments, on all the records or on none."""
    if action not in _ACTIONS or isinstance(records, str):
        raise invalid(f"give one of {', '.join(_ACTIONS)}, and a list of records")
    step = _ACTIONS[action].__wrapped__  # type: ignore[attr-defined]
    with session.write():
        chosen = dict.fromkeys(stored_record(session, each).id for each in records)
        if len(chosen) > 1 and (arguments.get("sources") or arguments.get("expect_hash")):
            raise invalid("a source or a hash belongs to one record; name only that one")
        done = [step(session, each, **arguments) for each in chosen]
    return Page([show_record(session, each) for each in done], len(done))
