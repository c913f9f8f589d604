"""What the log stores. docs/format.md publishes these shapes.

An event's class holds its fields, their check, its wording and its effect.
"""

from devtwin.model.convert import register_variants
from devtwin.model.events.base import Event, LoggedEvent
from devtwin.model.events.content import RecordContent
from devtwin.model.events.erase import RecordErase, TaskErase
from devtwin.model.events.projects import ProjectBind
from devtwin.model.events.records import (
    RecordAdd,
    RecordDocument,
    RecordEvent,
    RecordRestore,
    RecordRetire,
    RecordRevalidate,
    RecordSetStatus,
    RecordSupersede,
    RecordTrack,
)
from devtwin.model.events.task_work import TaskBranch, TaskMerge
from devtwin.model.events.tasks import (
    TaskClaim,
    TaskComment,
    TaskCreate,
    TaskEdit,
    TaskEvent,
    TaskRelease,
)
from devtwin.model.events.undo import RecordUndo, TaskUndo
from devtwin.model.events.verdicts import RecordDraft

__all__ = [
    "EVENT_TYPES",
    "Event",
    "LoggedEvent",
    "ProjectBind",
    "RecordAdd",
    "RecordContent",
    "RecordDocument",
    "RecordDraft",
    "RecordErase",
    "RecordRestore",
    "RecordRetire",
    "RecordRevalidate",
    "RecordSetStatus",
    "RecordSupersede",
    "RecordTrack",
    "RecordUndo",
    "TaskBranch",
    "TaskClaim",
    "TaskComment",
    "TaskCreate",
    "TaskEdit",
    "TaskErase",
    "TaskMerge",
    "TaskRelease",
    "TaskUndo",
]

# mypy refuses an abstract class here, so an event that lacks one of its parts cannot be listed.
_TASK_EVENTS: list[type[TaskEvent]] = [
    TaskCreate,
    TaskEdit,
    TaskComment,
    TaskClaim,
    TaskRelease,
    TaskBranch,
    TaskMerge,
    TaskUndo,
    TaskErase,
]
_RECORD_EVENTS: list[type[RecordEvent]] = [
    RecordAdd,
    RecordSetStatus,
    RecordRetire,
    RecordSupersede,
    RecordRestore,
    RecordRevalidate,
    RecordTrack,
    RecordDocument,
    RecordUndo,
    RecordErase,
    RecordDraft,
]
_EVENTS: list[type[Event]] = [ProjectBind, *_TASK_EVENTS, *_RECORD_EVENTS]
EVENT_TYPES = {kind.type: kind for kind in _EVENTS}
register_variants(Event, EVENT_TYPES)
