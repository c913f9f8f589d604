"""The board, lists of tasks, and one task."""

from collections import Counter
from typing import Any

from devtwin.model.task import Task
from devtwin.render.board import status_name
from devtwin.verbs import guarded_writes, inbox
from devtwin.verbs.finding import history
from devtwin.verbs.page import PAGE_SIZE
from devtwin.verbs.tasks import claims, editing, listing, people
from devtwin.verbs.tasks.detail import show_task
from devtwin.verbs.tasks.links import task_links
from devtwin.web.routes import Done, Visit, action, page

_COLUMN_SIZE = 15
_HISTORY_SIZE = 30
_MOST_TAGS = 50


def _filters(visit: Visit) -> dict[str, Any]:
    tag = visit.get("tag")
    tags = [tag] if tag else []
    return {"priority": visit.get("priority"), "assignee": visit.get("assignee"), "tags": tags}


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
    return _choices(visit) | {
        "columns": listing.columns(visit.session, **_filters(visit), limit=_COLUMN_SIZE),
        "holders": people.holders(visit.session),
    }


@page("/tasks", "tasks.html")
def list_tasks(visit: Visit) -> dict[str, Any]:
    chosen = _filters(visit)
    chosen |= {"status": visit.get("status"), "parent": visit.get("parent")}
    listed = listing.list_tasks(visit.session, **chosen, closed=True, offset=visit.offset())
    return _choices(visit) | {"listed": listed, "size": PAGE_SIZE}


@page("/tasks/new", "task_form.html")
def new_task(visit: Visit) -> dict[str, Any]:
    blank = dict.fromkeys(("title", "body", "assignee", "parent", "tags", "blockers"), "")
    form = blank | {"status": "ready", "priority": "normal"}
    return _choices(visit) | {"task": None, "form": {k: visit[k] or v for k, v in form.items()}}


@page("/tasks/{task}", "task.html")
def one_task(visit: Visit) -> dict[str, Any]:
    session = visit.session
    task = show_task(session, visit["task"])
    return {
        "task": task,
        "disputes": inbox.disputes_over(session, visit.waiting, task.id),
        "links": task_links(session, task.id),
        "history": history.log(session, task.id, limit=_HISTORY_SIZE, offset=visit.offset()),
        "size": _HISTORY_SIZE,
    }


@page("/tasks/{task}/edit", "task_form.html")
def edit_form(visit: Visit) -> dict[str, Any]:
    task = show_task(visit.session, visit["task"])
    return _choices(visit) | {"task": task, "form": guarded_writes.task_form(task)}


@action("/tasks")
def create(visit: Visit) -> Done:
    task = editing.add_task(
        visit.session,
        visit["title"],
        body=visit["body"],
        status=visit.get("status"),
        priority=visit.get("priority"),
        assignee=visit.get("assignee"),
        parent=visit.get("parent"),
        tags=guarded_writes.listed(visit["tags"]),
        blocked_by=guarded_writes.listed(visit["blockers"]),
    )
    return Done(f"Created {task.ref}", _page_of(task))


@action("/tasks/{task}/edit")
def revise(visit: Visit) -> Done:
    seen = {name[5:]: text for name, text in visit.fields.items() if name.startswith("seen_")}
    task = guarded_writes.revise_task(visit.session, visit["task"], seen, visit.fields)
    if "title" in visit.fields:
        return Done(f"Saved {task.ref}", _page_of(task))
    if "status" in visit.fields:
        return Done(f"Moved {task.ref} to {status_name(task.status)}")
    if "priority" in visit.fields:
        return Done(f"{task.ref} now has {task.priority} priority")
    return Done(f"Saved {task.ref}")


@action("/tasks/{task}/comment")
def comment(visit: Visit) -> Done:
    return Done(f"Commented on {editing.comment(visit.session, visit['task'], visit['text']).ref}")


@action("/tasks/{task}/release")
def release(visit: Visit) -> Done:
    rivals = bool(visit["rivals"])
    with guarded_writes.same_holder(visit.session, visit["task"], visit["seen_holder"]):
        task = claims.release_task(visit.session, visit["task"], force=True, rivals=rivals)
    return Done(f"{task.ref} stays with {task.assignee}" if rivals else f"Released {task.ref}")
