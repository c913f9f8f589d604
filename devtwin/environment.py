"""From the process's environment to a session: which folder, which settings, and who."""

import os
import sys
from zlib import crc32

from devtwin import posix
from devtwin.git.repository import Repository
from devtwin.model.text import one_line
from devtwin.store.board import Board
from devtwin.store.git_log import GitLog
from devtwin.verbs.session import Session

# An agent that another started inherits its variables, and Claude's are the likeliest to be
# inherited. CLAUDECODE alone proves nothing: editors set it in people's terminals too.
_HOST_VARIABLES = {
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    "gemini": ("GEMINI_CLI", "GEMINI_SESSION_ID"),
    "cursor": ("CURSOR_AGENT",),
    "copilot": ("COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    "claude": ("CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION"),
}
HOSTS = tuple(_HOST_VARIABLES)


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
    found = (host for host, names in _HOST_VARIABLES.items() if any(map(os.environ.get, names)))
    return next(found, None)


def identity(repository: Repository, actor: str | None = None, host: str | None = None) -> str:
    """A person is their e-mail address. An agent is that person's, in one worktree of one clone."""
    if named := setting(actor, "DEVTWIN_ACTOR"):
        return one_line(named)
    if (host := host or agent_host()) is None:
        return person(repository)
    owner = person(repository).partition("@")[0][:64]
    worktree = f"{repository.setting('devtwin.clone')} {repository.root}".encode(errors="replace")
    folder = one_line(os.path.basename(repository.root).encode(errors="replace").decode())[:40]
    return f"{owner}+{host}@{folder}-{crc32(worktree) % 0x10000:04x}"


def person(repository: Repository) -> str:
    if email := repository.setting("user.email"):
        return email
    names = ("GIT_AUTHOR_EMAIL", "EMAIL", "USER", "LOGNAME")
    return next(filter(None, map(os.environ.get, names)), f"user-{posix.user_id()}")


def open_session(
    repository: Repository,
    *,
    scope: str | None = None,
    pilot: str | None = None,
    actor: str | None = None,
    host: str | None = None,
    boards: dict[str, Board] | None = None,
) -> Session:
    """A server passes the same `boards` each time, one request at a time, to keep them warm."""
    board = Board(GitLog(repository))
    if boards is not None:
        board = boards.setdefault(repository.location.common_dir, board)
        assert isinstance(board.log, GitLog)
        board.log.repository = repository
        board.refresh()
    who = identity(repository, actor, host)
    session = Session(board, who, scope=setting(scope, "DEVTWIN_SCOPE"), pilot=pilot_path(pilot))
    session.is_agent = bool(host or (agent_host() and not setting(actor, "DEVTWIN_ACTOR")))
    return session
