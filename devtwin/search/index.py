"""Each item's searchable text, in a cache beside the checkpoint.

It is made by the first read that needs it, so no write pays for it. A segment stands for some
pages of cards, and while their checksums are the same the cards are not even read.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple, Self

from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.names import paths_named
from devtwin.search.words import searchable
from devtwin.store.board import Board
from devtwin.store.lanes import Place, place_of
from devtwin.store.state import State
from devtwin.store.tables import Table

Card = TaskCard | RecordCard
# Raise it with any change to what a segment holds.
_LAYOUT = 3
_SEGMENTS, _RECORD_SEGMENTS = 64, 32


class Field(NamedTuple):
    #: `title`, `body`, `comment`, `note`, `tags`, `sources`, `earlier title` or `author`.
    name: str
    text: str
    comment_id: str | None = None


class Documents(NamedTuple):
    """By column, which loads and scans quicker than by row."""

    ids: Sequence[str] = ()
    versions: Sequence[int] = ()
    projects: Sequence[str] = ()
    titles: Sequence[str] = ()
    #: The title again, and all the rest but the authors.
    texts: Sequence[str] = ()
    authors: Sequence[str] = ()
    #: The words that look like paths, with spaces between them.
    paths: Sequence[str] = ()

    @classmethod
    def joined(cls, parts: Iterable["Documents"]) -> Self:
        if len(parts := [each for each in parts if each.ids]) == 1:
            return cls(*parts[0])
        return cls(*(list(chain.from_iterable(column)) for column in zip(*parts, strict=True)))

    def where(self, kept: Iterable[bool]) -> "Documents":
        if all(kept := list(kept)):
            return self
        return Documents._make(list(compress(column, kept)) for column in self)


class _Segment(NamedTuple):
    checksum: int | None
    documents: Documents


class Naming(NamedTuple):
    """The paths that a task names, with enough to sort it without loading its card."""

    paths: str
    project: str
    place: Place


class _Namings(NamedTuple):
    checksum: int | None
    rows: Sequence[Naming]


def fields_of(state: State, card: Card | Record) -> list[Field]:
    """The title first, and the authors last."""
    from devtwin.model.events import TaskCreate, TaskEdit
    from devtwin.model.events.tasks import fold_task

    history = state.history(card.id)
    events = [logged.event for logged in history]
    if isinstance(card, TaskCard):
        task = fold_task(history)
        assert task
        titles = (event.title for event in events if isinstance(event, TaskCreate | TaskEdit))
        rest = [
            Field("body", task.body),
            *(Field("comment", comment.text, comment.id) for comment in task.comments.values()),
            Field("tags", " ".join([*card.tags, *sorted(task.aliases)])),
            *(Field("earlier title", title) for title in titles if title and title != card.title),
        ]
    else:
        record = state.record(card.id)
        assert record
        rest = [
            Field("body", record.full_text or record.body),
            Field("sources", " ".join(map(str, record.sources))),
            *(Field("note", note) for event in events if (note := event.remark())),
        ]
    authors = ", ".join(dict.fromkeys(logged.author for logged in history))
    return [Field("title", card.title), *rest, Field("author", authors)]


class Index:
    def __init__(self, board: Board, state: State) -> None:
        self.state, self._cache = state, board.cache("search")
        self._grew = False

    def tasks(self, *, closed: bool = False) -> Documents:
        name, table = (
            ("closed", self.state.closed_cards) if closed else ("open", self.state.open_cards)
        )
        return self._shelf(name, table.in_parts(_SEGMENTS))

    def namings(self) -> list[Naming]:
        """Of the open tasks that name any path. They are kept apart from the rest of the text."""
        every: list[Naming] = []
        for number, (checksum, load) in enumerate(self.state.open_cards.in_parts(_SEGMENTS)):
            table = Table(self._cache, f"{_LAYOUT}namings{number}-", 1, _Namings)
            if checksum is None or (kept := table.get("")) is None or kept.checksum != checksum:
                found = self._segment("open", number, checksum, load)
                paths = dict(zip(found.ids, found.paths, strict=True))
                rows = [Naming(paths[c.id], c.project, place_of(c)) for c in load() if paths[c.id]]
                table.set("", kept := _Namings(checksum, rows))
                self._grew = True
            every += kept.rows
        self._save()
        return every

    def records(self, cards: Sequence[RecordCard]) -> Documents:
        wanted, shelves = {card.id for card in cards}, [Documents()]
        # What the fold calls past may be live in this checkout, and the other way round.
        for name, table in (("live", self.state.live_cards), ("past", self.state.past_cards)):
            if wanted:
                found = self._shelf(name, table.in_parts(_RECORD_SEGMENTS))
                shelves.append(found.where(map(wanted.__contains__, found.ids)))
                wanted.difference_update(found.ids)
        return Documents.joined(shelves)

    def _shelf(
        self, name: str, pages: Iterable[tuple[int | None, Callable[[], Sequence[Card]]]]
    ) -> Documents:
        parts = [self._segment(name, number, *page) for number, page in enumerate(pages)]
        self._save()
        return Documents.joined(parts)

    def _save(self) -> None:
        if self._grew:
            self._cache.save()
            self._grew = False

    def _segment(
        self, name: str, number: int, checksum: int | None, load: Callable[[], Sequence[Card]]
    ) -> Documents:
        table = Table(self._cache, f"{_LAYOUT}{name}{number}-", 1, _Segment)
        kept = table.get("") or _Segment(None, Documents())
        if checksum is not None and checksum == kept.checksum:
            return kept.documents
        cards, old = {(card.id, card.version): card for card in load()}, kept.documents
        known = list(zip(old.ids, old.versions, strict=True))
        rows = [self._row(cards[key]) for key in sorted(cards.keys() - set(known))]
        new = Documents._make(zip(*rows, strict=True)) if rows else Documents()
        documents = Documents.joined([old.where(key in cards for key in known), new])
        if rows or len(cards) != len(known) or checksum != kept.checksum:
            table.set("", _Segment(checksum, documents))
            self._grew = True
        return documents

    def _row(self, card: Card) -> tuple[str, int, str, str, str, str, str]:
        title, *rest, authors = (field.text for field in fields_of(self.state.stored, card))
        text = "\n".join([title, *rest])
        words = searchable(title), searchable(text), searchable(authors)
        return card.id, card.version, card.project, *words, " ".join(sorted(paths_named(text)))
