"""Tasks under their parents."""

from collections.abc import Iterator

from attrs import astuple, frozen

from devtwin.briefing.tasks import Tasks, by_urgency
from devtwin.model.task import Task, TaskCard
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
    for top in sorted(_open_first(cards), key=lambda card: card.parent in listed):
        if top.id not in rows:
            rows[top.id] = top, 0
            for card, depth in descendants(tasks, top, listed):
                rows.setdefault(card.id, (card, depth))
    return list(rows.values())


def descendants(
    tasks: Tasks, top: TaskCard, among: set[str] | None = None
) -> Iterator[tuple[TaskCard, int]]:
    """Each with its depth, parents before their parts."""
    pending = [(top, 0)]
    while pending:
        card, depth = pending.pop()
        if depth:
            yield card, depth
        parts = (each for each in tasks.state.children[card.id] if each != top.id)
        cards = [c for c in map(tasks.card, parts) if c and (among is None or c.id in among)]
        pending += [(part, depth + 1) for part in reversed(_open_first(cards))]


def _open_first(cards: list[TaskCard]) -> list[TaskCard]:
    return sorted(by_urgency(cards), key=lambda card: card.status == TaskStatus.DONE)
