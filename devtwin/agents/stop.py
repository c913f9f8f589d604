"""What a session still owes when its turn ends."""

from devtwin.agents import dirty_at_start
from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.unpushed import unpushed_commits
from devtwin.briefing.stop import CHECKS, stop_reason
from devtwin.git.repository import Repository
from devtwin.model.errors import invalid
from devtwin.model.text import is_off
from devtwin.sync.remote import remote_names
from devtwin.verbs.session import Session


def my_stop_reason(session: Session, memory: SessionMemory) -> str | None:
    """`stop_reason` for this worktree as it stands. It writes nothing."""
    _ = session.project
    checks, worktree = chosen_checks(session.git), session.worktree
    assert worktree
    if not remote_names(session.git):
        checks = [check for check in checks if check != "unpushed"]
    dirty = dirty_at_start.changed_since(session, memory) if "uncommitted" in checks else []
    unpushed = unpushed_commits(worktree) if "unpushed" in checks else 0
    return stop_reason(session, uncommitted=dirty, unpushed=unpushed, checks=checks)


def chosen_checks(repository: Repository) -> list[str]:
    setting = repository.config.get("devtwin.stop", ["all"])[-1].strip().lower()
    if setting in ("all", "true", "yes", "on", "1"):
        return list(CHECKS)
    if is_off(setting):
        return []
    words = setting.replace(",", " ").split()
    if not set(words) <= set(CHECKS):
        raise invalid(
            f"devtwin.stop is {setting!r}, but it takes off, or any of {', '.join(CHECKS)}",
            remedy=f"git config devtwin.stop {','.join(CHECKS)}",
        )
    return words
