"""From the process's environment to a session: which folder, which settings, and who."""

import os
import re
import sys
from contextlib import suppress
from zlib import crc32

from devtwin import posix
from devtwin.git.repository import Repository
from devtwin.model.actor import Actor
from devtwin.model.text import one_line
from devtwin.store import worktrees
from devtwin.store.board import Board
from devtwin.store.clone_log import CloneLog
from devtwin.store.git_log import GitLog
from devtwin.store.locking import replace_file
from devtwin.verbs.session import Session

# An agent that another started inherits its variables, and Claude's are the likeliest to be
# inherited. CLAUDECODE alone proves nothing: editors set it in people's terminals too.
_HOST_VARIABLES = {
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    "gemini": ("GEMINI_CLI", "GEMINI_SESSION_ID"),
    "cursor": ("CURSOR_AGENT",),
    "copilot": ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    "opencode": ("OPENCODE",),
    "antigravity": ("ANTIGRAVITY_AGENT",),
    "augment": ("AUGMENT_AGENT",),
    "claude": ("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"),
}
_SESSION_VARIABLES = {
    "codex": "CODEX_THREAD_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
    "claude": "CLAUDE_CODE_SESSION_ID",
    "opencode": "DEVTWIN_OPENCODE_SESSION",
}
# Only these tell their hooks, their shells and their MCP server alike which session calls. The
# others' sessions are told apart by the process that starts all three.
_KNOWN_BY_ID = ("claude", "codex")
HOSTS = (*_HOST_VARIABLES, "amp")


def setting(given: str | None, variable: str) -> str | None:
    """An empty value means unset."""
    return (given or "").strip() or os.environ.get(variable, "").strip() or None


def pilot_path(given: str | None = None) -> str:
    if path := setting(given, "DEVTWIN_PILOT"):
        return os.path.abspath(os.path.expanduser(path))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.config"
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser(usual)
    return os.path.join(folder, "devtwin", "pilot.json")


def agent_host() -> str | None:
    """The coding agent whose shell this is, if any."""
    for host, names in _HOST_VARIABLES.items():
        if any(map(os.environ.get, names)):
            return host
    # Build servers set AGENT too, so only this value counts.
    if os.environ.get("AGENT") == "amp":
        return "amp"
    if general := setting(None, "AI_AGENT"):
        words = re.findall("[a-z]+", general.lower())
        known = (word for word in words if word in HOSTS)
        return next(known, words[0][:32] if words and words != ["true"] else "agent")
    return None


def current_actor(
    repository: Repository,
    name: str | None = None,
    *,
    host: str | None = None,
    session: str | None = None,
    as_person: bool = False,
) -> Actor:
    """A person is their e-mail address. An agent is that person's, in one worktree of one clone.

    A name replaces only the name: it does not make a person of an agent.
    """
    owner, name = person(repository), one_line(setting(name, "DEVTWIN_ACTOR") or "")
    running = host or agent_host()
    host = None if as_person else running or Actor.named(name).host
    name = name or (_agent_name(repository, owner, host) if host else owner)
    key = None if as_person else _session_of(repository, running or "", session)
    where = repository.location
    # Claude moves a running session into a worktree that it makes there.
    entered = key and os.path.dirname(where.root).endswith("/.claude/worktrees")
    came_from = _worktree_key(repository, where.common_dir) if entered else None
    return Actor(name, owner, host, _worktree_key(repository, where.git_dir), key, came_from)


def person(repository: Repository) -> str:
    if email := repository.setting("user.email"):
        return email
    names = ("GIT_AUTHOR_EMAIL", "EMAIL", "USER", "LOGNAME")
    return next(filter(None, map(os.environ.get, names)), f"user-{posix.user_id()}")


def _agent_name(repository: Repository, owner: str, host: str) -> str:
    place = _key(f"{repository.setting('devtwin.clone')} {repository.root}")[4:]
    folder = one_line(os.path.basename(repository.root).encode(errors="replace").decode())[:40]
    return f"{owner.partition('@')[0][:64]}+{host}@{folder}-{place}"


def _key(text: str) -> str:
    """Tells things apart on a shared board without giving away a path or a session's id."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def _worktree_key(repository: Repository, git_dir: str) -> str:
    where = repository.location
    clone = repository.setting("devtwin.clone") or f"{posix.machine_name()} {where.common_dir}"
    return _key(
        f"{clone} {os.path.relpath(git_dir, where.common_dir)}{worktrees.added_at(git_dir)}"
    )


def _session_of(repository: Repository, host: str, told: str | None) -> str | None:
    if chosen := setting(None, "DEVTWIN_SESSION"):
        return _key(chosen)
    told = told or setting(None, _SESSION_VARIABLES.get(host, ""))
    key = _session_key(repository, told) if told else ""
    if host and host not in _KNOWN_BY_ID:
        variables = _HOST_VARIABLES.get(host, ("AGENT", "AI_AGENT"))
        process = posix.launching_process(variables)
        return process and _key(process) + key
    return key or None


def _session_key(repository: Repository, session: str) -> str:
    return _noted(repository, _key(session)) or _key(session)


def _noted(repository: Repository, name: str) -> str | None:
    with suppress(OSError), open(repository.local_file("session-keys", name), "rb") as file:
        return key.decode() if re.fullmatch(b"[0-9a-f]{8}", key := file.read(9)) else None
    return None


def note_session_start(repository: Repository, session: str, source: str) -> None:
    """For Claude's start hook, before it opens a session.

    `/clear` and `/resume` give the shell a new id while the MCP server keeps its first one. So
    the ids that one running Claude goes through all stand for the first.
    """
    if not (session and (launcher := posix.launching_process())):
        return
    process = f"process-{_key(launcher)}"
    first = _noted(repository, process) if source in ("clear", "resume", "fork") else None
    name, key = (_key(session), first) if first else (process, _session_key(repository, session))
    with suppress(OSError):
        replace_file(repository.local_file("session-keys", name), [key.encode()])


def open_session(
    repository: Repository,
    *,
    scope: str | None = None,
    pilot: str | None = None,
    actor: str | Actor | None = None,
    host: str | None = None,
    session: str | None = None,
    boards: dict[str, Board] | None = None,
) -> Session:
    """A server passes the same `boards` each time, one request at a time, to keep them warm."""
    board = Board(GitLog(repository))
    if boards is not None:
        board = boards.setdefault(repository.location.common_dir, board)
        assert isinstance(board.log, CloneLog)
        board.log.git.repository = repository
        board.refresh()
    if not isinstance(actor, Actor):
        actor = current_actor(repository, actor, host=host, session=session)
    return Session(board, actor, scope=setting(scope, "DEVTWIN_SCOPE"), pilot=pilot_path(pilot))
