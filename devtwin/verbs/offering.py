"""Hands writes over on a branch or fork, and takes them in."""

from collections.abc import Sequence
from contextlib import suppress

from attrs import evolve

from devtwin.git.repository import LOG_REF
from devtwin.model import codec, ids
from devtwin.model.credentials import refuse_credentials
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.events import LoggedEvent
from devtwin.model.events.erase import purged_fields
from devtwin.model.remedy import Remedy
from devtwin.model.values import frozen
from devtwin.store import erasing, layout
from devtwin.store.draft import texts_in
from devtwin.store.log import File, UnknownTipError
from devtwin.store.reader import AbsentError, Reader
from devtwin.sync import belonging, offers, urls
from devtwin.sync.remote import remote_names, required_remote
from devtwin.sync.transport import Transport
from devtwin.verbs.finding.history import LogLine
from devtwin.verbs.session import Session
from devtwin.verbs.sharing import connect


@frozen
class Offered:
    remote: str
    branch: str
    writes: int
    #: What a maintainer runs.
    command: str


@frozen
class Offer:
    branch: str
    commit: str
    writes: int
    #: Each event. That of a record has the record's own fields in `event`, too.
    events: list[LogLine]
    #: Why it cannot be taken in.
    problem: str | None = None


@frozen
class Accepted:
    remote: str
    #: Only those with a write that this board lacks.
    offers: list[Offer]
    dry_run: bool


def offer(session: Session, *, remote: str | None = None, branch: str | None = None) -> Offered:
    """Push the writes that the board's remote lacks, and no others, to a branch."""
    repository, log, _ = session.git, session.git_log, session.project
    board, names = required_remote(repository), remote_names(repository)
    remote = remote or ("origin" if "origin" in names else board.name)
    if remote not in names:
        raise invalid(f"there is no remote {remote!r}", remedy="git remote add fork URL")
    branch = branch or offers.usual_branch(repository)
    if repository.run("check-ref-format", f"refs/heads/{branch}").status:
        raise invalid(f"{branch!r} is no name for a branch")
    exchange = connect(session)
    tips = exchange.start()
    writes = offers.writes_in(log, tips[LOG_REF], tips.get(exchange.remote.tracking_ref))
    exchange.require_home()
    if count := sum(layout.is_entry(file.path) for file in writes):
        belonging.identify(log, board.name)
        offers.push(log, exchange.transport, remote, branch, writes)
    exchange.purge_own_offers()
    url = urls.push_urls(repository, remote)[0]
    source = None if urls.leads_to(repository, url, board.name) else urls.without_login(url)
    return Offered(remote, branch, count, Remedy("accept", remote=source, branch=branch))


def accept(
    session: Session,
    *,
    remote: str | None = None,
    branch: str | None = None,
    commits: Sequence[str] = (),
    dry_run: bool = False,
) -> Accepted:
    """Take in the offers on a remote or URL; with `commits`, only those that are still at one."""
    repository, log, _ = session.git, session.git_log, session.project
    if session.is_agent and not dry_run:
        remedy = Remedy("accept", remote=remote, branch=branch)
        raise DevtwinError(Code.NEEDS_A_PERSON, "only a person takes an offer in", remedy=remedy)
    board = required_remote(repository)
    if (source := remote or board.name).startswith("-"):
        raise invalid(f"{source!r} is no remote and no URL")
    with suppress(DevtwinError):  # Then a write that a teammate took in is merely shown again.
        connect(session).pull()
    session.board.refresh()
    transport = Transport(repository, source, prompt=session.interactive)
    tips = offers.fetch(transport, branch or f"*{offers.NAME}*")
    if branch and not tips:
        raise DevtwinError(Code.NOT_FOUND, f"{source} has no branch {branch}")
    for commit in commits:
        if not any(tip.startswith(commit) for tip in tips.values()):
            raise DevtwinError(
                Code.OUTDATED,
                f"no offer is at {commit} any more, so nothing was taken in",
                remedy=Remedy("accept", remote=remote, branch=branch, dry_run=True),
            )
    chosen = {name: tip for name, tip in tips.items() if tip.startswith(tuple(commits) or "")}
    found = [_read(session, board.name, *each) for each in chosen.items()]
    erasing.sweep_fetched(log, tips.values())
    if not dry_run:
        log.note_elsewhere([file.path for _, files in found for file in files])
        with session.write(via="accept") as draft:
            for file in (file for _, files in found for file in files):
                draft.add_file(file.path, log.read(file) or b"")
    return Accepted(source, [each for each, _ in found if each.writes or each.problem], dry_run)


def _read(session: Session, remote_name: str, branch: str, tip: str) -> tuple[Offer, list[File]]:
    log, empty = session.git_log, Offer(branch, tip, 0, [])
    if not offers.is_offer(log, tip):
        return evolve(empty, problem="it is not an offer"), []
    if not belonging.is_of_this_board(log, remote_name, tip):
        return evolve(empty, problem="it is for another project's board"), []
    tips = {LOG_REF: log.tips()[LOG_REF], tip: tip}
    reader, titles = Reader(log, tips), dict[str, str]()
    lines: list[LogLine] = []
    try:
        files = offers.writes_in(log, tip, tips[LOG_REF])
        erased = erasing.erased_at(log, log.tips())
        files = sorted(file for file in files if file.path not in erased)
        entries = [file for file in files if layout.is_entry(file.path)]
        for file in entries:
            reading = reader.entry(file)
            if reading.problem:
                raise invalid(f"{file.path}: {reading.problem}")
            lines += [_line(session, reader, logged, titles) for logged in reading.events]
        _check_purges(session, tip, lines)
    except UnknownTipError:
        return evolve(empty, problem="it could not be fetched"), []
    except DevtwinError as error:
        return evolve(empty, problem=error.message), []
    # Nothing comes in that was not shown.
    shown = {layout.record_path(each.event["hash"]) for each in lines if "kind" in each.event}
    contents = [
        f for f in files if f.path in shown and layout.is_genuine(f.path, log.read(f) or b"")
    ]
    return Offer(branch, tip, len(entries), lines), entries + contents


def _check_purges(session: Session, tip: str, lines: list[LogLine]) -> None:
    """Only a clone that has a text beside its tombstone can erase the copies, as a sync does."""
    log = session.git_log
    local = {LOG_REF: log.tips()[LOG_REF]}
    ours, theirs = erasing.erased_at(log, local), erasing.erased_at(log, {tip: tip})
    if any(log.find(local, path) for path in theirs):
        raise invalid(
            "its author purged text that this board holds; purge the same here, "
            "and have them offer again"
        )
    for line in lines if ours.tombstones.keys() - theirs.tombstones.keys() else ():
        items = [line.event["id"], *line.event.get("supersedes", ())]
        is_copy = "title" in line.event or "body" in line.event
        if is_copy and any(purged_fields(session.state.history(item)) for item in items):
            raise invalid(
                f"it rewrites {line.ref} as it stood before a purge; have its author offer again"
            )


def _line(session: Session, reader: Reader, logged: LoggedEvent, titles: dict[str, str]) -> LogLine:
    event, state = logged.event, session.state
    data = codec.encode(event)
    if isinstance(digest := data.get("hash"), str):
        with suppress(AbsentError):
            data = codec.encode(reader.content(digest)) | data
    refuse_credentials("\n".join([logged.author, *texts_in(data)]))
    card = state.task(event.id)
    known = card or state.whole_records.get(event.id)
    title = titles.setdefault(event.id, known.title if known else str(data.get("title", "")))
    ref = state.ref(card) if card else ids.short(event.id)
    head = (logged.clock, logged.when, logged.author, event.type, event.id)
    return LogLine(*head, ref, title, tuple(event.words()), event.remark(), logged.via, data)
