"""One task in full."""

from collections.abc import Iterable, Iterator
from functools import cache

from attrs import astuple

from devtwin.briefing.tasks import Tasks, descendants
from devtwin.evidence.ties import lost_ties
from devtwin.model.events.tasks import fold_task
from devtwin.model.record import Record
from devtwin.model.task import TRAILER, Comment, Task, TaskCard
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
    return show_tasks(session, [task])[0]


def show_tasks(session: Session, named: Iterable[str | int]) -> list[TaskDetail]:
    tasks, state = session.tasks(), session.state

    # Many may have one parent, or block one task.
    @cache
    def if_free(task_id: str) -> list[Task]:
        card = tasks.card(task_id) if state.is_open(task_id) else None
        return [tasks.view(card)] if card and not tasks.waits_for(card) else []

    @cache
    def ready_parts(task_id: str) -> list[Task]:
        whole = state.open_cards.get(task_id)
        parts = descendants(tasks, whole) if whole else ()
        return [tasks.view(part) for part, _ in parts if tasks.is_ready(part)]

    def unblocked(card: TaskCard) -> Iterator[Task]:
        yield from if_free(card.parent or "")
        for dependant in state.dependants[card.id]:
            yield from if_free(dependant) + ready_parts(dependant)

    cards = (find_task(session, each) for each in named)
    return [_detail(session, tasks, card, unblocked(card)) for card in cards]


def _detail(session: Session, tasks: Tasks, card: TaskCard, freed: Iterable[Task]) -> TaskDetail:
    state, is_done = tasks.state, card.status == TaskStatus.DONE
    fold = fold_task(state.history(card.id))
    assert fold
    ties = session.moves.followed(task_ties(state, card.id))
    unblocked = sorted(set(freed), key=lambda each: (each.num, each.id)) if is_done else ()
    return TaskDetail(  # type: ignore[misc]
        *astuple(tasks.view(card), recurse=False),
        body=fold.body,
        comments=tuple(fold.comments.values()),
        aliases=tuple(sorted(fold.aliases)),
        version=card.version,
        merges=tuple(fold.merges),
        trailer=f"{TRAILER}: {state.typed_ref(card)}",
        links={
            "parent": tasks.refs(filter(None, [card.parent])),
            "children": tasks.refs(state.children[card.id]),
            "blockedBy": tasks.refs(card.blocked_by),
            "blocks": tasks.refs(state.dependants[card.id]),
        },
        unblocked=tuple(unblocked),
        left_open=tasks.refs(tasks.left_open(card)) if is_done else (),
        ties=ties,
        lost_ties=lost_ties(session.worktree, ties) if ties else (),
    )
