"""New records, and those that they replace."""

import re
from collections.abc import Sequence
from typing import TypedDict, Unpack

from attrs import evolve

from devtwin.model import events, ids
from devtwin.model.errors import invalid
from devtwin.model.events import RecordContent
from devtwin.model.record import Applicability, Record
from devtwin.model.task import TaskCard
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import Kind, RecordStatus
from devtwin.store.draft import content_hash
from devtwin.verbs.records import following, origins
from devtwin.verbs.records.guards import (
    check_hashes,
    for_a_person,
    leave_to_a_person,
    live_record,
    needs_a_person,
)
from devtwin.verbs.records.sources import cite_again, cite_all, commit_of, place_today
from devtwin.verbs.records.viewing import RecordDetail, show_record, similar
from devtwin.verbs.session import Session
from devtwin.verbs.writing import writes

_SHORTEST_ERROR_TEXT = 4


class Fields(TypedDict, total=False):
    """What `record add` and `record supersede` both take."""

    body: str
    sources: Sequence[str]
    branch: str | None
    revision: str | None
    when: str | None


def _show_new(session: Session, record_id: str) -> RecordDetail:
    record = show_record(session, record_id)
    return evolve(record, similar=tuple(map(session.checker().labelled, similar(session, record))))


def _show_successor(session: Session, record_id: str) -> RecordDetail:
    record = show_record(session, record_id)
    earlier = filter(None, map(session.state.record, record.supersedes))
    today = {str(s): place_today(session, s) for each in earlier for s in each.sources if s.path}
    if set(map(str, filter(None, today.values()))) != set(map(str, record.sources)):
        return record
    return evolve(record, dropped=tuple(name for name, place in today.items() if place is None))


def new_record(
    session: Session,
    title: str,
    *,
    kind: str,
    status: str = RecordStatus.OBSERVED,
    private: bool = False,
    **fields: Unpack[Fields],
) -> str:
    return _add(session, _content(session, title, kind, **fields), status, private=private)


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
    status: str = RecordStatus.OBSERVED,
    **fields: Unpack[Fields],
) -> str:
    """Replace records with a new one, or `by` one that is already there.

    With no sources it cites the code that they cite, as that is today; with `none`, nothing.
    A proposed one replaces them only once it is confirmed.
    """
    if by is not None:
        if title or kind or any(fields.values()) or status != RecordStatus.OBSERVED:
            raise invalid("by keeps that record as it is, so it takes no fields")
        return _supersede_by(session, by, targets, expect_hashes)
    if title is None:
        raise invalid("give the new record's title, or else the record to replace them by")
    old, typed = _targets(session, targets, expect_hashes), fields.get("sources", ())
    if [each.lower() for each in typed] == ["none"]:
        fields["sources"] = ()
    if fields.get("when") is None:
        # A better fix answers the same error.
        fields["when"] = next((each.when for each in old if each.when), None)
    content = _content(session, title, kind or old[0].kind, **fields)
    _refuse_narrowing(old, content.applicability)
    if not typed:
        cited = (cite_again(session, s) for each in old for s in each.sources if s.path)
        content = evolve(content, sources=tuple(dict.fromkeys(filter(None, cited))))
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
    old = list(dict.fromkeys(live_record(session, each) for each in targets))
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
    body: str = "",
    sources: Sequence[str] = (),
    branch: str | None = None,
    revision: str | None = None,
    when: str | None = None,
) -> RecordContent:
    if 0 < len(when := one_line(when or "")) < _SHORTEST_ERROR_TEXT:
        raise invalid(f"{when!r} is in the output of too many commands; give more of the error")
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
        when=when or None,
        salt=ids.salt(),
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
    content = _content(session, question.title, Kind.DECISION, text, [f"task:{question.id}"])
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
