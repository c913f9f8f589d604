"""From what someone typed to the one task or record that they mean."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from devtwin.model import ids
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.record import Record, RecordCard
from devtwin.model.remedy import Remedy
from devtwin.model.task import TaskCard
from devtwin.store.state import State
from devtwin.verbs.session import Session

Card = TypeVar("Card", TaskCard, RecordCard)

_LISTS = {"task": Remedy("task list", closed=True), "record": Remedy("record list", past=True)}


def find_task(session: Session, typed: str | int) -> TaskCard:
    state, name = session.state, str(typed).strip().lower().removeprefix("#")
    found = _visible(session, tasks_named(state, name, session.board.state))
    if len(found) > 1:
        raise _ambiguous(typed, [f"{state.ref(card)} {card.title}" for card in sorted(found)])
    if not found and re.fullmatch(r"rec_[0-9a-f]+", name):
        raise DevtwinError(
            Code.NOT_FOUND,
            f"{name} is a record, not a task",
            remedy=Remedy("record show", record=name),
        )
    if not found:
        raise _not_found("task", typed)
    return session.tasks().card(found[0].id) or found[0]


def tasks_named(state: State, name: str, before: State | None = None) -> Iterable[TaskCard]:
    if card := state.task(name):
        return [card]
    if numbered := re.fullmatch(r"0*([0-9]+)(?:-([0-9a-f]+))?", name):
        start = ids.TASK + (numbered[2] or "")
        sharing = (each for each in state.names[numbered[1]] if each.startswith(start))
        cards = list(filter(None, map(state.task, sharing)))
        # A prefix of an id may be all digits, but a short one is likelier a mistyped number.
        if cards or len(name) < 6:
            return cards
    if aliased := state.names.get(name):
        return filter(None, map(state.task, aliased))
    if not re.fullmatch(r"tsk_[0-9a-f]*|[0-9a-f]+", name):
        return []
    start = ids.TASK + name.removeprefix(ids.TASK)
    return filter(None, map(state.task, _ids_starting(start, state, before or state.stored)))


def find_record(session: Session, typed: str) -> Record:
    record = session.state.record(stored_record(session, typed).id)
    assert record
    return record


def stored_record(session: Session, typed: str) -> Record:
    """As it is once every write has arrived, which needs no look at the worktree."""
    state = session.state.stored
    start = ids.RECORD + typed.strip().lower().removeprefix(ids.RECORD)
    record = state.record(start)
    if re.fullmatch(r"#[0-9]+|[0-9]{1,3}", typed.strip()):
        # A record's id may begin with these digits, but nobody means it by so few.
        task = state.typed_ref(find_task(session, typed))
        remedy = Remedy("task show", task=task)
        raise DevtwinError(Code.NOT_FOUND, f"#{task} is a task, not a record", remedy=remedy)
    if record is None and typed.strip():
        named = _ids_starting(start, state, session.board.state)
        cards = (state.live_cards.get(each) or state.past_cards.get(each) for each in named)
        found = _visible(session, filter(None, cards))
        if len(found) > 1:
            raise _ambiguous(typed, [f"{card.id} {card.title}" for card in sorted(found)])
        record = state.record(found[0].id) if found else None
    if record is None or not session.sees(record.project):
        raise _not_found("record", typed)
    return record


def find_item(session: Session, typed: str) -> TaskCard | Record:
    if typed.lower().startswith(ids.RECORD):
        return find_record(session, typed)
    try:
        return find_task(session, typed)
    except DevtwinError as error:
        if error.code != Code.NOT_FOUND or not re.fullmatch(r"[0-9a-fA-F]{4,}", typed):
            raise
    return find_record(session, typed)


def _ids_starting(start: str, state: State, before: State) -> list[str]:
    """Each line of a batch has a new state, so the one `before` the write is searched first."""
    for each in (before, state.stored):
        known = _sorted_ids(each, start.startswith(ids.TASK))
        if found := known[bisect_left(known, start) : bisect_left(known, start + "~")]:
            break
    return found


@lru_cache(2)
def _sorted_ids(state: State, of_tasks: bool) -> list[str]:
    if of_tasks:
        return sorted([*state.open_cards, *state.closed_cards])
    return sorted([*state.live_cards, *state.past_cards])


def _visible(session: Session, cards: Iterable[Card]) -> list[Card]:
    own = session.project.ids
    return [card for card in cards if card.project in own or session.sees(card.project)]


def _not_found(noun: str, typed: str | int) -> DevtwinError:
    return DevtwinError(
        Code.NOT_FOUND, f"there is no {noun} {str(typed)[:60]!r}", remedy=_LISTS[noun]
    )


def _ambiguous(typed: str | int, candidates: list[str]) -> DevtwinError:
    shown = [candidate[:80] for candidate in candidates[:10]]
    return DevtwinError(
        Code.AMBIGUOUS, f"{str(typed)!r} could be any of: {'; '.join(shown)}", candidates=shown
    )
