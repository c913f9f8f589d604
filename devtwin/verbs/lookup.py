"""From what someone typed to the one task or record that they mean."""

import re
from collections.abc import Iterable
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
    found = _visible(session, tasks_named(state, name))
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


def tasks_named(state: State, name: str) -> Iterable[TaskCard]:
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
    return [card for card in state.open_tasks + state.closed_tasks if card.id.startswith(start)]


def find_record(session: Session, typed: str) -> Record:
    state, start = session.state, ids.RECORD + typed.strip().lower().removeprefix(ids.RECORD)
    record = state.record(start)
    if record is None and typed.strip():
        cards = (c for c in state.live_records + state.past_records if c.id.startswith(start))
        found = _visible(session, cards)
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
