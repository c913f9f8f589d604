"""Ties a write to the code that it is about, so that it takes effect where that code is."""

from collections.abc import Sequence

from devtwin.evidence.arrival.basis import basis_of
from devtwin.evidence.arrival.history import merged
from devtwin.evidence.arrival.versions import Versions
from devtwin.model.basis import Action, Basis
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.events import RecordContent
from devtwin.model.ids import short
from devtwin.model.record import Record
from devtwin.model.remedy import Remedy
from devtwin.model.variants import Binding
from devtwin.store.draft import content_hash
from devtwin.verbs.session import Session


def binding_of(record: Record | RecordContent) -> Binding | None:
    """A record with a limit of its own applies there, whatever the code."""
    if record.applicability.level != "project":
        return None
    name = record.record_hash[7:] if isinstance(record, Record) else content_hash(record)
    return Binding(hash=name, sources=record.sources)


def basis(
    session: Session,
    brings: Record | RecordContent | None = None,
    *,
    ends: Sequence[Record] = (),
    builds_on: Sequence[Record] = (),
    committed: bool = False,
) -> Basis | None:
    """Of a write that brings that evidence and takes those records out.

    If it has no unmerged work of its own, it waits with the records that it builds on.
    `committed` leaves uncommitted changes out, for a write that was made from HEAD's files.
    """
    if session.repository is None or (brings and binding_of(brings) is None):
        return None
    ended = [bindings_here(session, each) for each in ends if binding_of(each) and not each.pending]
    inherited = next(filter(None, (_unmerged(session, each) for each in builds_on)), None)
    versions = session.versions
    if committed and (worktree := versions.worktree).dirty:
        versions = Versions(worktree.at(worktree.head), versions.branches)
    return basis_of(versions, binding_of(brings) if brings else None, ended, inherited)


def bindings_here(session: Session, record: Record) -> list[Binding]:
    """Those that count in this checkout, the one that it shows first."""
    state, shown = session.state, Binding(hash=record.record_hash[7:], sources=record.sources)
    variants = state.variants.get(record.id)
    counting = variants.candidates({a.work for a in state.absent(record.id)}) if variants else []
    return sorted(counting, key=lambda each: each.hash != shown.hash) or [shown]


def _unmerged(session: Session, record: Record) -> Basis | None:
    """The work that the record waits for on the main line, if it does."""
    works = [work for work in session.state.works(record.id) if work.rests_on_code]
    if not works or works[0].action != Action.ADDED or any(work.is_on_main for work in works):
        return None
    latest = works[0].latest
    return latest if latest.edits and not merged(session.versions, latest) else None


def refuse_pending(record: Record, action: str) -> None:
    if pending := record.pending:
        where = "the main line" if pending.on_main else pending.branch or "another checkout"
        raise DevtwinError(
            Code.PENDING,
            f"{short(record.id)} is about code from {where}, which this checkout lacks, so nothing "
            f"was written; {action} it where that code is",
            remedy=Remedy("record show", record=short(record.id)),
        )
