"""Notes whom a write may concern. It errs towards too many, since the news itself then decides."""

from collections.abc import Iterator, Sequence

from devtwin.briefing.tasks import is_question
from devtwin.model.actor import in_any_worktree, name_at
from devtwin.model.events import Event, TaskClaim, TaskErase
from devtwin.model.events.task_work import displaced
from devtwin.model.record import CitedPath
from devtwin.model.task import TaskCard
from devtwin.model.vocabulary import Kind, TaskStatus
from devtwin.search.ties import task_ties
from devtwin.store import audiences
from devtwin.store.state import State
from devtwin.verbs.session import Session

_MOST_EVENTS = 50


def post_audience(session: Session, events: Sequence[Event]) -> None:
    state, move = session.board.state, session.board.last_move
    if not (move and 0 < len(events) <= _MOST_EVENTS):
        return
    names, places = set(displaced(events)), set[CitedPath]()
    for event in events:
        if card := None if isinstance(event, TaskErase) else state.task(event.id):
            names.update(filter(None, _names_on(state, card)))
            # Its ties are followed through renames, which only the board can do.
            if any(state.tied) and task_ties(state, card.id):
                return
        elif (record := state.record(event.id)) and not record.ties:
            for each in (record.id, *record.supersedes, *record.superseded_by):
                cited = state.live_cards.get(each) or state.past_cards.get(each)
                if cited is None or cited.kind == Kind.CONSTRAINT or cited.when:
                    return
                places.update(cited.places)
        else:
            return
    marks = [place.checksum for place in places if place.checksum is not None]
    paths = [place.path for place in places]
    audience = audiences.Audience(*move, [name.casefold() for name in names], paths, marks)
    audiences.post(session.git.local_file(audiences.FILE), audience)


def _names_on(state: State, card: TaskCard) -> Iterator[str | None]:
    yield card.assignee
    for hold in card.claims:
        yield from (hold.name, name_at(hold.name, hold.worktree))
    for logged in state.history(card.id) if card.status == TaskStatus.DONE else ():
        if is_question(card):
            yield in_any_worktree(logged.actor)
        elif isinstance(logged.event, TaskClaim):
            yield logged.actor
