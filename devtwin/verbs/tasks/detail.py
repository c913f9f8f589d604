"""One task in full."""

from attrs import astuple

from devtwin.briefing.tasks import descendants
from devtwin.evidence.ties import lost_ties
from devtwin.model.events.tasks import fold_task
from devtwin.model.record import Record
from devtwin.model.task import TRAILER, Comment, Task
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus
from devtwin.search.ties import task_ties
from devtwin.verbs.lookup import find_task
from devtwin.verbs.session import Session


@frozen
class TaskDetail(Task):
    body: str
    comments: tuple[Comment, ...]
    #: Ids that it had in the tool it was imported from.
    aliases: tuple[str, ...]
    #: Counts its events. Pass it back with an edit to be sure that none came between.
    version: int
    #: Refs of its parent, its children, its blockers and the tasks that it blocks.
    links: dict[str, tuple[str, ...]]
    #: Of a closed task: those that waited for it, and now wait for nothing.
    unblocked: tuple[Task, ...]
    #: The commits that brought its work to the main line.
    merges: tuple[str, ...]
    #: The line for a commit's message that closes it.
    trailer: str
    #: Of a closed task: refs of its blockers and children that are not.
    left_open: tuple[str, ...]
    #: The places that an imported task names, and those of them that are gone.
    ties: tuple[str, ...] = ()
    lost_ties: tuple[str, ...] = ()
    #: Of a claim: the records that bear on the task.
    records: tuple[Record, ...] = ()


def show_task(session: Session, task: str | int) -> TaskDetail:
    card = find_task(session, task)
    tasks, state = session.tasks(), session.state
    fold = fold_task(state.history(card.id))
    assert fold
    parents, dependants = [card.parent] if card.parent else [], state.dependants[card.id]
    is_done = card.status == TaskStatus.DONE
    waiting = filter(None, map(tasks.card, [*dependants, *parents] if is_done else ()))
    free = {c.id: c for c in waiting if c.status != TaskStatus.DONE and not tasks.waits_for(c)}
    if is_done:
        # The parts of what it blocked waited for it too.
        wholes = filter(None, map(state.open_cards.get, dependants))
        parts = (part for whole in wholes for part, _ in descendants(tasks, whole))
        free |= {part.id: part for part in parts if tasks.is_ready(part)}
    ties = session.moves.followed(task_ties(state, card.id))
    return TaskDetail(  # type: ignore[misc]
        *astuple(tasks.view(card), recurse=False),
        body=fold.body,
        comments=tuple(fold.comments.values()),
        aliases=tuple(sorted(fold.aliases)),
        version=card.version,
        merges=tuple(fold.merges),
        trailer=f"{TRAILER}: {state.typed_ref(card)}",
        links={
            "parent": tasks.refs(parents),
            "children": tasks.refs(state.children[card.id]),
            "blockedBy": tasks.refs(card.blocked_by),
            "blocks": tasks.refs(dependants),
        },
        unblocked=tuple(map(tasks.view, sorted(free.values(), key=lambda each: each.num))),
        left_open=tasks.refs(tasks.left_open(card)) if is_done else (),
        ties=ties,
        lost_ties=lost_ties(session.worktree, ties) if ties else (),
    )
