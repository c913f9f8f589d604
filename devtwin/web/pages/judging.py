"""What one button does to a task or a record, and its undoing."""

from devtwin.model import ids
from devtwin.model.errors import invalid
from devtwin.model.record import Record
from devtwin.model.task import Task
from devtwin.model.text import clip
from devtwin.model.vocabulary import RecordStatus
from devtwin.verbs.guarded_writes import unchanged
from devtwin.verbs.tasks.detail import TaskDetail
from devtwin.verbs.undo import undo
from devtwin.web.buttons import BUTTONS
from devtwin.web.replies import Done
from devtwin.web.routes import action, with_undo
from devtwin.web.visit import Visit


def named(item: Task | Record) -> str:
    return item.ref if isinstance(item, Task) else f"“{clip(item.title, 80)}”"


def left_open(task: TaskDetail) -> str:
    """A person may close a task that still waits for others, and is told so."""
    return f". Still open: {clip(', '.join(task.left_open), 80)}" if task.left_open else ""


@action("/items/{item}/judge")
@with_undo
def judge(visit: Visit) -> Done:
    """The button names one operation, or several that are to be one write."""
    operations = visit["operation"].split(", ")
    if unknown := [each for each in operations if each not in BUTTONS]:
        raise invalid(f"no button does {unknown[0][:40]!r}")
    with unchanged(visit.session, visit["item"], visit["seen_checksum"]) as item:
        visit.fields["task" if isinstance(item, Task) else "record"] = item.id
        for operation in operations:
            visit.run(operation)
    done = " and ".join(BUTTONS[each].done for each in operations)
    if item.status == RecordStatus.PROPOSED:
        done = done.replace("retired", "rejected")
    if keeper := visit.get("keep"):
        return Done(f"{named(item)} stays with {keeper}")
    return Done(f"{done.capitalize()} {named(item)}")


@action("/undo")
def take_back(visit: Visit) -> Done:
    items = [name for name in visit.fields if name.startswith((ids.TASK, ids.RECORD))]
    if not items:
        raise invalid("there is nothing to undo")
    undo(visit.session, {item: visit.number(item) for item in items})
    return Done("Undone")
