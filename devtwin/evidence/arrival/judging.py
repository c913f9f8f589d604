"""Which of a record's writes have arrived at HEAD, and what became of those that have not."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from devtwin.evidence.arrival.cache import ANY_MOVE
from devtwin.evidence.arrival.history import Arrival, History, bound_sources
from devtwin.evidence.arrival.versions import Versions
from devtwin.model.basis import UNSEEN_SECONDS, Absence, Action, Work
from devtwin.store.state import State

_OUTDATING = (Action.ADDED, Action.SUPERSEDED, Action.RETIRED)


class Judgement(NamedTuple):
    absences: list[Absence]
    #: The commits and paths with whose coming, going or changing it may be otherwise.
    rests_on: set[str]
    #: Whether the code that its last write outdated is back.
    is_undone: bool = False


def judgements(
    versions: Versions, state: State, records: Sequence[str], now: int
) -> dict[str, Judgement]:
    """Many at once cost git hardly more than one."""
    found = {record_id: Judgement([], set()) for record_id in records}
    works = [work for each in records for work in state.works(each) if work.rests_on_code]
    head = versions.worktree.head
    history, absent, outdating = History(versions, head or "", state), {}, {}
    arrivals = history.find(works) if head else [Arrival(False)] * len(works)
    for work, arrival in zip(works, arrivals, strict=True):
        if not arrival.arrived:
            absent[work] = arrival
            continue
        found[work.record].rests_on.add(arrival.witness or ANY_MOVE)
        if work.action in _OUTDATING and work.basis.outdates:
            outdating[work.record] = work
    for absence in _explained(versions, state, absent, now):
        found[absence.record].absences.append(absence)
        found[absence.record].rests_on.update(absence.commits, absence.paths)
    for record_id, work in outdating.items():
        found[record_id].rests_on.update(_paths(state, work))
        found[record_id] = found[record_id]._replace(is_undone=history.is_as_before(head, work))
    # The status of these depends on which binding matches.
    for card in filter(None, map(state.live_cards.get, found.keys() & state.unsettled)):
        found[card.id].rests_on.update(place.path for place in card.places)
    return found


def _explained(
    versions: Versions, state: State, absent: dict[Work, Arrival], now: int
) -> Iterator[Absence]:
    """Says of each whether its branch is alive, has merged or was given up."""
    branches, head = versions.branches, versions.worktree.head
    main = History(versions, branches.main_tip or head or "", state)
    merged, dropped = {work for work in absent if main.trail.is_on_main(work)}, set()
    if main.tip:
        loose = [work for work in absent if main.trail.is_on_no_branch(work)]
        if main.tip != head:
            merged.update(w for w, at in zip(loose, main.find(loose), strict=True) if at.arrived)
        unmerged = [work for work in loose if work not in merged]
        dropped = main.trail.dropped(unmerged, now, lambda work: _is_logged_as_ended(state, work))
    for work, arrival in absent.items():
        latest = work.latest
        tips = branches.tips(latest.branch)
        refs_may_tell = (
            (arrival.has_changed and tips)
            or (branches.local_tip(latest.branch) and main.trail.may_have_moved_on(work))
            or work in dropped
            or (work in merged and not work.is_on_main)
            or (latest.branch and not tips and branches.moves(latest.branch))
            or main.trail.is_mine(latest)
            or (latest.branch == branches.main and not work.is_on_main)
        )
        is_long_gone = work in dropped and now - work.made > UNSEEN_SECONDS
        yield Absence(
            record=work.record,
            work=work.basis.id,
            action=work.action,
            author=work.author,
            branch=latest.branch,
            paths=sorted({*_paths(state, work), *arrival.paths}),
            commits=[each.commit for each in work.sightings],
            is_on_main=work in merged,
            is_dropped=work in dropped,
            follows_any_move=bool(refs_may_tell) and not is_long_gone,
            tips=[] if work in merged else tips,
            has_changed_here=work in dropped and versions.rewrites(head, latest.edits),
        )


def _is_logged_as_ended(state: State, work: Work) -> bool:
    record = state.record(work.record)
    return bool(record and record.branch_ended and work.action == Action.ADDED)


def _paths(state: State, work: Work) -> set[str]:
    sources = (source for each in bound_sources(state, work).values() for source in each)
    edited = {edit.path for each in work.sightings for edit in each.edits}
    return edited | {source.path for source in sources if source.path}
