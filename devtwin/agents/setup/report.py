"""What `setup` reports."""

import shutil

from devtwin.agents.hosts import HOSTS, Hook
from devtwin.agents.setup.entries import SERVER
from devtwin.agents.setup.install import SKILL, Action, FileChange, SetUp
from devtwin.model.text import inline


def setup_text(done: SetUp, steps: list[str]) -> str:
    agent = HOSTS[done.host].title + (" for all your repositories" if done.user else "")
    changed = any(file.action != Action.KEPT for file in done.files)
    if not changed:
        head = f"{agent} is {'not' if done.removed else 'already'} set up."
    elif done.removed:
        head = f"{'Would take' if done.dry_run else 'Took'} devtwin out of {agent}:"
    else:
        head = f"{'Would set' if done.dry_run else 'Set'} up {agent}:"
    return "\n".join([head, *map(_file_line, done.files), *steps])


def _file_line(file: FileChange) -> str:
    link = f" (a link to {inline(file.links_to)})" if file.links_to else ""
    parts = "" if file.parts == (SKILL,) else f": {', '.join(file.parts)}"
    return f"  {file.action:<8}{inline(file.path)}{link}{parts}"


def next_steps(done: SetUp, *, has_board: bool) -> list[str]:
    """What is left for the user to do."""
    if done.removed:
        return []
    host, steps = HOSTS[done.host], []
    if not shutil.which("devtwin"):
        steps.append("Warning: devtwin is not on PATH, and the hooks do nothing until it is.")
    if not has_board:
        steps.append("Next: devtwin init, since the hooks are silent where there is no board.")
    if any(file.action != Action.KEPT for file in done.files):
        allowing = Hook.PERMISSION if Hook.PERMISSION in host.events else SERVER
        if host.unattended and any(allowing in file.parts for file in done.files):
            steps.append("devtwin's own MCP tools may now run without asking; nothing else may.")
        trust = host.user_trust if done.user else host.trust
        steps.append(f"Next: restart {host.title}{f'; then {trust}' if trust else ''}.")
        if not done.user:
            steps.append(
                "Commit these files to share them; a teammate without devtwin is not blocked."
            )
        if not done.stop:
            steps.append("--stop adds the Stop hook, which asks the agent to commit and push.")
    return steps
