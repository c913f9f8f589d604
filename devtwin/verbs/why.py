"""What the board says about a place in the code."""

import os

from attrs import frozen

from devtwin.briefing.context import live_cards
from devtwin.briefing.places import citing, names_path, paths_named
from devtwin.briefing.ranking import documents, texts_of
from devtwin.briefing.tasks import by_urgency
from devtwin.briefing.words import searchable
from devtwin.model.record import Record, Source
from devtwin.model.task import Task, TaskCard
from devtwin.verbs.page import PAGE_SIZE, page
from devtwin.verbs.session import Session
from devtwin.verbs.typed_places import split_place


@frozen
class Why:
    place: str
    records: list[Record]
    tasks: list[Task]
    totals: dict[str, int]


def records_citing(session: Session, place: Source) -> list[Record]:
    """The current records that cite a place, narrowest first and not yet labelled."""
    state = session.state
    cards = [card for card in live_cards(state, session.project) if card.status != "proposed"]
    return citing(state, session.checker(), cards, place.path or "", place.lines)


def why(session: Session, place: str, *, limit: int = PAGE_SIZE) -> Why:
    """The current records that cite a path, its lines or a symbol, and open tasks that name it."""
    where = split_place(session.git, place)
    checker = session.checker()
    if where.symbol:
        where = session.citer.cite(where)
    records = page(records_citing(session, where), checker.labelled, limit, 0)
    checker.remember()
    tasks = _tasks_naming(session, where.path or "")
    totals = {"records": records.total, "tasks": len(tasks)}
    return Why(str(where), records.items, page(tasks, session.tasks().view, limit, 0).items, totals)


def _tasks_naming(session: Session, path: str) -> list[TaskCard]:
    state, cards = session.state, session.tasks().open
    words = searchable(os.path.basename(path))
    docs = documents(state, "open", cards)
    suspects = [card for card, doc in zip(cards, docs, strict=True) if words in doc.text]

    def names_it(card: TaskCard) -> bool:
        if any(names_path(word, path) for word in paths_named(card.title)):
            return True
        texts = "\n".join(text for _, text in texts_of(state, card))
        named = paths_named(texts) | (set(f"{card.title} {texts}".split()) & {path})
        return any(names_path(word, path) for word in named)

    return by_urgency(filter(names_it, suspects)) if path else []
