"""Which task on the board an item of a source is.

A task's id follows from the tool, the project, the source and the old id, so that clones which
import the same thing agree. Old ids do repeat: within a source, and between sources that nothing
else tells apart. An item with another title and another creation time is another task.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from devtwin.model import ids
from devtwin.model.events import LoggedEvent, TaskCreate, TaskEdit
from devtwin.model.events.erase import MARK
from devtwin.model.events.tasks import fold_task
from devtwin.model.project import Project
from devtwin.model.task_state import TaskState
from devtwin.store.state import State
from devtwin.transfer.readers.items import TaskItem

MOST_SHARING_AN_ID = 9


def imported_events(state: State, item_id: str) -> list[LoggedEvent]:
    """What its source has said of an item, without what people have done to it since."""
    return [logged for logged in state.history(item_id) if logged.is_imported]


class LastImport(NamedTuple):
    """A task as the last import left it."""

    task: TaskState
    create: TaskCreate
    via: str | None
    #: When its source had last changed it, if the source said.
    changed_at: str


class Identified(NamedTuple):
    item: TaskItem
    id: str
    #: None if the board does not have it yet.
    earlier: LastImport | None


class Identities:
    def __init__(self, state: State, project: Project, tool: str, name: str | None) -> None:
        self._state, self._project, self._name = state, project, name
        self._via, self._prefix = f"import {tool}", f"{tool}:{project.scope}/{project.path}"
        self._taken: set[str] = set()
        self._has_tasks = state.highest_num > 0

    def _id(self, source: str, key: str, *apart: str) -> str:
        return ids.origin_id(ids.TASK, "\0".join((self._prefix, self._name or source, key, *apart)))

    def _spare_id(self, usual: str, created_at: str | None, number: int) -> str:
        return ids.textless_id(ids.TASK, usual, created_at or "", str(number))

    def on_board(self, source: str, key: str) -> str | None:
        """The task that an earlier import made of that old id."""
        task_id = self._id(source, key)
        return task_id if self._state.task(task_id) else None

    def assign(self, sharing: Sequence[TaskItem]) -> list[Identified]:
        """An id for each of the items that have one key."""
        first = sharing[0]
        usual = self._id(first.source, first.key)
        # A first import is the largest, and a board with no task has nothing to look up.
        known = self._known(usual, sharing) if self._has_tasks else {}
        matched: dict[int, LastImport] = {}
        pairs = [
            (-likeness, index, task_id)
            for task_id, earlier in known.items()
            for index, item in enumerate(sharing)
            if (likeness := self._likeness(item, earlier, usual))
        ]
        for _, index, task_id in sorted(pairs):
            if index not in matched and task_id not in self._taken:
                matched[index] = known[task_id]
                self._taken.add(task_id)

        assigned: list[Identified] = []
        for index, item in enumerate(sharing):
            if earlier := matched.get(index):
                assigned.append(Identified(item, earlier.task.id, earlier))
                continue
            task_id, numbers = usual, count()
            while task_id in self._taken or task_id in known:
                task_id = self._spare_id(usual, item.created_at, next(numbers))
            self._taken.add(task_id)
            assigned.append(Identified(item, task_id, None))
        return assigned

    def _known(self, usual: str, sharing: Iterable[TaskItem]) -> dict[str, LastImport]:
        state, known = self._state, {}
        named = (each for item in sharing for each in state.names[item.name.lower()])
        for task_id in {usual, *named}:
            events = imported_events(state, task_id)
            first = next((each for each in events if isinstance(each.event, TaskCreate)), None)
            if first and isinstance(first.event, TaskCreate) and (task := fold_task(events)):
                edits = (each.event.at for each in events if isinstance(each.event, TaskEdit))
                changed_at = max(filter(None, [first.event.updated_at, *edits]), default="")
                known[task_id] = LastImport(task, first.event, first.via, changed_at)
        return known

    def _likeness(self, item: TaskItem, earlier: LastImport, usual: str) -> int:
        """Zero if the item cannot be that task."""
        create, same_title = earlier.create, item.title == earlier.task.plain["title"]
        dated = bool(item.created_at and create.at)
        same_time = dated and (item.created_at or "")[:19] == (create.at or "")[:19]
        # Earlier versions made a spare id from the title.
        apart = [create.at or "", create.title]
        own = create.id == usual or any(
            create.id == self._id(item.source, item.key, *apart, *["again"] * n)
            or create.id in (self._spare_id(usual, at, n) for at in (create.at, None))
            for n in range(MOST_SHARING_AN_ID)
        )
        if own:
            return 0 if dated and not (same_title or same_time) else 2 + 2 * same_title + same_time
        here = earlier.via == self._via and create.project in self._project.ids
        if here and same_time == dated and MARK in create.title and not ids.is_textless(create.id):
            # Its id may come from the purged title, which must not return as a new task.
            return 1
        # Its source may go by another name now, as when a repository has moved.
        same_moment = same_time and "T00:00:00" not in (create.at or "")
        return int(here and not self._name and (same_moment or (same_title and same_time == dated)))
