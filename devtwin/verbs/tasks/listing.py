"""Lists of tasks."""

from collections.abc import Iterable, Sequence
from typing import TypedDict, Unpack

from devtwin.briefing.tasks import COLUMNS, by_urgency
from devtwin.model.actor import means
from devtwin.model.task import Task, TaskCard
from devtwin.model.vocabulary import DEFERRED, OVERDUE, TaskStatus
from devtwin.store.lanes import BLOCKED, sort_key
from devtwin.verbs.lookup import find_task
from devtwin.verbs.page import PAGE_SIZE, Page, Rows, page
from devtwin.verbs.session import Session
from devtwin.verbs.tasks import labels
from devtwin.verbs.tasks.fields import TaskFields, task_fields


class Filters(TypedDict, total=False):
    #: A status, or `blocked`, `deferred` or `overdue`.
    status: str | None
    priority: str | None
    tags: Sequence[str]
    assignee: str | None
    parent: str | int | None
    closed: bool


def matching(cards: list[TaskCard], wanted: TaskFields) -> list[TaskCard]:
    if wanted.status:
        cards = [card for card in cards if card.status == wanted.status]
    if wanted.priority:
        cards = [card for card in cards if card.priority == wanted.priority]
    for tag in wanted.tags:
        cards = [card for card in cards if tag in card.tags]
    return cards


def filtered_tasks(session: Session, **filters: Unpack[Filters]) -> list[TaskCard]:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"tasks have no filter {min(unknown)!r}")
    word = (filters.get("status") or "").strip().lower()
    status = TaskStatus.READY if word in (BLOCKED, DEFERRED) else None if word == OVERDUE else word
    priority = filters.get("priority")
    wanted = task_fields(filters.get("tags", ()), status=status or None, priority=priority)
    tasks = session.tasks(session.named_project(wanted.project))
    closed = wanted.status == TaskStatus.DONE if wanted.status else filters.get("closed", False)
    name = session.actor.spelled_out(filters.get("assignee") or "")

    def is_meant(assignee: str | None) -> bool:
        return bool(assignee and (means(name, assignee) or means(assignee, name)))

    def among(task_ids: Iterable[str]) -> list[TaskCard]:
        found = filter(None, map(tasks.card, dict.fromkeys(task_ids)))
        own = (card for card in found if card.project in tasks.project.ids)
        return [card for card in own if closed or card.status != TaskStatus.DONE]

    if parent := filters.get("parent"):
        cards = among(tasks.state.children[find_task(session, parent).id])
    elif name:
        cards = among(labels.ids_with(session, labels.assignees, is_meant, closed))
    elif wanted.tags:
        cards = among(labels.ids_with(session, labels.tags, wanted.tags[0].__eq__, closed))
    else:
        cards = tasks.open + tasks.closed if closed else tasks.open
    cards = [card for card in cards if is_meant(card.assignee)] if name else cards

    def is_overdue(card: TaskCard) -> bool:
        return bool(card.due and card.due < tasks.today and card.status != TaskStatus.DONE)

    holds = {BLOCKED: tasks.must_wait, DEFERRED: tasks.deferral, OVERDUE: is_overdue}
    return list(filter(holds.get(word), matching(cards, wanted)))


def list_tasks(
    session: Session, *, limit: int = PAGE_SIZE, offset: int = 0, **filters: Unpack[Filters]
) -> Page[Task]:
    tasks, status = session.tasks(), filters.get("status") or None
    names: Sequence[str] = COLUMNS if filters.get("closed") else COLUMNS[:-1]
    if status:
        names = [status, *[BLOCKED] * (status == TaskStatus.READY)]
    # The lanes know the priority of an open task, and not of a closed one.
    in_lanes = ["status", "closed", *["priority"] * (TaskStatus.DONE not in names)]
    cards: Rows[TaskCard]
    if status not in (None, *COLUMNS) or any(v for k, v in filters.items() if k not in in_lanes):
        cards = sorted(filtered_tasks(session, **filters), key=sort_key)
    elif priority := task_fields((), priority=filters.get("priority")).priority:
        cards = tasks.in_columns(*names).with_priority(priority)
    else:
        cards = tasks.in_columns(*names)
    return page(cards, tasks.view, limit, offset)


def ready(
    session: Session, *, tags: Sequence[str] = (), limit: int = PAGE_SIZE, offset: int = 0
) -> Page[Task]:
    """Tasks that can be started now, by priority and then oldest."""
    cards, why_none = ready_cards(session, tags)
    return page(cards, session.tasks().view, limit, offset, why_none)


def ready_cards(session: Session, tags: Sequence[str]) -> tuple[Rows[TaskCard], str | None]:
    """The ready tasks that have those tags, or else why there are none."""
    tasks = session.tasks(session.named_project(task_fields(tags).project))
    if not tasks.ready:
        return [], tasks.why_none_ready()
    if not tags:
        return tasks.ready, None
    cards = by_urgency(filter(tasks.is_ready, filtered_tasks(session, tags=tags)))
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
    for card in sorted(cards, key=sort_key):
        by_column[tasks.column(card)].append(card)
    return {name: page(each, tasks.view, limit, 0) for name, each in by_column.items()}
