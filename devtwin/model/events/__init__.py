"""What the log stores. docs/format.md publishes these shapes.

An event's class holds its fields, their check, its wording and its effect.
"""

from devtwin.model.convert import register_variants
from devtwin.model.events.base import Event, ProjectBind
from devtwin.model.events.base import LoggedEvent as LoggedEvent
from devtwin.model.events.content import RecordContent as RecordContent
from devtwin.model.events.erase import RecordErase, TaskErase
from devtwin.model.events.records import (
    RecordAdd,
    RecordDocument,
    RecordDraft,
    RecordRestore,
    RecordRetire,
    RecordRevalidate,
    RecordSetStatus,
    RecordSupersede,
    RecordTrack,
)
from devtwin.model.events.task_work import TaskBranch, TaskClaim, TaskMerge, TaskRelease
from devtwin.model.events.tasks import TaskComment, TaskCreate, TaskEdit
from devtwin.model.events.undo import RecordUndo, TaskUndo

# mypy refuses an abstract class here, so an event that lacks one of its parts cannot be listed.
_EVENTS: list[type[Event]] = [
    ProjectBind,
    TaskCreate,
    TaskEdit,
    TaskComment,
    TaskClaim,
    TaskRelease,
    TaskBranch,
    TaskMerge,
    TaskUndo,
    TaskErase,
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
EVENT_TYPES = {kind.type: kind for kind in _EVENTS}
register_variants(Event, EVENT_TYPES)
