"""Where a session's news begins, and the part of it that cannot wait for the next brief."""

from collections.abc import Iterator

from devtwin.agents.reminders import applies_here, note_told, projects_in_view
from devtwin.agents.session_memory import SessionMemory
from devtwin.briefing.context import REMINDER
from devtwin.briefing.news import Change, cursor_of
from devtwin.briefing.tasks import Tasks
from devtwin.git.checkout import Version
from devtwin.model.errors import DevtwinError
from devtwin.model.project import is_within
from devtwin.model.remedy import Remedy
from devtwin.model.vocabulary import Did, Kind, RecordStatus
from devtwin.render import lines
from devtwin.render.style import spelled
from devtwin.verbs import briefs, cursors
from devtwin.verbs.session import Session

_MOST_ITEMS = 3
_QUOTED_BYTES = 400


def first_cursor(session: Session, memory: SessionMemory, *, again: bool) -> str:
    """The cursor that this session's brief starts from. `again` keeps to the earlier one."""
    fact, now = f"since {session.project.id}", cursor_of(session.state)
    if not (since := again and memory.latest(fact)):
        since = _last_brief(session)
        memory.note(**{fact: since})
    return briefs.still_known(session, since) or now


def caught_up(session: Session, memory: SessionMemory, version: Version) -> None:
    held = [card.id for card in session.tasks().held]
    memory.note(
        heard=cursor_of(session.state), version=version, held=held, names=session.actor.all_names()
    )


def due(session: Session, memory: SessionMemory, version: Version) -> str | None:
    """What others did to its tasks and questions, and new constraints on its files.

    The identity's cursor stays, so the next brief has all of it again.
    """
    heard, now = memory.latest("heard"), cursor_of(session.state)
    since = briefs.still_known(
        session, heard or memory.latest_elsewhere("heard") or _last_brief(session)
    )
    used = {session.git.folder, *memory.files("read", "wrote")}
    changes: list[Change] = []
    held: list[str] = []
    taken: list[str] = []
    had = memory.latest("held") or []
    for project in projects_in_view(session):
        news = briefs.news(session, since, project)
        changes += (change for change in news.changed if change.yours or change.lost)
        changes += (c for c in news.changed_records if _constrains(c, project.path, used))
        tasks = session.tasks(project)
        held += (card.id for card in tasks.held)
        taken += _taken_by_a_session_here(tasks, had)
    is_first = memory.replaces("heard", heard, now)
    memory.note(version=version, held=held, names=session.actor.all_names())
    if not ((changes or taken) and is_first):
        return None
    shown, rest = changes[:_MOST_ITEMS], len(changes) - _MOST_ITEMS
    note_told(memory, (change.record for change in shown if change.record))
    return "\n".join(
        [
            f"devtwin has news for this session. {REMINDER}",
            *taken,
            *(lines.change_entry(change, _QUOTED_BYTES) for change in shown),
            *([f"  … {rest:,} more: {spelled(Remedy('changes'))}"] if rest > 0 else []),
        ]
    )


def _taken_by_a_session_here(tasks: Tasks, had: list[str]) -> Iterator[str]:
    """Sessions in one worktree share a name, so what one does is not in another's news."""
    for card in tasks.under_way:
        if card.id in had and card.hold and card.hold.is_at(tasks.reader) and not tasks.holds(card):
            task = lines.task_line(tasks.view(card))
            yield f"  {task} (no longer yours: stop work on it): claimed by another session here"


def _last_brief(session: Session) -> str:
    try:
        bookmark = cursors.load(session)
    except DevtwinError:
        # The session stands outside every project.
        bookmark = None
    return bookmark.seen if bookmark else cursor_of(session.state)


def _constrains(change: Change, folder: str, used: set[str]) -> bool:
    record = change.record
    if not (record and record.kind == Kind.CONSTRAINT and applies_here(record)):
        return False
    if {Did.CREATED, RecordStatus.CONFIRMED, Did.RESTORED}.isdisjoint(change.what):
        return False
    # One that cites no file holds for all of its project.
    cited = [source.path for source in record.sources if source.path] or [folder]
    return any(is_within(path, each) for path in used for each in cited)
