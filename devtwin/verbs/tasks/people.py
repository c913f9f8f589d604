"""The people and agents that a board knows."""

from collections import Counter

from devtwin.briefing.tasks import by_urgency
from devtwin.model.task import Task, TaskCard
from devtwin.model.values import frozen
from devtwin.verbs.page import Page, page
from devtwin.verbs.session import Session


@frozen
class Holder:
    name: str
    tasks: Page[Task]


def holders(session: Session, *, limit: int = 8, tasks_each: int = 3) -> Page[Holder]:
    """Who has tasks in progress, the most recently active first."""
    tasks = session.tasks()
    held: dict[str, list[TaskCard]] = {}
    for card in sorted(tasks.under_way, key=lambda c: c.hold.active_at if c.hold else "")[::-1]:
        if card.hold:
            held.setdefault(card.hold.name, []).append(card)

    def view(name: str) -> Holder:
        return Holder(name, page(by_urgency(held[name]), tasks.view, tasks_each, 0))

    return page(list(held), view, limit, 0)


def assignees(session: Session, most: int = 50) -> list[str]:
    """Those with the most open tasks."""
    counts = Counter(card.assignee for card in session.tasks().open if card.assignee)
    return sorted(name for name, _ in counts.most_common(most))


def acting_as(session: Session, identity: str) -> Session:
    return Session(
        session.board, identity, scope=session.scope, pilot=session.pilot, clock=session.clock
    )
