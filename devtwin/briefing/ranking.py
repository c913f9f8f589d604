"""BM25 over a scan of the searchable text, which the checkpoint keeps for each item."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from devtwin.briefing.words import Term, searchable
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.store.checkpoint import Table
from devtwin.store.state import State

_K1, _B = 1.2, 0.75
_TITLE_WEIGHT = 3


class Document(NamedTuple):
    version: int
    title: str
    #: The title again, and all the rest.
    text: str


def task_texts(state: State, card: TaskCard) -> list[tuple[str, str]]:
    """Each text of a task after its title, with what it is."""
    from devtwin.store.task_fold import TaskFold

    fold = TaskFold.of(state.history(card.id))
    assert fold
    comments = [("comment", comment.text) for comment in fold.comments.values()]
    names = [alias for alias in sorted(fold.aliases) if not alias.isdecimal()]
    return [("body", fold.body), *comments, ("tags", " ".join([*card.tags, *names]))]


def record_texts(record: Record | None) -> list[tuple[str, str]]:
    assert record
    return [("body", record.body), ("sources", " ".join(map(str, record.sources)))]


def texts_of(state: State, card: TaskCard | RecordCard) -> list[tuple[str, str]]:
    if isinstance(card, TaskCard):
        return task_texts(state, card)
    return record_texts(state.record(card.id))


def documents(
    state: State, shelf: str, cards: Sequence[TaskCard] | Sequence[RecordCard]
) -> list[Document]:
    """Made on the first search that needs them, so that no write pays for it."""
    table = Table(state.checkpoint, f"words-{shelf}", 32)
    kept, found, grew = table.all(), [], False
    for card in cards:
        row = kept.get(card.id)
        if row is None or row[0] != card.version:
            title = searchable(card.title)
            rest = searchable("\n".join(text for _, text in texts_of(state, card)))
            table.set(card.id, row := [card.version, title, title + rest])
            grew = True
        found.append(tuple.__new__(Document, row))
    if grew:
        state.checkpoint.save()
    return found


class Score(NamedTuple):
    #: How many of the terms the document has.
    terms: int
    points: float


def scores(docs: Sequence[Document], terms: Sequence[Term]) -> dict[int, Score]:
    """The score of each document that has any term, by its place in `docs`."""
    texts = [doc.text for doc in docs]
    average = sum(map(len, texts)) / len(texts) if texts else 1
    found: dict[int, Score] = {}
    for term in terms:
        having = {n for spelling in term for n, text in enumerate(texts) if spelling in text}
        rarity = math.log(1 + (len(docs) - len(having) + 0.5) / (len(having) + 0.5))
        count = _counter(term)
        for place in having:
            _, title, text = docs[place]
            frequency = count(text) + (_TITLE_WEIGHT - 1) * count(title)
            damping = _K1 * (1 - _B + _B * len(text) / average)
            matched, points = found.get(place, (0, 0.0))
            points += rarity * frequency * (_K1 + 1) / (frequency + damping)
            found[place] = tuple.__new__(Score, (matched + 1, points))
    return found


def _counter(term: Term) -> Callable[[str], float]:
    """Counts a term in a text: a whole word as one, and the start of a longer word as half."""
    whole, *others = term
    word = whole.rstrip() + " "
    return lambda text: (
        (text.count(whole) + text.count(word)) / 2 or sum(map(text.count, others), 0.0)
    )
