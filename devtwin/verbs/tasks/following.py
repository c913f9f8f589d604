"""What git's history and worktrees say of tasks, and the log does not say yet."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from devtwin.evidence.arrival.trailers import Closing, Trailers
from devtwin.model.actor import Actor, means
from devtwin.model.events import TaskEdit, TaskMerge
from devtwin.model.task import TaskCard
from devtwin.model.times import seconds
from devtwin.model.vocabulary import TaskStatus
from devtwin.store import worktrees
from devtwin.store.state import State
from devtwin.verbs.lookup import tasks_named
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.transitions import branch_to_note, end_lapsed, follow, merge

_SKEW_SECONDS = 3600
Transition = Callable[[Session, str], object]


def unlogged(session: Session, main_tip: str | None) -> list[tuple[str, Transition]]:
    """Each task's id, and the transition that is due."""
    state = session.state
    due: list[tuple[str, Transition]] = list(_by_trailer(session, main_tip)) if main_tip else []
    closed = {task_id for task_id, _ in due}
    cards = [card for card in state.cards_under_way.values() if card.id not in closed]
    reviews = (card.id for card in cards if card.status == TaskStatus.REVIEW)
    works = {task_id: work for task_id in reviews if (work := state.task_work.get(task_id))}
    if works and session.merges:
        fates = session.merges.fates(list(works.values()), main_tip)
        due += [
            (i, partial(merge, commit=f.commit))
            for i, f in zip(works, fates, strict=True)
            if f.commit
        ]
    holds = {card.id: held for card in cards if (held := card.hold)}
    keys = {hold.worktree for hold in holds.values()}
    gone = {key for key in keys if key and worktrees.is_gone(session.git, key)}
    # Only this clone can know that a worktree is gone, so it tells the others.
    due += [(task_id, end_lapsed) for task_id, hold in holds.items() if hold.worktree in gone]
    own = list(islice((i for i, hold in holds.items() if hold.is_of(session.actor)), 2))
    # Of several tasks, there is no telling which one the commits on a branch are for.
    if len(own) == 1 and (hold := holds[own[0]]).name == session.identity:
        branch, branches = branch_to_note(session, hold), session.branches
        tip = branches.local_tip(branch) if branch != hold.branch else None
        if tip and branches.fork(tip) != tip:
            due.append((own[0], follow))
    return due


def _by_trailer(session: Session, main_tip: str) -> Iterator[tuple[str, Transition]]:
    state, trailers, kept = session.state, Trailers(session.git, main_tip), []
    for closing in dict.fromkeys(trailers.pending):
        if (card := _meant(state, closing)) is None:
            kept.append(closing)
            continue
        history = state.history(card.id)
        if closing.commit in (e.event.commit for e in history if isinstance(e.event, TaskMerge)):
            continue
        # It is kept until the log has it, since this write may yet fail.
        kept.append(closing)
        reopened = any(
            isinstance(each.event, TaskEdit)
            and each.event.was == TaskStatus.DONE
            and seconds(each.time) > closing.time
            for each in history
        )
        yield card.id, partial(merge, commit=closing.commit, keeps_status=reopened)
    trailers.keep_only(kept)


def _meant(state: State, closing: Closing) -> TaskCard | None:
    """A commit cannot mean a task that is younger, as after a board was started anew."""
    latest = closing.time + _SKEW_SECONDS
    cards = [c for c in tasks_named(state, closing.task) if seconds(c.created_at) <= latest]
    if len(cards) > 1:
        # Two clones gave out that number. The commit is for the one that its author worked on.
        doers = ((card, Actor.named(card.assignee or "").person) for card in cards)
        cards = [card for card, person in doers if person and means(person, closing.author)]
    return cards[0] if len(cards) == 1 else None
