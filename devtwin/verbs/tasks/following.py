"""What git's history and worktrees say of tasks, and the log does not say yet."""

from collections.abc import Iterator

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
from devtwin.verbs.tasks.transitions import Follow, Lapse, Merge, Wish
from devtwin.verbs.tasks.whereabouts import branch_to_note

_SKEW_SECONDS = 3600


def unlogged(session: Session, main_tip: str | None) -> list[tuple[str, Wish]]:
    """Each task's id, and the transition that is due."""
    state = session.state
    due: list[tuple[str, Wish]] = list(_by_trailer(session, main_tip)) if main_tip else []
    closed = {task_id for task_id, _ in due}
    cards = [card for card in state.cards_under_way.values() if card.id not in closed]
    reviews = (card.id for card in cards if card.status == TaskStatus.REVIEW)
    works = {task_id: work for task_id in reviews if (work := state.task_work.get(task_id))}
    if works and session.merges:
        fates = session.merges.fates(list(works.values()), main_tip)
        due += [(i, Merge(f.commit)) for i, f in zip(works, fates, strict=True) if f.commit]
    places = {card.hold.worktree for card in cards if card.hold and card.hold.worktree}
    gone = {key for key in places if worktrees.is_gone(session.git, key)}
    due += [(card.id, Lapse()) for card in cards if card.hold and card.hold.worktree in gone]
    own = [card for card in cards if card.hold and card.hold.is_of(session.actor)]
    # Of several tasks, there is no telling which one the commits on a branch are for.
    if len(own) == 1 and (hold := own[0].hold) and hold.name == session.identity:
        branch, branches = branch_to_note(session, hold), session.branches
        tip = branches.local_tip(branch) if branch != hold.branch else None
        if tip and branches.fork(tip) != tip:
            due.append((own[0].id, Follow()))
    return due


def _by_trailer(session: Session, main_tip: str) -> Iterator[tuple[str, Merge]]:
    state, trailers, kept = session.state, Trailers(session.git, main_tip), []
    for closing in dict.fromkeys(trailers.pending):
        if (card := _meant(state, closing)) is None:
            kept.append(closing)
            continue
        history = state.history(card.id)
        if any(
            isinstance(e.event, TaskMerge) and e.event.commit == closing.commit for e in history
        ):
            continue
        # It is kept until the log has it, since this write may yet fail.
        kept.append(closing)
        reopened = any(
            isinstance(each.event, TaskEdit)
            and each.event.was == TaskStatus.DONE
            and seconds(each.time) > closing.time
            for each in history
        )
        yield card.id, Merge(closing.commit, keeps_status=reopened)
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
