"""The inbox, and what is done from it."""

from typing import Any

from attrs import evolve

from devtwin.model.text import counted
from devtwin.render.sharing import synced_text
from devtwin.verbs import guarded_writes, inbox, sharing
from devtwin.verbs.page import page as paged
from devtwin.verbs.records.viewing import show_record
from devtwin.verbs.tasks import people
from devtwin.web.routes import Done, Visit, action, page

_PAGE_SIZE = 5


@page("/", "inbox.html", worktree=True)
def show_inbox(visit: Visit) -> dict[str, Any]:
    session, waiting = visit.session, visit.waiting
    stale = visit.stale()

    def offset(name: str, total: int) -> int:
        """Dealing with the last item of a page turns back to the one before."""
        return max(min(visit.offset(name), (total - 1) // _PAGE_SIZE * _PAGE_SIZE), 0)

    totals = {name: len(found) for name, found in waiting._asdict().items()} | {"stale": len(stale)}
    at = {name: offset(name, total) for name, total in totals.items()}
    return {
        "conflicts": inbox.disputes(session, waiting, _PAGE_SIZE, at["conflicts"]),
        "questions": inbox.questions(session, waiting, _PAGE_SIZE, at["questions"]),
        "reviews": inbox.reviews(session, waiting, _PAGE_SIZE, at["reviews"]),
        "proposals": inbox.proposals(session, waiting, _PAGE_SIZE, at["proposals"]),
        "stale": paged(stale, lambda r: show_record(session, r.id), _PAGE_SIZE, at["stale"]),
        "offsets": at,
        "size": _PAGE_SIZE,
        "holders": people.holders(session, limit=5),
        "worktree": session.worktree,
    }


@action("/tasks/{task}/answer")
def answer(visit: Visit) -> Done:
    decision = bool(visit["decision"])
    question = guarded_writes.answer(
        visit.session,
        visit["task"],
        visit["text"],
        seen_status=visit["seen_status"],
        decision=decision,
    )
    return Done(f"Answered {question.ref}" + (", and recorded the decision" if decision else ""))


@action("/sync", lane="sync")
def sync(visit: Visit) -> Done:
    done = sharing.sync(visit.session)
    # The terminal's line on conflicts points to a command; here the inbox lists them.
    waiting = f" The inbox has {counted(done.conflicts, 'conflict')}." if done.conflicts else ""
    return Done(synced_text(evolve(done, conflicts=0)) + waiting)
