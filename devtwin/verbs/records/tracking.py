"""What this clone can see, and the log does not say yet, of the work behind writes to records."""

from collections.abc import Iterator
from zlib import crc32

from devtwin.evidence.arrival.cache import ArrivalCache
from devtwin.evidence.arrival.history import History, has_ended
from devtwin.git.repository import Status
from devtwin.git.worktree import Worktree
from devtwin.model.basis import UNSEEN_SECONDS, Action, Basis
from devtwin.model.events import RecordTrack
from devtwin.store.state import State
from devtwin.store.tables import Table
from devtwin.verbs.session import Session


def sightings(session: Session) -> Iterator[RecordTrack]:
    state, branches = session.state.stored, session.branches
    main_tip = branches.main_tip
    status = Status(main_tip, branches.main, frozenset())
    at_main = Worktree(session.git, lambda: session.git_log.objects, status)
    cache = ArrivalCache("main", at_main, branches, session.seconds)
    # Each worktree has a reflog of its own, and so may know more than the last that looked.
    looked = Table(cache.pages, "looked", 1, int)
    worktree = session.git.location.git_dir
    day = session.seconds // (24 * 3600)
    mark = crc32(f"{branches.checksum} {main_tip} {state.unlanded_checksum} {day}".encode())
    if looked.get(worktree) == mark:
        return
    records = [each for each in state.unlanded if each not in state.private_ids]
    cache.judge(state, records)
    events = [
        *_of_works(state, cache, records),
        *(RecordTrack(id=each) for each in records if _branch_has_ended(session, cache, each)),
    ]
    if not events:
        Table(cache.pages, "looked", 1, int).set(worktree, mark)
    cache.pages.save()
    yield from events


def _of_works(state: State, cache: ArrivalCache, records: list[str]) -> Iterator[RecordTrack]:
    branches, main_tip = cache.versions.branches, cache.worktree.head
    history = History(cache.versions, main_tip or "", state)
    # The tips of each waiting work's branch when it last had no news.
    quiet = Table(cache.pages, "quiet", 2, str)
    landed = []
    for record_id in records:
        absent = {each.work: each for each in cache.absences[record_id]}
        names = {each.branch for each in absent.values()}.union(
            *(branches.holding(commit) for each in absent.values() for commit in each.commits)
        )
        tips = " ".join(sorted(tip for name in names for tip in branches.tips(name)))
        tips += f" {state.variant_checksums.get(record_id)}"
        is_quiet = quiet.get(record_id) == tips and not any(
            a.follows_any_move for a in absent.values()
        )
        if is_quiet and len(absent) >= (state.unlanded.get(record_id) or 0):
            continue
        later = []
        for work in state.works(record_id):
            if work.basis.id in absent:
                later += history.trail.later(work)
            elif work.rests_on_code and not work.is_on_main:
                landed.append((record_id, work))
        yield from (RecordTrack(id=record_id, sighting=each) for each in later)
        if not later:
            quiet.set(record_id, tips)
    arrivals = history.find([work for _, work in landed])
    for (record_id, work), arrival in zip(landed, arrivals, strict=True):
        if arrival.witness:
            yield RecordTrack(id=record_id, sighting=_landing(history, work.basis, arrival.witness))


def _landing(history: History, basis: Basis, witness: str) -> Basis:
    branches = history.branches
    commit = branches.entry(witness, history.tip)
    time = branches.time_of(commit)
    return Basis(id=basis.id, branch=branches.main, commit=commit, base=commit, time=time)


def _branch_has_ended(session: Session, cache: ArrivalCache, record_id: str) -> bool:
    """The branch that the record is limited to, or whose code it has long waited for."""
    state = session.state.stored
    card = state.live_cards.get(record_id)
    is_dropped = any(a.is_dropped and a.action == Action.ADDED for a in cache.absences[record_id])
    record = state.record(record_id) if card and (card.branch or is_dropped) else None
    if record is None or record.branch_ended:
        return False
    if branch := record.applicability.branch:
        return has_ended(session.versions, branch)
    # Deleting a reviewer's copy of a branch does not end it, so this too waits as a new clone does.
    age = session.seconds - state.works(record_id)[0].made
    return age > UNSEEN_SECONDS and session.branches.sees_all
