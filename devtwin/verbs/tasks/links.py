"""The tasks around one task."""

from collections.abc import Iterable

from devtwin.model.task import Task
from devtwin.model.values import frozen
from devtwin.model.vocabulary import TaskStatus
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import Page, page
from devtwin.verbs.session import Session


@frozen
class TaskLinks:
    parent: Task | None
    blockers: Page[Task]
    dependants: Page[Task]
    children: Page[Task]
    children_done: int


def task_links(session: Session, task: str | int, *, limit: int = 12) -> TaskLinks:
    """Open tasks come first in each list."""
    card, tasks, state = find_task(session, task), session.tasks(), session.state

    def some(task_ids: Iterable[str]) -> Page[Task]:
        cards = filter(None, map(tasks.card, task_ids))
        return page(
            sorted(cards, key=lambda c: (c.status == TaskStatus.DONE, c.num)), tasks.view, limit, 0
        )

    parent = tasks.card(card.parent) if card.parent else None
    child_ids = state.children[card.id]
    children = some(child_ids)
    return TaskLinks(
        tasks.view(parent) if parent else None,
        some(card.blocked_by),
        some(state.dependants[card.id]),
        children,
        children.total - sum(map(state.is_open, child_ids)),
    )
