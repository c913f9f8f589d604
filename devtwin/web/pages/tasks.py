"""The board, lists of tasks, and one task."""

from collections import Counter
from typing import Any
from urllib.parse import urlencode

from devtwin.model.errors import Code, DevtwinError
from devtwin.model.task import Task
from devtwin.model.vocabulary import Priority, TaskStatus
from devtwin.render.board import status_name
from devtwin.verbs import guarded_writes, inbox
from devtwin.verbs.finding import history
from devtwin.verbs.operations import OPERATIONS
from devtwin.verbs.page import PAGE_SIZE
from devtwin.verbs.tasks import people
from devtwin.verbs.tasks.detail import show_task
from devtwin.verbs.tasks.tree import task_links, task_tree
from devtwin.web.pages.judging import left_open
from devtwin.web.replies import Done
from devtwin.web.routes import action, page, with_undo
from devtwin.web.visit import Visit

_COLUMN_SIZE = 15
_HISTORY_SIZE = 30
_MOST_PARTS = 20
_MOST_TAGS = 50


def _tags(visit: Visit) -> list[str]:
    return list(filter(None, [visit.get("tag")]))


def _choices(visit: Visit) -> dict[str, Any]:
    tags = Counter(tag for card in visit.session.tasks().open for tag in card.tags)
    return {
        "tags": sorted(tag for tag, _ in tags.most_common(_MOST_TAGS)),
        "assignees": people.assignees(visit.session),
    }


def _page_of(task: Task) -> str:
    return f"/tasks/{task.ref[1:]}"


@page("/board", "board.html")
def show_board(visit: Visit) -> dict[str, Any]:
    columns = visit.run("board", tags=_tags(visit), limit=_COLUMN_SIZE)
    tasks = visit.session.tasks()
    # Moved below the end of a long column, it would be out of reach of the next key.
    if visit.card_in_hand and (card := tasks.card(visit.card_in_hand)):
        column = columns[tasks.column(card)]
        if column.next_offset and all(each.id != card.id for each in column.items):
            column.items.append(tasks.view(card))
    return _choices(visit) | {"columns": columns, "holders": people.holders(visit.session)}


@page("/tasks", "tasks.html")
def list_tasks(visit: Visit) -> dict[str, Any]:
    which = {"status": None, "closed": False} if visit["status"] == "open" else {"closed": True}
    place = {"limit": PAGE_SIZE, "offset": visit.offset()}
    listed = visit.run("task list", tags=_tags(visit), **which, **place)
    return _choices(visit) | {"listed": listed, "size": PAGE_SIZE}


@page("/tree", "tasks.html")
def show_tree(visit: Visit) -> dict[str, Any]:
    listed = visit.run("task tree", limit=PAGE_SIZE, offset=visit.offset())
    return {"listed": listed, "size": PAGE_SIZE, "tags": [], "assignees": []}


@page("/tasks/new", "task_form.html")
def new_task(visit: Visit) -> dict[str, Any]:
    usual = {"status": TaskStatus.READY, "priority": Priority.NORMAL}
    form = {name: visit[name] or usual.get(name, "") for name in OPERATIONS["task add"].parameters}
    return _choices(visit) | {"task": None, "form": form}


@page("/tasks/{task}", "task.html")
def one_task(visit: Visit) -> dict[str, Any] | str:
    session = visit.session
    try:
        task = show_task(session, visit["task"])
    except DevtwinError as error:
        if error.code != Code.AMBIGUOUS:
            raise
        return "/search?" + urlencode({"q": visit["task"]})
    offset = visit.offset()
    if comment := visit.query.pop("comment", None):
        offset = history.comment_offset(session, task.id, comment) // _HISTORY_SIZE * _HISTORY_SIZE
    return {
        "task": task,
        "conflicts": inbox.conflicts_over(session, task.id),
        "links": task_links(session, task.id),
        "parts": task_tree(session, task.id, limit=_MOST_PARTS, offset=1),
        "history": history.log(session, task.id, limit=_HISTORY_SIZE, offset=offset),
        "offset": offset,
        "size": _HISTORY_SIZE,
    }


@page("/tasks/{task}/edit", "task_form.html")
def edit_form(visit: Visit) -> dict[str, Any]:
    task = show_task(visit.session, visit["task"])
    return _choices(visit) | {"task": task, "form": guarded_writes.task_form(task)}


@action("/tasks")
def create(visit: Visit) -> Done:
    task = visit.run("task add")
    return Done(f"Created {task.ref}", _page_of(task))


@action("/tasks/{task}/edit")
@with_undo
def revise(visit: Visit) -> Done:
    fields = visit.fields
    seen = {k.removeprefix("seen_"): text for k, text in fields.items() if k.startswith("seen_")}
    task = guarded_writes.revise_task(visit.session, visit["task"], seen, fields)
    if "sheet" in fields:
        return Done(f"Saved {task.ref}", _page_of(task))
    if "status" in fields:
        return Done(f"Moved {task.ref} to {status_name(task.status)}{left_open(task)}")
    if "priority" in fields:
        return Done(f"{task.ref} now has {task.priority} priority")
    return Done(f"Saved {task.ref}")


@action("/tasks/{task}/comment")
def comment(visit: Visit) -> Done:
    return Done(f"Commented on {visit.run('task comment').ref}")
