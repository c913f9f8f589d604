"""Tasks under their parents."""

from attrs import astuple

from devtwin.briefing.tasks import Tasks, descendants, open_first
from devtwin.model.task import Task, TaskCard
from devtwin.model.values import frozen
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
        fields = astuple(tasks.view(card), recurse=False)
        return TreeRow(  # type: ignore[misc]
            *fields,
            depth=depth,
            children=len(children),
            children_done=done,
            blockers=tasks.refs(filter(state.is_open, card.blocked_by)),
        )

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
