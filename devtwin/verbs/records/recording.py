"""Writes to records."""

import re
from collections.abc import Sequence

from attrs import evolve

from devtwin.briefing import suggestions
from devtwin.briefing.conflicts import live_successors
from devtwin.briefing.context import live_cards
from devtwin.model import events, ids
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import RecordContent
from devtwin.model.record import Applicability, Record
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.search.similar import near_duplicates
from devtwin.store.draft import content_hash
from devtwin.verbs.lookup import find_record
from devtwin.verbs.records import following, origins
from devtwin.verbs.records.confirmation import for_a_person, leave_to_a_person, needs_a_person
from devtwin.verbs.records.sources import cite_all, commit_of
from devtwin.verbs.records.viewing import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes

_SHORTEST_ERROR_TEXT = 4


def _show_new(session: Session, record_id: str) -> RecordDetail:
    record, state = show_record(session, record_id), session.state
    similar = near_duplicates(state, live_cards(state, session.project), record)
    return evolve(record, similar=tuple(map(session.checker().labelled, similar)))


def _show_successor(session: Session, record_id: str) -> RecordDetail:
    record = show_record(session, record_id)
    earlier = filter(None, map(session.state.record, () if record.sources else record.supersedes))
    cited = (str(source) for each in earlier for source in each.sources if source.path)
    return evolve(record, dropped=tuple(dict.fromkeys(cited)))


def new_record(
    session: Session,
    title: str,
    *,
    kind: str,
    body: str = "",
    status: str = RecordStatus.OBSERVED,
    sources: Sequence[str] = (),
    branch: str | None = None,
    revision: str | None = None,
    when: str | None = None,
    private: bool = False,
) -> str:
    content = _content(session, title, kind, body, sources, branch, revision)
    return _add(session, evolve(content, when=_error_text(when)), status, private=private)


def _error_text(typed: str | None) -> str | None:
    if 0 < len(text := one_line(typed or "")) < _SHORTEST_ERROR_TEXT:
        raise invalid(f"{text!r} is in the output of too many commands; give more of the error")
    return text or None


add_record = writes(_show_new)(new_record)


@writes(_show_successor)
def supersede(
    session: Session,
    title: str | None = None,
    *,
    targets: Sequence[str],
    by: str | None = None,
    expect_hashes: Sequence[str] = (),
    kind: str | None = None,
    body: str = "",
    status: str = RecordStatus.OBSERVED,
    sources: Sequence[str] = (),
    branch: str | None = None,
    revision: str | None = None,
    when: str | None = None,
) -> str:
    """Replace records with a new one, or `by` one that is already there.

    A proposed one replaces them only once it is confirmed.
    """
    if by is not None:
        if (
            title
            or kind
            or body
            or sources
            or branch
            or revision
            or when
            or status != RecordStatus.OBSERVED
        ):
            raise invalid("by keeps that record as it is, so it takes no fields")
        return _supersede_by(session, by, targets, expect_hashes)
    if title is None:
        raise invalid("give the new record's title, or else the record to replace them by")
    old = _targets(session, targets, expect_hashes)
    content = _content(session, title, kind or old[0].kind, body, sources, branch, revision)
    _refuse_narrowing(old, content.applicability)
    # A better fix answers the same error.
    inherited = next((each.when for each in old if each.when), None)
    content = evolve(content, when=inherited if when is None else _error_text(when))
    return replace(session, old, content, status)


def replace(session: Session, old: list[Record], content: RecordContent, status: str) -> str:
    _status(session, status)
    if any(needs_a_person(session, each) for each in old):
        status = RecordStatus.PROPOSED
    return _add(session, evolve(content, supersedes=tuple(each.id for each in old)), status, old)


def supersede_by(
    session: Session, by: str, *, targets: Sequence[str], expect_hashes: Sequence[str] = ()
) -> RecordDetail:
    return supersede(session, by=by, targets=targets, expect_hashes=expect_hashes)


def _supersede_by(
    session: Session, by: str, targets: Sequence[str], expect_hashes: Sequence[str]
) -> str:
    heir = live_record(session, by)
    old = _targets(session, targets, expect_hashes, but=heir.id)
    if heir.status == RecordStatus.PROPOSED or heir in old:
        raise invalid(f"{ids.short(heir.id)} is only proposed, or is itself a target")
    if heir.project not in session.project.ids:
        raise invalid(f"{ids.short(heir.id)} belongs to {heir.project}, whose briefs are others")
    _refuse_narrowing(old, heir.applicability)
    following.refuse_pending(heir, "use")
    for each in old:
        leave_to_a_person(session, each, "supersede", by=ids.short(heir.id))
        basis = following.basis(session, ends=[each], builds_on=[each])
        session.draft.add(
            events.RecordSupersede(id=each.id, successor=heir.id, existing=True, basis=basis)
        )
    return heir.id


def _refuse_narrowing(old: list[Record], applies: Applicability) -> None:
    wider = (each for each in old if each.applicability.level == "project")
    if applies.level != "project" and (record := next(wider, None)):
        raise invalid(
            f"{ids.short(record.id)} applies to the whole project, and a successor for one "
            f"{applies.level} would take it from all others; leave the limit out, since a "
            "successor that rests on this branch's code waits for it anyway"
        )


def _targets(
    session: Session, targets: Sequence[str], expect_hashes: Sequence[str], but: str = ""
) -> list[Record]:
    """Those named, and what the proposals among them would have replaced."""
    if not targets or isinstance(targets, str):
        raise invalid("name the records to supersede, as a list")
    old = list(
        {record.id: record for record in (live_record(session, t) for t in targets)}.values()
    )
    check_hashes(old, expect_hashes)
    for each in old:
        following.refuse_pending(each, "supersede")
    proposed = (i for each in old if each.status == RecordStatus.PROPOSED for i in each.supersedes)
    implied = filter(None, map(session.state.record, dict.fromkeys(proposed)))
    old += [r for r in implied if r.live and not r.pending and r not in old and r.id != but]
    if other := next((each for each in old if each.project not in session.project.ids), None):
        raise invalid(f"{ids.short(other.id)} belongs to {other.project}; run this in its folder")
    return old


def _content(
    session: Session,
    title: str,
    kind: str,
    body: str,
    sources: Sequence[str],
    branch: str | None,
    revision: str | None,
) -> RecordContent:
    if branch == "HEAD":
        branch = session.worktree.branch if session.worktree else None
    if branch and re.search(r"[\x00-\x20~^:?*[\\]|\.\.", branch):
        raise invalid(f"{branch[:60]!r} cannot be the name of a branch")
    level = "revision" if revision else "branch" if branch else "project"
    return RecordContent(
        kind=Kind.parse(kind),
        title=one_line(title),
        body=unix_lines(body),
        sources=cite_all(session, sources),
        applicability=Applicability(
            level,
            branch.removeprefix("refs/heads/") if branch else None,
            commit_of(session, revision) if revision else None,
        ),
    )


def _status(session: Session, typed: str) -> RecordStatus:
    status = RecordStatus.parse(typed)
    if status == RecordStatus.CONFIRMED and session.is_agent:
        raise for_a_person("only a person confirms a record; add it as observed or proposed")
    return status


def record_answer(session: Session, question: TaskCard, text: str, status: str) -> None:
    """Record an answer as a decision. A later answer, from any clone, supersedes it."""
    origin = origins.of_answer(question.id)
    previous = origins.latest(session.state, origin)
    content = _content(
        session, question.title, Kind.DECISION, text, [f"task:{question.id}"], None, None
    )
    if previous and previous.live:
        leave_to_a_person(session, previous, "supersede")
        content = evolve(content, supersedes=(previous.id,))
    add = origins.next_version(
        origin, content, previous, project=question.project, status=_status(session, status)
    )
    # An id made from the answer would confirm a guess at it, even after a purge.
    session.draft.add(evolve(add, id=ids.random_id(ids.RECORD)), contents=(content,))


def _add(
    session: Session,
    content: RecordContent,
    status: str,
    old: Sequence[Record] = (),
    *,
    private: bool = False,
) -> str:
    """The successor of a private record is private too."""
    private = private or any(each.private for each in old)
    if private and not all(each.private for each in old):
        raise invalid("one record cannot replace both private and shared ones; share them first")
    add = events.RecordAdd(
        id=ids.random_id(ids.RECORD),
        project=session.project.id,
        hash=content_hash(content),
        status=_status(session, status),
        basis=following.basis(session, content, ends=old, builds_on=old),
    )
    # A proposal waits for a person, but takes the place of its author's earlier one at once.
    replaced = (
        each.id
        for each in old
        if add.status != RecordStatus.PROPOSED
        or (each.status == RecordStatus.PROPOSED and not needs_a_person(session, each))
    )
    supersessions = (events.RecordSupersede(id=each, successor=add.id) for each in replaced)
    session.draft.add(add, *supersessions, contents=(content,), private=private)
    return add.id


def live_record(session: Session, typed: str) -> Record:
    record = find_record(session, typed)
    if not record.live:
        heirs = [ids.short(each) for each in live_successors(session.state, record.id)]
        fate = f"was superseded by {', '.join(heirs)}" if heirs else "is no longer current"
        raise DevtwinError(
            Code.SUPERSEDED,
            f"{ids.short(record.id)} {fate}, so nothing was written",
            remedy=Remedy("record show", record=(heirs or [ids.short(record.id)])[0]),
        )
    return record


def check_hashes(records: list[Record], expected: Sequence[str]) -> None:
    """Every hash given must be that of one of the records."""
    for typed in expected:
        start = "sha256:" + typed.strip().lower().removeprefix("sha256:").rstrip(".")
        if len(start) < 15 or not any(each.record_hash.startswith(start) for each in records):
            hashes = ", ".join(each.record_hash for each in records)
            raise DevtwinError(
                Code.HASH_MISMATCH,
                f"the record has changed, so nothing was written: its hash is {hashes}",
                remedy=Remedy("record show", record=ids.short(records[0].id)),
            )


def _set_status(
    session: Session, typed: str, status: RecordStatus, note: str | None, seen: str | None
) -> str:
    record = live_record(session, typed)
    check_hashes([record], [seen] if seen else [])
    if record.standing != status or note:
        binding = record.record_hash[7:] if status == RecordStatus.CONFIRMED else None
        basis = None if binding or record.pending else following.basis(session, ends=[record])
        session.draft.add(
            events.RecordSetStatus(
                id=record.id, status=status, note=note or None, hash=binding, basis=basis
            )
        )
    if record.status == RecordStatus.PROPOSED and status == RecordStatus.CONFIRMED:
        session.draft.add(
            *(events.RecordSupersede(id=each, successor=record.id) for each in record.supersedes)
        )
    return record.id


@writes(show_record)
def confirm(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    if session.is_agent:
        name = ids.short(find_record(session, record).id)
        raise for_a_person("only a person confirms a record", Remedy("record confirm", record=name))
    return _set_status(session, record, RecordStatus.CONFIRMED, note, expect_hash)


@writes(show_record)
def dispute(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    if (found := find_record(session, record)).status == RecordStatus.PROPOSED:
        raise invalid(
            "a proposal is in no brief yet, and disputing it would put it there; reject it instead",
            remedy=Remedy("record retire", record=ids.short(found.id)),
        )
    return _set_status(session, record, RecordStatus.DISPUTED, note, expect_hash)


@writes(show_record)
def retire(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    """Take a record out of briefs with no successor. This also rejects a proposal."""
    found = find_record(session, record)
    check_hashes([found], [expect_hash] if expect_hash else [])
    leave_to_a_person(session, found, "retire")
    if not found.retired:
        rejects = found.status == RecordStatus.PROPOSED
        basis = None if rejects or found.pending else following.basis(session, ends=[found])
        session.draft.add(
            events.RecordRetire(id=found.id, note=note or None, rejects=rejects, basis=basis)
        )
    elif any(each.id == found.id for each, _ in suggestions.returned(session.state)):
        session.draft.add(events.RecordRetire(id=found.id, note=note or None))
    return found.id
