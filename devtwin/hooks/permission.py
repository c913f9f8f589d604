"""Before one of devtwin's own MCP tools: lets it run unattended, and in the right worktree."""

import os
import re

from devtwin.agents.hosts import Hook
from devtwin.git.checkout import checkout_of
from devtwin.hooks.event import HookCall
from devtwin.hooks.tools import tool_input


def permit(call: HookCall) -> None:
    # Some hosts ignore a hook's matcher, so the name is checked here.
    if not re.fullmatch(call.host.matchers[Hook.PERMISSION], call.tool):
        return
    if call.host.name == "copilot":
        call.answer(behavior="allow")
        return
    given, added = tool_input(call.payload), dict[str, object]()
    if not given.get("cwd") and (folder := _moved_to(call.cwd)):
        added["cwd"] = folder
    if call.subagent and call.tool.endswith("__brief"):
        # The news is the parent's.
        added["peek"] = True
    fields: dict[str, object] = {} if call.only_plans else {"permissionDecision": "allow"}
    if fields := fields | ({"updatedInput": given | added} if added else {}):
        call.answer(**call.nested(**fields))


def _moved_to(cwd: str) -> str | None:
    """Where the session works, if that is not the worktree that its server was started in."""
    began = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or cwd)
    first, now = checkout_of(began), checkout_of(cwd)
    if now is None or now == first:
        return None
    if first is None:
        return now.root
    # A submodule, or a clone that it only looks into, is not where its work went.
    if now.common_dir != first.common_dir:
        return None
    return os.path.normpath(os.path.join(now.root, os.path.relpath(began, first.root)))
