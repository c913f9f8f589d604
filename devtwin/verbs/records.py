"""Writes to records."""

from collections.abc import Sequence

from attrs import evolve

from devtwin.briefing.conflicts import live_successors
from devtwin.briefing.context import live_cards
from devtwin.briefing.freshness.explain import follow
from devtwin.briefing.similar import near_duplicates
from devtwin.model import events, ids
from devtwin.model.errors import DevtwinError, invalid
from devtwin.model.events import RecordContent
from devtwin.model.record import Applicability, Record, Source
from devtwin.model.text import one_line, unix_lines
from devtwin.model.vocabulary import KINDS, RECORD_STATUSES, one_of
from devtwin.store.draft import content_hash
from devtwin.verbs.lookup import find_record
from devtwin.verbs.record_views import RecordDetail, show_record
from devtwin.verbs.session import Session
from devtwin.verbs.sources import cite_all, commit_of
from devtwin.verbs.writing import writes


def _show_new(session: Session, record_id: str) -> RecordDetail:
    record, state = show_record(session, record_id), session.state
    similar = near_duplicates(state, live_cards(state, session.project), record)
    return evolve(record, similar=tuple(map(session.checker().labelled, similar)))


def new_record(
    session: Session,
    title: str,
    *,
    kind: str,
    body: str = "",
    status: str = "observed",
    sources: Sequence[str] = (),
    branch: str | None = None,
    revision: str | None = None,
) -> str:
    return _add(session, _content(session, title, kind, body, sources, branch, revision), status)


add_record = writes(_show_new)(new_record)


@writes(show_record)
def supersede(
    session: Session,
    title: str,
    *,
    targets: Sequence[str],
    expect_hashes: Sequence[str] = (),
    kind: str | None = None,
    body: str = "",
    status: str = "observed",
    sources: Sequence[str] = (),
    branch: str | None = None,
    revision: str | None = None,
) -> str:
    """Replace records with a new one. A proposed one replaces them only once it is confirmed."""
    old = _targets(session, targets, expect_hashes)
    content = _content(session, title, kind or old[0].kind, body, sources, branch, revision)
    return _add(session, evolve(content, supersedes=tuple(each.id for each in old)), status)


@writes(show_record)
def supersede_by(
    session: Session, by: str, *, targets: Sequence[str], expect_hashes: Sequence[str] = ()
) -> str:
    """Replace records with one that is already there."""
    heir, old = _live(session, by), _targets(session, targets, expect_hashes)
    if heir.status == "proposed" or heir in old:
        raise invalid(f"{ids.short(heir.id)} is only proposed, or is itself a target")
    for each in old:
        session.draft.add(events.RecordSupersede(id=each.id, successor=heir.id, existing=True))
    return heir.id


def _targets(
    session: Session, targets: Sequence[str], expect_hashes: Sequence[str]
) -> list[Record]:
    if not targets or isinstance(targets, str):
        raise invalid("name the records to supersede, as a list")
    old = list({record.id: record for record in (_live(session, t) for t in targets)}.values())
    _check_hashes(old, expect_hashes)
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
    level = "revision" if revision else "branch" if branch else "project"
    return RecordContent(
        kind=one_of(KINDS, kind, "kind"),
        title=one_line(title),
        body=unix_lines(body),
        sources=cite_all(session, sources),
        applicability=Applicability(
            level,
            branch.removeprefix("refs/heads/") if branch else None,
            commit_of(session, revision) if revision else None,
        ),
    )


def _add(session: Session, content: RecordContent, status: str) -> str:
    add = events.RecordAdd(
        id=ids.random_id(ids.RECORD),
        project=session.project.id,
        hash=content_hash(content),
        status=one_of(RECORD_STATUSES, status, "status"),
    )
    replaced = () if add.status == "proposed" else content.supersedes
    supersessions = (events.RecordSupersede(id=each, successor=add.id) for each in replaced)
    session.draft.add(add, *supersessions, contents=(content,))
    return add.id


def _live(session: Session, typed: str) -> Record:
    record = find_record(session, typed)
    if not record.live:
        heirs = [ids.short(each) for each in live_successors(session.state, record.id)]
        fate = f"was superseded by {', '.join(heirs)}" if heirs else "is no longer current"
        raise DevtwinError(
            "SUPERSEDED",
            f"{ids.short(record.id)} {fate}, so nothing was written",
            remedy=f"devtwin record show {(heirs or [ids.short(record.id)])[0]}",
        )
    return record


def _check_hashes(records: list[Record], expected: Sequence[str]) -> None:
    """Every hash given must be that of one of the records."""
    for typed in expected:
        start = "sha256:" + typed.strip().lower().removeprefix("sha256:").rstrip(".")
        if len(start) < 15 or not any(each.record_hash.startswith(start) for each in records):
            hashes = ", ".join(each.record_hash for each in records)
            raise DevtwinError(
                "HASH_MISMATCH",
                f"the record has changed, so nothing was written: its hash is {hashes}",
                remedy=f"devtwin record show {ids.short(records[0].id)}",
            )


def _set_status(
    session: Session, typed: str, status: str, note: str | None, seen: str | None
) -> str:
    record = _live(session, typed)
    _check_hashes([record], [seen] if seen else [])
    if record.status != status or note:
        session.draft.add(events.RecordStatus(id=record.id, status=status, note=note or None))
    if record.status == "proposed" and status == "confirmed":
        session.draft.add(
            *(events.RecordSupersede(id=each, successor=record.id) for each in record.supersedes)
        )
    return record.id


@writes(show_record)
def confirm(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    return _set_status(session, record, "confirmed", note, expect_hash)


@writes(show_record)
def dispute(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    if (found := find_record(session, record)).status == "proposed":
        raise invalid(
            "a proposal is in no brief yet, and disputing it would put it there; reject it instead",
            remedy=f"devtwin record retire {ids.short(found.id)}",
        )
    return _set_status(session, record, "disputed", note, expect_hash)


@writes(show_record)
def retire(
    session: Session, record: str, *, note: str | None = None, expect_hash: str | None = None
) -> str:
    """Take a record out of briefs with no successor. This also rejects a proposal."""
    found = find_record(session, record)
    _check_hashes([found], [expect_hash] if expect_hash else [])
    if not found.retired:
        session.draft.add(events.RecordRetire(id=found.id, note=note or None))
    return found.id


@writes(show_record)
def revalidate(
    session: Session, record: str, *, sources: Sequence[str] = (), expect_hash: str | None = None
) -> str:
    """Say that a record still holds, and bind it to today's content.

    A given source takes the place of the record's only file, of lines that it overlaps, of the one
    stale source in its file, and of any that cannot be traced.
    """
    found = _live(session, record)
    _check_hashes([found], [expect_hash] if expect_hash else [])
    given = cite_all(session, sources)
    kept = _kept(session, found, [source for source in given if source.path])
    content = RecordContent(
        kind=found.kind,
        title=found.title,
        body=found.body,
        sources=tuple(dict.fromkeys([*kept, *given])),
        applicability=found.applicability,
        supersedes=found.supersedes,
    )
    event = events.RecordRevalidate(id=found.id, hash=content_hash(content))
    session.draft.add(event, contents=(content,))
    return found.id


def _kept(session: Session, record: Record, given: list[Source]) -> list[Source]:
    """The record's sources as they stand today, less those that the given ones replace."""
    if given and sum(source.path is not None for source in record.sources) == 1:
        return [source for source in record.sources if source.path is None]
    verdicts = zip(record.sources, session.checker().verdicts(record), strict=True)
    stale = [source for source, verdict in verdicts if verdict.label != "current"]
    kept = []
    for source in record.sources:
        today = _today(session, source) if source.path else source
        if today is None and not given:
            raise DevtwinError(
                "SOURCE_NOT_FOUND",
                f"{source} cannot be traced to today's files; say where it is now",
                remedy=f"devtwin record revalidate {ids.short(record.id)} --source PATH",
            )
        is_alone = source in stale and sum(each.path == source.path for each in stale) == 1
        if today and not any(_replaces(each, today, is_alone) for each in given):
            kept.append(today)
    return kept


def _replaces(given: Source, old: Source, only_stale_one_there: bool) -> bool:
    if given.path != old.path or only_stale_one_there:
        return given.path == old.path
    one, other = given.lines, old.lines
    return bool(one and other and one[0] <= other[1] and other[0] <= one[1])


def _today(session: Session, source: Source) -> Source | None:
    place = follow(session.checker().files, source)
    try:
        return place and session.citer.cite(place)
    except DevtwinError:
        return None
