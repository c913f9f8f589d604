"""The brief, and what is new since the last one."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from attrs import evolve

from devtwin.briefing import context
from devtwin.briefing.conflicts import conflicts
from devtwin.briefing.context import ContextBrief
from devtwin.briefing.digest import Digest
from devtwin.briefing.guides import dead_in_guides
from devtwin.briefing.news import News, cursor_of, tips_of
from devtwin.briefing.tasks import by_urgency
from devtwin.evidence.tally import stale_ids
from devtwin.model.project import Project
from devtwin.model.task import Task, TaskCard
from devtwin.model.vocabulary import TaskStatus
from devtwin.store.clone_log import CloneLog
from devtwin.sync import wiring
from devtwin.sync.remote import sync_remote
from devtwin.verbs import cursors
from devtwin.verbs.bearing import selection_for
from devtwin.verbs.cursors import Bookmark
from devtwin.verbs.pilot.pilot_file import personal
from devtwin.verbs.session import Session

_TOP_READY, _MOST_LISTED = 10, 50


def resolve(session: Session) -> dict[str, Any]:
    """Which project the current folder belongs to."""
    project = session.project
    return {
        "scope": project.scope,
        "project": project.id,
        "path": project.path or ".",
        "worktree": context.worktree_facts(session.worktree),
        "warnings": context.worktree_warnings(session.worktree),
    }


def context_brief(
    session: Session,
    *,
    project: str | None = None,
    about: str | None = None,
    task: str | int | None = None,
    paths: Sequence[str] = (),
) -> ContextBrief:
    """The current records; with `about`, `task` or `paths`, those that bear on that work."""
    chosen = session.named_project(project)
    selection = selection_for(session, chosen, about, [task] if task else [], paths)
    return context.context_brief(selection, chosen, personal(session.pilot, chosen.scope))


def stale_in(session: Session, project: Project) -> set[str]:
    """The ids of the project's current records that are stale in this checkout."""
    checker = session.checker(project)
    return stale_ids(session.state, project, checker, session.board.cache("stale"))


def news(session: Session, since: str | None, project: Project | None = None) -> News:
    if since is None or since == cursor_of(session.state):
        return News()
    if session.state.has_only_writes_of(session.identity, tips_of(since)):
        return News()
    from devtwin.briefing.changes import news_since

    label = session.checker(project).labelled
    return news_since(session.log, session.tasks(project), session.identity, since, label)


def brief(
    session: Session,
    *,
    project: str | None = None,
    since: str | None = None,
    about: str | None = None,
    task: str | int | None = None,
    paths: Sequence[str] = (),
) -> Digest:
    """The opening digest. It changes nothing; with no `since` it is a first look."""
    chosen = session.named_project(project)
    selection = selection_for(session, chosen, about, [task] if task else [], paths)
    records = context.context_brief(selection, chosen, personal(session.pilot, chosen.scope))
    stale, worktree = stale_in(session, chosen), session.worktree
    tasks, heard, me = session.tasks(chosen), news(session, since, chosen), session.identity
    started = by_urgency(tasks.started)
    started.sort(key=lambda card: (card.assignee != me, card.status == TaskStatus.REVIEW))

    def views(cards: Iterable[TaskCard], most: int) -> list[Task]:
        return list(map(tasks.view, islice(cards, most)))

    return Digest(
        project=chosen.id,
        identity=me,
        cursor=cursor_of(session.state),
        changed=heard.changed,
        changed_records=heard.changed_records,
        imports=heard.imports,
        questions=views(tasks.questions, _MOST_LISTED),
        in_progress=views(started, _MOST_LISTED),
        ready=views(tasks.ready, _TOP_READY),
        overdue=views(tasks.overdue, _TOP_READY),
        totals={
            "questions": len(tasks.questions),
            "inProgress": len(started),
            "ready": len(tasks.ready),
            "overdue": len(tasks.overdue),
            "stale": len(stale),
            "unchecked": selection.every.unchecked,
        },
        why_none_ready=None if tasks.ready else tasks.why_none_ready(),
        conflicts=conflicts(tasks),
        context=records,
        shown=selection.quoted(stale),
        dead_in_guides=dead_in_guides(worktree, session.board.cache("guides")) if worktree else (),
        unshared=unshared(session),
    )


def unshared(session: Session) -> int:
    """How many writes the remote lacks. A board with no remote has nothing to share."""
    return session.state.unshared if session.repository and sync_remote(session.git) else 0


def my_brief(
    session: Session,
    *,
    since: str | None = None,
    about: str | None = None,
    task: str | int | None = None,
    paths: Sequence[str] = (),
) -> Digest:
    """The digest since this identity's last one. Call `mark_seen` once it has been delivered."""
    if since is None and (bookmark := cursors.load(session)):
        since = still_known(session, bookmark.seen)
    found = brief(session, since=since, about=about, task=task, paths=paths)
    if session.repository is None:
        return found
    wiring.mend_hooks(session.git)
    return evolve(found, may_be_behind=wiring.mend_refspec(session.git))


def mark_seen(session: Session, cursor: str, *, in_full: bool = True) -> None:
    """Move this identity's cursor. Changes that were not told in full stay in `changes`."""
    before = cursors.load(session) or Bookmark(cursor, cursor)
    caught_up = in_full and before.unread == before.seen and not session.state.unfetched
    cursors.save(session, Bookmark(cursor, cursor if caught_up else before.unread))


def changes(session: Session, *, since: str | None = None) -> News:
    """All that is new to this identity. Call `mark_read` once it has been delivered."""
    if since is None and (bookmark := cursors.load(session)):
        since = still_known(session, bookmark.unread)
    return news(session, since, session.project)


def mark_read(session: Session) -> None:
    # What a partial clone has not fetched yet was not told, and stays unread.
    if not session.state.unfetched:
        cursor = cursor_of(session.state)
        cursors.save(session, Bookmark(cursor, cursor))


def still_known(session: Session, cursor: str) -> str | None:
    """Git and the own log may both have lost a tip. More news is better than none."""
    if cursor == cursor_of(session.state):
        return cursor
    prefix, *tips = cursor.split(".")
    known = [tip for tip in tips if isinstance(session.log, CloneLog) and session.log.knows(tip)]
    return ".".join([prefix, *known]) if known or not tips else None
