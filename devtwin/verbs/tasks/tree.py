"""Tasks under their parents, and the tasks around one task."""

from collections.abc import Iterable

from attrs import astuple

from devtwin.briefing.tasks import Tasks, descendants, open_first
from devtwin.model.task import Task, TaskCard
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import PAGE_SIZE, Page, page
from devtwin.verbs.session import Session


@frozen
class TreeRow(Task):
    #: How far below the top of the tree it is.
    depth: int
    children: int
    children_done: int
    #: Refs of its own open blockers.
    blockers: tuple[str, ...]


@frozen
class TaskLinks:
    parent: Task | None
    blockers: Page[Task]
    dependants: Page[Task]
    children: Page[Task]
    children_done: int


def task_tree(
    session: Session,
    task: str | int | None = None,
    *,
    closed: bool = False,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Page[TreeRow]:
    """Each task followed by its parts: all of one task's, or else the project's open tasks."""
    tasks, state = session.tasks(), session.state
    if task is None:
        rows = _forest(tasks, tasks.open + (tasks.closed if closed else []))
    else:
        top = find_task(session, task)
        rows = [(top, 0), *descendants(tasks, top)]

    def view(row: tuple[TaskCard, int]) -> TreeRow:
        card, depth = row
        children = state.children[card.id]
        done = len(children) - sum(map(state.is_open, children))
        blockers = tasks.refs(filter(state.is_open, card.blocked_by))
        fields = astuple(tasks.view(card), recurse=False)
        return TreeRow(*fields, depth, len(children), done, blockers)  # type: ignore[call-arg]

    return page(rows, view, limit, offset)


def _forest(tasks: Tasks, cards: list[TaskCard]) -> list[tuple[TaskCard, int]]:
    listed = {card.id for card in cards}
    rows: dict[str, tuple[TaskCard, int]] = {}
    # A merge can make a ring of parents, which has no top. Those come last.
    for top in sorted(open_first(cards), key=lambda card: card.parent in listed):
        if top.id not in rows:
            rows[top.id] = top, 0
            for card, depth in descendants(tasks, top, listed):
                rows.setdefault(card.id, (card, depth))
    return list(rows.values())


def task_links(session: Session, task: str | int, *, limit: int = 12) -> TaskLinks:
    """Open tasks come first in each list."""
    card, tasks, state = find_task(session, task), session.tasks(), session.state

    def some(task_ids: Iterable[str]) -> Page[Task]:
        cards = filter(None, map(tasks.card, task_ids))
        in_order = sorted(cards, key=lambda each: (each.status == TaskStatus.DONE, each.num))
        return page(in_order, tasks.view, limit, 0)

    parent, children = tasks.card(card.parent or ""), state.children[card.id]
    lists = some(card.blocked_by), some(state.dependants[card.id]), some(children)
    done = len(children) - sum(map(state.is_open, children))
    return TaskLinks(tasks.view(parent) if parent else None, *lists, done)
