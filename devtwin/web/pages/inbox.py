"""The inbox, and what is done from it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from devtwin.briefing.suggestions import Suggestion
from devtwin.model.errors import DevtwinError
from devtwin.model.record import Record, RecordCard
from devtwin.model.task import TaskCard
from devtwin.model.text import counted
from devtwin.model.vocabulary import Judgement, TaskStatus
from devtwin.render.sharing import synced_text
from devtwin.verbs import inbox
from devtwin.verbs.guarded_writes import show_item, unchanged
from devtwin.verbs.page import Page
from devtwin.verbs.page import page as paged
from devtwin.verbs.records import reviewing
from devtwin.verbs.records.overview import pending_by_branch
from devtwin.verbs.tasks import editing, people
from devtwin.web.pages.judging import left_open
from devtwin.web.replies import Done
from devtwin.web.routes import action, page, with_undo
from devtwin.web.visit import Visit

_PAGE_SIZE = 5
_STALE_PAGE_SIZE = 20
_NOT_SIGNED_IN = re.compile("could not read (Username|Password)|Authentication failed")


@page("/", "inbox.html", worktree=True)
def show_inbox(visit: Visit) -> dict[str, Any]:
    session = visit.session
    found: dict[str, Sequence[Any]] = visit.waiting._asdict()

    def whole(card: TaskCard | RecordCard | Record | Suggestion) -> object:
        return show_item(session, card.id)

    views: dict[str, Callable[[Any], object]] = {
        "conflicts": partial(inbox.conflict_detail, session),
        "questions": partial(inbox.question, session),
        "proposals": partial(inbox.proposal, session),
        "leftovers": lambda suggestion: (suggestion, whole(suggestion)),
    }
    sizes = dict.fromkeys(found, _PAGE_SIZE) | {"stale": _STALE_PAGE_SIZE}
    totals = {name: len(rows) for name, rows in found.items()}
    # Dealing with the last item of a page turns back to the one before.
    offsets = {
        name: min(visit.offset(name), max(totals[name] - 1, 0) // size * size)
        for name, size in sizes.items()
    }
    parts: dict[str, Page[Any]] = {
        name: paged(rows, views.get(name, whole), _PAGE_SIZE, offsets[name])
        for name, rows in found.items()
        if name != "stale"
    }
    parts["stale"] = visit.site.stale_groups.page(
        session, visit.waiting, sizes["stale"], offsets["stale"]
    )
    elsewhere = {
        each.project.id: inbox.waiting(each).total for each in inbox.other_projects(session)
    }
    return {
        "parts": parts,
        "whole": whole,
        "offsets": offsets,
        "sizes": sizes,
        "elsewhere": elsewhere,
        "pending": pending_by_branch(session),
        "holders": people.holders(session, limit=5),
        "worktree": session.worktree,
    }


@action("/tasks/{task}/answer")
@with_undo
def answer(visit: Visit) -> Done:
    """A person's answer, so a decision made of it is confirmed."""
    decision = bool(visit["decision"])
    with unchanged(visit.session, visit["task"], visit["seen_checksum"]):
        question = visit.run("answer", decision=decision, confirm=True)
    return Done(f"Answered {question.ref}" + (", and recorded the decision" if decision else ""))


@action("/tasks/{task}/review")
@with_undo
def review(visit: Visit) -> Done:
    session, note = visit.session, visit.get("comment")
    with unchanged(session, visit["task"], visit["seen_checksum"]) as task:
        if visit["verdict"] == "close":
            closed = visit.run("task close")
            return Done(f"Closed {closed.ref}{left_open(closed)}")
        if note:
            editing.comment(session, task.id, note)
        sent = editing.edit_task(session, task.id, status=TaskStatus.READY)
    return Done(f"Sent {sent.ref} back" + (f" to {sent.assignee}" if sent.assignee else ""))


@action("/review")
@with_undo
def judge_together(visit: Visit) -> Done:
    """The button names the records. What was seen is never left out, as then nothing is checked."""
    session, seen = visit.session, visit["seen_review"].split() or ["nothing"]
    if records := visit["accept"].split():
        reviewing.accept_verdicts(session, records, seen=seen)
        return Done(f"Accepted {counted(len(records), 'verdict')}")
    done = reviewing.judge(session, visit["holds"].split(), verdict=Judgement.HOLDS, seen=seen)
    return Done(f"Revalidated {counted(done.total, 'record')}")


@action("/sync", lane="sync")
def sync(visit: Visit) -> Done:
    try:
        done = visit.run("sync")
    except DevtwinError as error:
        if _NOT_SIGNED_IN.search(error.message):
            # As a plain command it gets no button, which would fail in the same way.
            error.remedy = "devtwin sync"
            error.message = f"{error.message.rstrip('.')}. A page cannot ask for a password"
        raise
    # The terminal's line on conflicts points to a command; here the inbox lists them.
    waiting = f" The inbox has {counted(done.conflicts, 'conflict')}." if done.conflicts else ""
    return Done(synced_text(evolve(done, conflicts=0)) + waiting)
