"""BM25 over a scan of the searchable text, which the checkpoint keeps for each item."""

import math
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.words import Term, paths_named, searchable
from devtwin.store.state import State
from devtwin.store.tables import Table

_K1, _B = 1.2, 0.75
_TITLE_WEIGHT = 3
_OTHER_FORM = 0.75
# Raise it with any change to what these tables hold.
_LAYOUT = 3


class Document(NamedTuple):
    version: int
    title: str
    #: The title again, and all the rest.
    text: str


def task_texts(state: State, card: TaskCard) -> list[tuple[str, str]]:
    """Each text of a task after its title, with what it is."""
    from devtwin.model.events.tasks import fold_task

    fold = fold_task(state.history(card.id))
    assert fold
    comments = [("comment", comment.text) for comment in fold.comments.values()]
    names = " ".join([*card.tags, *sorted(fold.aliases)])
    return [("body", fold.body), *comments, ("tags", names)]


def record_texts(record: Record | None) -> list[tuple[str, str]]:
    assert record
    return [("body", record.body), ("sources", " ".join(map(str, record.sources)))]


def texts_of(state: State, card: TaskCard | RecordCard) -> list[tuple[str, str]]:
    if isinstance(card, TaskCard):
        return task_texts(state, card)
    return record_texts(state.record(card.id))


class NamedPaths(NamedTuple):
    version: int
    #: The words of a task that look like paths, with spaces between them.
    words: str


Row = TypeVar("Row", Document, NamedPaths)


def documents(
    state: State, shelf: str, cards: Sequence[TaskCard] | Sequence[RecordCard]
) -> list[Document]:
    def build(version: int, title: str, rest: str) -> Document:
        return Document(version, searchable(title), searchable(title) + searchable(rest))

    return _rows(state, f"words{_LAYOUT}-{shelf}", cards, Document, build)


def paths_in(state: State, shelf: str, cards: Sequence[TaskCard]) -> list[str]:
    def build(version: int, title: str, rest: str) -> NamedPaths:
        return NamedPaths(version, " ".join(sorted(paths_named(f"{title}\n{rest}"))))

    return [row.words for row in _rows(state, f"paths{_LAYOUT}-{shelf}", cards, NamedPaths, build)]


def _rows(
    state: State,
    name: str,
    cards: Sequence[TaskCard] | Sequence[RecordCard],
    kind: type[Row],
    build: Callable[[int, str, str], Row],
) -> list[Row]:
    """Made on the first read that needs them, so that no write pays for it."""
    table = Table(state.checkpoint, name, 32, kind)
    kept, found, grew = dict(table.items()), [], False
    for card in cards:
        row = kept.get(card.id)
        if row is None or row.version != card.version:
            rest = "\n".join(text for _, text in texts_of(state, card))
            row, grew = build(card.version, card.title, rest), True
            table.set(card.id, row)
        found.append(row)
    if grew:
        state.checkpoint.save()
    return found


class Score(NamedTuple):
    #: How many of the terms the document has.
    terms: int
    points: float


def scores(
    docs: Sequence[Document],
    terms: Sequence[Term],
    *,
    weights: Sequence[float] = (),
    best: int | None = None,
    prefer_complete: bool = False,
) -> dict[int, Score]:
    """The score of each document that has any term, by its place in `docs`.

    `best` scores only so many, those with the rarest terms. `prefer_complete` scores only those
    with every term, if there are any.
    """
    texts = [doc.text for doc in docs]
    average = sum(map(len, texts)) / len(texts) if texts else 1
    holders = [_having(term, texts) for term in terms]
    rarities = [math.log(1 + (len(docs) - len(h) + 0.5) / (len(h) + 0.5)) for h in holders]
    for place, weight in enumerate(weights):
        rarities[place] *= weight
    chosen = set.intersection(*holders) if prefer_complete and holders else None
    if best:
        rough: dict[int, float] = {}
        for having, rarity in zip(holders, rarities, strict=True):
            for place in having:
                rough[place] = rough.get(place, 0) + rarity
        chosen = set(sorted(rough, key=lambda place: (-rough[place], place))[:best])
    found: dict[int, Score] = {}
    for term, having, rarity in zip(terms, holders, rarities, strict=True):
        # The word as written counts as one, and the start of a longer word as half.
        start, word, extra = term[0], term[0].rstrip() + " ", _TITLE_WEIGHT - 1
        for place in having & chosen if chosen else having:
            _, title, text = docs[place]
            if times := text.count(start):
                frequency = (times + text.count(word)) / 2
                frequency += extra * (title.count(start) + title.count(word)) / 2
            else:
                frequency = _OTHER_FORM * max(text.count(s) + extra * title.count(s) for s in term)
            damping = _K1 * (1 - _B + _B * len(text) / average)
            matched, points = found.get(place, (0, 0.0))
            points += rarity * frequency * (_K1 + 1) / (frequency + damping)
            found[place] = tuple.__new__(Score, (matched + 1, points))
    return found


def _having(term: Term, texts: list[str]) -> set[int]:
    """One scan for how all the spellings start, and a closer look at what that finds."""
    columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*term, strict=False))
    start = "".join(letters[0] for letters in columns)
    suspects = [place for place, text in enumerate(texts) if start in text]
    if start in term:
        return set(suspects)
    return {place for spelling in term for place in suspects if spelling in texts[place]}
