"""Notes whom a write may concern. It errs towards too many, since the news itself then decides."""

from collections.abc import Iterator, Sequence

from devtwin.briefing.changes import displaced
from devtwin.briefing.tasks import is_question
from devtwin.model.actor import in_any_worktree, name_at
from devtwin.model.events import Event, TaskClaim, TaskErase
from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import TaskStatus
from devtwin.search.ties import task_ties
from devtwin.store import audiences
from devtwin.store.state import State
from devtwin.verbs.session import Session

_MOST_EVENTS = 50


def post_audience(session: Session, events: Sequence[Event]) -> None:
    state, move = session.board.state, session.board.last_move
    if not (move and 0 < len(events) <= _MOST_EVENTS):
        return
    names = set(displaced(events))
    for event in events:
        card = None if isinstance(event, TaskErase) else state.task(event.id)
        # A task that is tied to a file concerns whoever opens that file.
        if card is None or (any(state.tied) and task_ties(state, card.id)):
            return
        names.update(filter(None, _names_on(state, card)))
    audiences.post(session.git.local_file(audiences.FILE), *move, {n.casefold() for n in names})


def _names_on(state: State, card: TaskCard) -> Iterator[str | None]:
    yield card.assignee
    for hold in card.claims:
        yield from (hold.name, name_at(hold.name, hold.worktree))
    for logged in state.history(card.id) if card.status == TaskStatus.DONE else ():
        if is_question(card):
            yield in_any_worktree(logged.actor)
        elif isinstance(logged.event, TaskClaim):
            yield logged.actor
