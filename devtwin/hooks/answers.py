"""What the hooks say, once it is worth opening the board."""

import os
import shlex
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from devtwin import environment
from devtwin.agents.session_memory import SessionMemory
from devtwin.git.checkout import Checkout, Version, checkout_of
from devtwin.git.repository import Repository
from devtwin.hooks.event import HookCall
from devtwin.model.errors import OUTSIDE_A_PROJECT, DevtwinError
from devtwin.model.text import inline
from devtwin.render.style import Style, error_text, styled
from devtwin.sync.remote import has_joined
from devtwin.verbs.session import Session

if TYPE_CHECKING:
    from devtwin.agents.watch_list import WatchList
    from devtwin.hooks.tools import ToolUse


def _open(call: HookCall, repository: Repository) -> Session:
    # Without --hook it is whoever the environment says, as the same command is in a shell.
    is_named = "--hook" in call.options or call.host.name != "claude"
    return environment.open_session(
        repository,
        scope=call.option("--scope"),
        pilot=call.option("--pilot"),
        actor=call.option("--as"),
        host=call.host.name if is_named else None,
        session=call.session_id if is_named else None,
    )


def start(call: HookCall, repository: Repository, memory: SessionMemory) -> None:
    try:
        _start(call, repository, memory)
    except DevtwinError as error:
        if error.code in OUTSIDE_A_PROJECT:
            raise
        # Silence would pass for a repository with nothing on its board.
        call.say(f"devtwin has no brief for this session.\n{error_text(error)}")


def _start(call: HookCall, repository: Repository, memory: SessionMemory) -> None:
    from devtwin.agents import own_changes

    is_joined = memory.checkout.may_have_a_board() and has_joined(repository)
    if not is_joined and call.may_join(repository.root):
        from devtwin.verbs.joining import join

        joined = join(_open(call, repository))
        # Another hook, or the MCP server, may have joined meanwhile.
        if not memory.checkout.may_have_a_board():
            if joined.problem and not memory.is_answered("join", call.registration):
                call.say(inline(f"devtwin {joined.problem}. To try again: {joined.remedy}"))
            return
        repository = Repository(repository.cwd, status=True)
    if call.host.name == "claude":
        environment.note_session_start(repository, call.session_id, call.source)
    version, session = memory.checkout.version(), _open(call, repository)
    # The session may start outside every project of this board, and walk into one later.
    if not session.state.projects or memory.is_answered(f"start {call.source}", call.registration):
        return
    # After a compaction, what is dirty may well be the session's own work.
    if not call.continues_a_session or (call.source != "compact" and not memory.latest("began")):
        own_changes.note_start(session, memory)
    if not call.continues_a_session or call.source == "compact":
        memory.forget_told()
    may_be_dropped = call.source in call.host.drops_start
    if may_be_dropped:
        memory.note(brief_due=True)
    _brief(
        call, session, memory, version, again=call.continues_a_session, counts=not may_be_dropped
    )


def _brief(
    call: HookCall,
    session: Session,
    memory: SessionMemory,
    version: Version,
    *,
    again: bool,
    counts: bool,
    more: tuple[str, ...] = (),
) -> None:
    """`counts` says whether the news is read once it has been said."""
    from devtwin.agents import session_news
    from devtwin.render.digest import digest_text
    from devtwin.verbs import briefs

    digest = briefs.my_brief(
        session,
        since=call.option("--since") or session_news.first_cursor(session, memory, again=again),
        about=call.option("--for"),
        task=call.option("--task"),
        paths=call.options.get("--path", []),
    )
    told = digest_text(digest, session.clock())
    call.say("\n\n".join([told.text, *more]))
    session_news.caught_up(session, memory, version)
    if counts and not call.options.keys() & {"--peek", "--since"}:
        briefs.mark_seen(session, digest.cursor, in_full=told.in_full)


def start_above(call: HookCall, found: list[Checkout]) -> None:
    from devtwin.agents.overview import overview, overview_text

    if not call.memory(found[0]).is_answered(f"start {call.source}", call.registration):
        if (boards := overview(call.cwd, found, partial(_open, call))).total:
            call.say(overview_text(boards))


def subagent(call: HookCall, repository: Repository, memory: SessionMemory) -> None:
    from devtwin.agents.subagents import subagent_brief
    from devtwin.hooks.tools import tool_input

    session = _open(call, repository)
    _ = session.project
    if call.host.delegating_tool:
        if call.tool != call.host.delegating_tool:
            return
        memory.subagent = os.urandom(4).hex()
    if memory.is_answered(f"subagent {call.subagent}", call.registration):
        return
    if call.host.delegating_tool:
        memory.note(subagents=[*(memory.latest("subagents") or []), memory.subagent])
    if text := subagent_brief(session, memory):
        if call.host.delegating_tool:
            given = tool_input(call.payload)
            prompt = f"{given.get('prompt', '')}\n\n{text}"
            call.answer(**call.nested(tool_input=given | {"prompt": prompt}))
        else:
            call.say(text)


def after_tool_or_prompt(
    call: HookCall,
    repository: Repository,
    memory: SessionMemory,
    use: "ToolUse",
    paths: list[str],
    version: Version,
    watched: "WatchList | None",
    *,
    has_news: bool,
) -> list[str]:
    """What is due after a tool call or at a prompt. `paths` are those that a record may cite."""
    from devtwin.agents import reminders
    from devtwin.agents.watch_list import WatchList

    session = _open(call, repository)
    if not session.state.projects:
        return []
    if watched is None:
        tied = list(map(session.moves.now, session.state.tied))
        cards, pending = reminders.watched_cards(session), session.state.pending_records
        watched = WatchList.of(cards, pending, tied, memory.checkout, version)
        watched.save(memory.watch_file)
    is_here = checkout_of(call.cwd) == memory.checkout
    elsewhere = "" if is_here else f" --cwd {shlex.quote(repository.root)}"
    is_brief_due = not memory.subagent and is_here and memory.latest("brief_due")
    with styled(Style(spell=lambda remedy: remedy + elsewhere)):
        said = []
        if has_news and not is_brief_due:
            from devtwin.agents import session_news

            said.append(session_news.due(session, memory, version))
        said += [
            reminders.on_failure(session, memory, watched.recalled_by(use.output)),
            reminders.on_files(session, memory, paths, edited=bool(use.edited), cwd=call.cwd),
        ]
    texts = tuple(filter(None, said))
    if is_brief_due and memory.replaces("brief_due", True, False):
        with suppress(DevtwinError):
            _brief(call, session, memory, version, again=True, counts=True, more=texts)
            return []
    return list(texts)


def stop(call: HookCall, repository: Repository, memory: SessionMemory) -> None:
    from devtwin.agents.stop import my_stop_reason

    session = _open(call, repository)
    _ = session.project
    if not memory.is_answered("stop", call.registration) and (
        why := my_stop_reason(session, memory)
    ):
        call.carry_on(why)
