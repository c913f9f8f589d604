"""What each of the three hooks says."""

from typing import TYPE_CHECKING

from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.setup.hosts import HOSTS
from devtwin.environment import open_session
from devtwin.git.repository import Repository
from devtwin.hooks import OUTSIDE_A_PROJECT
from devtwin.hooks.event import Request, text_at
from devtwin.model.errors import DevtwinError
from devtwin.render.errors import error_text
from devtwin.verbs.session import Session

if TYPE_CHECKING:
    from devtwin.hooks.tools import Touched


def _open(request: Request, repository: Repository) -> tuple[Session, SessionMemory]:
    option, host = request.options.get, request.event.host
    session = open_session(
        repository,
        scope=option("--scope"),
        pilot=option("--pilot"),
        actor=option("--as"),
        # Without --hook it is whoever the environment says, as the same command is in a shell.
        host=host if option("--hook") or host != "claude" else None,
    )
    return session, SessionMemory(session, request.event.host, request.event.session_id)


def start(request: Request, repository: Repository) -> None:
    session, memory = _open(request, repository)
    try:
        _brief(request, session, memory)
    except DevtwinError as error:
        if error.code in OUTSIDE_A_PROJECT:
            raise
        # Silence would pass for a repository with nothing on its board.
        text = f"devtwin has no brief for this session.\n{error_text(error)}"
        print(request.event.context(text, "SessionStart"), flush=True)


def _brief(request: Request, session: Session, memory: SessionMemory) -> None:
    from devtwin.agents import dirty_at_start
    from devtwin.render.digest import digest_text
    from devtwin.verbs import briefs

    event, option = request.event, request.options.get
    # The session may start outside every project of this board, and walk into one later.
    if not session.state.projects or memory.is_echo(f"start {event.source}", request.registration):
        return
    # After a compaction, what is dirty may well be the session's own work.
    if not event.continues_a_session or (event.source != "compact" and not memory.has_begun):
        dirty_at_start.note(session, memory)
    if not event.continues_a_session or event.source == "compact":
        memory.forget_told()
    if event.discards_context:
        return
    since = option("--since") or memory.news_begins(again=event.continues_a_session)
    digest = briefs.my_brief(
        session, since=since, about=option("--for"), task=option("--task"), paths=request.paths
    )
    told = digest_text(digest, session.clock())
    print(event.context(told.text, "SessionStart"), flush=True)
    if option("--peek") is None and option("--since") is None:
        briefs.mark_seen(session, digest.cursor, in_full=told.in_full)


def after_tool(request: Request, repository: Repository, files: "Touched") -> None:
    from devtwin.agents.reminders import reminders

    session, memory = _open(request, repository)
    event = request.event
    # A subagent shares the session's id, but has a context of its own.
    due = reminders(session, memory, files.paths, text_at(event.payload, "agent_id"))
    if due.paths:
        from devtwin.agents.reminders_text import reminders_text

        text = reminders_text(due, edited=files.edited)
        name = text_at(event.payload, "hook_event_name") or HOSTS[event.host].tool_event
        print(event.context(text, name), flush=True)


def stop(request: Request, repository: Repository) -> None:
    from devtwin.agents.stop import my_stop_reason

    session, memory = _open(request, repository)
    reason = my_stop_reason(session, memory)
    if reason and not memory.is_echo("stop", request.registration):
        print(request.event.carry_on(reason), flush=True)
