"""Lists of tasks."""

from collections.abc import Sequence

from devtwin.briefing.tasks import COLUMNS, by_urgency
from devtwin.model.actor import means
from devtwin.model.task import Task, TaskCard
from devtwin.model.vocabulary import DEFERRED, OVERDUE, TaskStatus
from devtwin.store.lanes import BLOCKED, place_of
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import PAGE_SIZE, Page, Rows, page
from devtwin.verbs.session import Session
from devtwin.verbs.tasks.fields import TaskFields, task_fields


def matching(cards: list[TaskCard], wanted: TaskFields) -> list[TaskCard]:
    if wanted.status:
        cards = [card for card in cards if card.status == wanted.status]
    if wanted.priority:
        cards = [card for card in cards if card.priority == wanted.priority]
    for tag in wanted.tags:
        cards = [card for card in cards if tag in card.tags]
    return cards


def filtered_tasks(
    session: Session,
    *,
    status: str | None = None,
    priority: str | None = None,
    tags: Sequence[str] = (),
    assignee: str | None = None,
    parent: str | None = None,
    closed: bool = False,
) -> list[TaskCard]:
    narrower = (status or "").strip().lower()
    status = TaskStatus.READY if narrower in (BLOCKED, DEFERRED) else status
    wanted = task_fields(tags, status=None if narrower == OVERDUE else status, priority=priority)
    tasks = session.tasks(session.named_project(wanted.project))
    cards = matching(tasks.open, wanted)
    if wanted.status == TaskStatus.DONE or (closed and not wanted.status):
        cards = cards + matching(tasks.closed, wanted)
    if narrower == OVERDUE:
        cards = matching(tasks.overdue, wanted)
    elif narrower == DEFERRED:
        cards = [card for card in cards if tasks.deferral(card)]
    elif narrower == BLOCKED:
        cards = [card for card in cards if tasks.must_wait(card)]
    if assignee:
        name = session.actor.spelled_out(assignee)
        named = ((card, card.assignee) for card in cards if card.assignee)
        cards = [card for card, whose in named if means(name, whose) or means(whose, name)]
    if parent:
        parent_id = find_task(session, parent).id
        cards = [card for card in cards if card.parent == parent_id]
    return cards


def list_tasks(
    session: Session,
    *,
    status: str | None = None,
    priority: str | None = None,
    tags: Sequence[str] = (),
    assignee: str | None = None,
    parent: str | None = None,
    closed: bool = False,
    limit: int = PAGE_SIZE,
    offset: int = 0,
) -> Page[Task]:
    tasks, column = session.tasks(), (status or "").strip().lower()
    if not (priority or tags or assignee or parent) and column in ("", BLOCKED, TaskStatus.DONE):
        every = [name for name in COLUMNS if closed or name != TaskStatus.DONE]
        return page(tasks.in_columns(*[column] if column else every), tasks.view, limit, offset)
    cards = filtered_tasks(
        session,
        status=status,
        priority=priority,
        tags=tags,
        assignee=assignee,
        parent=parent,
        closed=closed,
    )
    return page(sorted(cards, key=place_of), tasks.view, limit, offset)


def ready(
    session: Session, *, tags: Sequence[str] = (), limit: int = PAGE_SIZE, offset: int = 0
) -> Page[Task]:
    """Tasks that can be started now, by priority and then oldest."""
    cards, why_none = ready_cards(session, tags)
    return page(cards, session.tasks().view, limit, offset, why_none)


def ready_cards(session: Session, tags: Sequence[str]) -> tuple[Rows[TaskCard], str | None]:
    """The ready tasks that have those tags, or else why there are none."""
    wanted = task_fields(tags)
    tasks = session.tasks(session.named_project(wanted.project))
    if not tasks.ready:
        return [], tasks.why_none_ready()
    if not tags:
        return tasks.ready, None
    cards = by_urgency(filter(tasks.is_ready, matching(tasks.open, wanted)))
    return cards, None if cards else f"no ready task is tagged {', '.join(tags)}"


def columns(
    session: Session,
    *,
    priority: str | None = None,
    tags: Sequence[str] = (),
    assignee: str | None = None,
    limit: int = 10,
) -> dict[str, Page[Task]]:
    """The board: the top of each status, with what is not workable apart from what is ready."""
    tasks = session.tasks(session.named_project(task_fields(tags).project))
    if not (priority or tags or assignee):
        return {name: page(tasks.in_columns(name), tasks.view, limit, 0) for name in COLUMNS}
    cards = filtered_tasks(session, priority=priority, tags=tags, assignee=assignee, closed=True)
    by_column: dict[str, list[TaskCard]] = {name: [] for name in COLUMNS}
    for card in sorted(cards, key=place_of):
        by_column[tasks.column(card)].append(card)
    return {name: page(each, tasks.view, limit, 0) for name, each in by_column.items()}
