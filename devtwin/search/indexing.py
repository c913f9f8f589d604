"""Reads the texts of tasks and records, and makes a segment of them."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from devtwin.model.events import LoggedEvent, RecordDocument, TaskCreate, TaskEdit
from devtwin.model.events.tasks import fold_task
from devtwin.model.record import CitedPath, RecordCard
from devtwin.model.task import TaskCard
from devtwin.search.names import paths_named
from devtwin.search.segments import (
    POSITION_BITS,
    Card,
    Citation,
    Field,
    FieldName,
    Header,
    Items,
    Segment,
    Zone,
    packed,
    stamp_of,
)
from devtwin.search.words import stems_of
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.state import State

_LAST_POSITION = 2**POSITION_BITS - 1
_WORDS_PER_PAGE, _MOST_PAGES = 4000, 256

_Lists = defaultdict[str, "array[int]"]


def fields_of(state: State, item: Card) -> list[Field]:
    """The title first, and the authors last."""
    history = state.history(item.id)
    if isinstance(item, TaskCard):
        rest = _task_fields(item, history)
    else:
        record = state.record(item.id)
        assert record
        notes = filter(None, (logged.event.remark() for logged in history))
        rest = [
            Field(FieldName.BODY, _every_document(history) or record.body),
            Field(FieldName.SOURCES, " ".join(map(str, record.sources))),
            *(Field(FieldName.NOTE, note) for note in notes),
        ]
    authors = ", ".join({logged.author: None for logged in history})
    return [Field(FieldName.TITLE, item.title), *rest, Field(FieldName.AUTHOR, authors)]


def _every_document(history: Sequence[LoggedEvent]) -> str:
    """The index serves all checkouts, and each may have another version of an imported text."""
    texts = [each.event.text for each in history[::-1] if isinstance(each.event, RecordDocument)]
    lines = (line for text in texts for line in text.splitlines())
    return "\n".join(dict.fromkeys(lines) if texts[1:] else texts)


def _task_fields(card: TaskCard, history: Sequence[LoggedEvent]) -> list[Field]:
    if len(history) == 1 and isinstance(only := history[0].event, TaskCreate) and not only.aliases:
        # Most tasks were only ever created, and folding them would double the first search's time.
        return [Field(FieldName.BODY, only.body), Field(FieldName.TAGS, " ".join(card.tags))]
    task = fold_task(history)
    assert task
    events = (logged.event for logged in history)
    titles = (event.title for event in events if isinstance(event, TaskCreate | TaskEdit))
    return [
        Field(FieldName.BODY, task.body),
        *(Field(FieldName.COMMENT, each.text, each.id) for each in task.comments.values()),
        Field(FieldName.TAGS, " ".join([*card.tags, *sorted(task.aliases)])),
        *(Field(FieldName.EARLIER_TITLE, each) for each in titles if each and each != card.title),
    ]


def _new_lists() -> _Lists:
    return defaultdict(partial(array, "I"))


class _Words(dict[str, list[Callable[[int], None]]]):
    """The words of one zone.

    It maps what stands between two spaces, most of which has stood in an earlier text, to the
    `append` of each list that this belongs in.
    """

    def __init__(self, paths: _Lists | None = None) -> None:
        self.lists, self._paths = _new_lists(), paths

    def __missing__(self, piece: str) -> list[Callable[[int], None]]:
        appends = self[piece] = [self.lists[stem].append for stem in stems_of(piece)]
        if self._paths is not None:
            appends += (self._paths[path].append for path in paths_named(piece))
        return appends

    def note(self, text: str, item: int) -> int:
        """Returns how many words it has. All beyond the last position get that one."""
        occurrence = first = item << POSITION_BITS
        last = first + _LAST_POSITION
        for piece in text.split():
            for append in self[piece]:
                append(occurrence if occurrence < last else last)
                occurrence += 1
        return occurrence - first


def new_segment(
    cache: Checkpoint, name: str, state: State, cards: Sequence[Card], parts: Sequence[int]
) -> Segment:
    paths, by_project = _new_lists(), _new_lists()
    citations = defaultdict[CitedPath, list[int]](list)
    title, text, author, lengths = _Words(), _Words(paths), _Words(), []
    fields = [fields_of(state, card) for card in cards]
    for number, card in enumerate(cards):
        *texts, authors = [field.text for field in fields[number]]
        title.note(card.title, number)
        author.note(authors, number)
        lengths.append(text.note(" ".join(texts), number))
        by_project[card.project].append(number)
        for place in card.places if isinstance(card, RecordCard) else ():
            citations[place].append(number)
    pages = min(1 + sum(lengths) // _WORDS_PER_PAGE, _MOST_PAGES)
    segment = Segment(cache, name, Header(pages, len(cards), sum(lengths)))
    ids, stamps = [card.id for card in cards], packed(map(stamp_of, cards))
    projects = {project: packed(numbers) for project, numbers in by_project.items()}
    segment.store(
        Items(ids, stamps, packed(parts), lengths, projects),
        {
            Zone.TITLE: title.lists,
            Zone.TEXT: text.lists,
            Zone.AUTHOR: author.lists,
            Zone.PATH: paths,
        },
        [Citation(*place, numbers) for place, numbers in citations.items()],
        fields,
    )
    return segment
