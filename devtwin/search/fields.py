"""The texts of a task or record that a search looks in."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from devtwin.model.events import LoggedEvent, TaskCreate, TaskEdit
from devtwin.model.events.tasks import fold_task
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.store.state import State


class FieldName(StrEnum):
    ID = "id"
    TITLE = "title"
    BODY = "body"
    COMMENT = "comment"
    NOTE = "note"
    TAGS = "tags"
    SOURCES = "sources"
    EARLIER_TITLE = "earlier title"
    AUTHOR = "author"


class Field(NamedTuple):
    name: FieldName
    text: str
    comment_id: str | None = None


def fields_of(state: State, item: TaskCard | RecordCard | Record) -> list[Field]:
    """The title first, and the authors last."""
    history = state.history(item.id)
    if isinstance(item, TaskCard):
        rest = _task_fields(item, history)
    else:
        record = state.record(item.id)
        assert record
        notes = filter(None, (logged.event.remark() for logged in history))
        rest = [
            Field(FieldName.BODY, record.full_text or record.body),
            Field(FieldName.SOURCES, " ".join(map(str, record.sources))),
            *(Field(FieldName.NOTE, note) for note in notes),
        ]
    authors = ", ".join({logged.author: None for logged in history})
    return [Field(FieldName.TITLE, item.title), *rest, Field(FieldName.AUTHOR, authors)]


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
