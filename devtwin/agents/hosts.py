"""The coding agents, as one table. Set-up, the hooks, the plugins and the manual all read it."""

import os
from enum import StrEnum
from typing import NamedTuple

from devtwin.model.text import is_off

_TIMEOUT_SECONDS = 20
# One underscore at most, or a server named `devtwin__x` would pass for this one.
_TOOL = "[a-z]+(_[a-z]+)?"
_CLAUDES_NAMES = f"^mcp__(plugin_devtwin_)?devtwin__{_TOOL}$"


class Hook(StrEnum):
    START = "Start hook"
    PROMPT = "prompt hook"
    SUBAGENT = "subagent hook"
    PERMISSION = "permission hook"
    TOOL = "tool hook"
    STOP = "Stop hook"


#: The option of `devtwin brief` that makes it each hook but the first.
HOOK_OPTIONS = {
    Hook.PROMPT: "--prompt",
    Hook.SUBAGENT: "--subagent",
    Hook.PERMISSION: "--permit",
    Hook.TOOL: "--after-tool",
    Hook.STOP: "--stop",
}


def hooks_are_off() -> bool:
    return is_off(os.environ.get("DEVTWIN_HOOKS"))


class Layout(NamedTuple):
    """Paths from the repository's root, or from the home folder."""

    hooks: str
    mcp: str
    skills: str = ".agents/skills"


class Host(NamedTuple):
    name: str
    title: str
    project: Layout
    user: Layout
    #: The host's names for the events at which each hook runs. A hook with none has no way in.
    events: dict[Hook, tuple[str, ...]]
    #: The folder-scoped rules that it loads by itself, when it reads a file that they govern.
    guides: tuple[str, ...]
    #: What is left for the user to do after a set-up in a project, and after one with --user.
    trust: str = ""
    user_trust: str = ""
    #: For a hook that is not for every tool, a pattern of the tools' names.
    matchers: dict[Hook, str] = {}  # noqa: RUF012
    #: The fields beside a hook's command, and beside the MCP server's.
    hook_fields: dict[str, object] = {"type": "command", "timeout": _TIMEOUT_SECONDS}  # noqa: RUF012
    server_fields: dict[str, object] = {"type": "stdio"}  # noqa: RUF012
    #: Whether the set-up lets devtwin's own tools run with nobody there to approve them.
    unattended: bool = True
    #: Where an answer holds text for the model. `hookSpecificOutput` is Claude's nested form.
    context_keys: tuple[str, ...] = ("hookSpecificOutput",)
    #: The `source` of each start at which the host may drop the hook's text.
    drops_start: tuple[str, ...] = ()
    #: The tool that starts a subagent, where no event and no payload tells of one.
    delegating_tool: str | None = None
    #: Whether hooks stand in groups, each with a matcher. The other form has a `version`.
    grouped: bool = True
    allows_comments: bool = False


_CLAUDES_EVENTS: dict[Hook, tuple[str, ...]] = {
    Hook.START: ("SessionStart",),
    Hook.PROMPT: ("UserPromptSubmit",),
    Hook.SUBAGENT: ("SubagentStart",),
    Hook.TOOL: ("PostToolUse",),
    Hook.STOP: ("Stop",),
}

_ALL = (
    Host(
        "claude",
        "Claude Code",
        project=Layout(".claude/settings.json", ".mcp.json", ".claude/skills"),
        user=Layout(".claude/settings.json", ".claude.json", ".claude/skills"),
        events={
            **_CLAUDES_EVENTS,
            Hook.PERMISSION: ("PreToolUse",),
            Hook.TOOL: ("PostToolUse", "PostToolUseFailure"),
        },
        guides=("CLAUDE.md", ".claude/rules"),
        trust="trust this folder and approve the devtwin MCP server when it asks",
        matchers={Hook.PERMISSION: _CLAUDES_NAMES},
    ),
    Host(
        "codex",
        "Codex",
        project=Layout(".codex/hooks.json", ".codex/config.toml"),
        user=Layout(".codex/hooks.json", ".codex/config.toml"),
        events=_CLAUDES_EVENTS,
        guides=(),
        trust="trust this project and approve each devtwin hook in /hooks",
        user_trust="approve each devtwin hook in /hooks",
        server_fields={"default_tools_approval_mode": "approve"},
    ),
    Host(
        "gemini",
        "Gemini CLI",
        project=Layout(".gemini/settings.json", ".gemini/settings.json"),
        user=Layout(".gemini/settings.json", ".gemini/settings.json"),
        events={
            Hook.START: ("SessionStart",),
            Hook.PROMPT: ("BeforeAgent",),
            Hook.SUBAGENT: ("BeforeTool",),
            Hook.TOOL: ("AfterTool",),
            Hook.STOP: ("AfterAgent",),
        },
        guides=("GEMINI.md",),
        trust="trust this folder (start it here, not in a subfolder)",
        matchers={Hook.SUBAGENT: "^invoke_agent$"},
        hook_fields={"type": "command", "timeout": _TIMEOUT_SECONDS * 1000},
        server_fields={"trust": True},
        drops_start=("clear",),
        delegating_tool="invoke_agent",
        allows_comments=True,
    ),
    Host(
        "cursor",
        "Cursor",
        project=Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        user=Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        events={Hook.START: ("sessionStart",), Hook.TOOL: ("postToolUse",), Hook.STOP: ("stop",)},
        guides=("AGENTS.md", ".cursor/rules"),
        trust="trust this workspace and allow the devtwin MCP server",
        hook_fields={"timeout": _TIMEOUT_SECONDS},
        unattended=False,
        context_keys=("additional_context",),
        drops_start=("", "startup"),
        grouped=False,
    ),
    Host(
        "copilot",
        "Copilot",
        project=Layout(".github/hooks/devtwin.json", ".github/mcp.json"),
        user=Layout(".copilot/hooks/devtwin.json", ".copilot/mcp-config.json"),
        events={
            Hook.START: ("sessionStart",),
            Hook.PROMPT: ("userPromptSubmitted",),
            Hook.SUBAGENT: ("subagentStart",),
            Hook.PERMISSION: ("permissionRequest",),
            Hook.TOOL: ("postToolUse",),
            Hook.STOP: ("agentStop",),
        },
        guides=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/instructions"),
        trust="trust this folder when it asks",
        matchers={Hook.PERMISSION: f"^devtwin/{_TOOL}$"},
        hook_fields={"type": "command", "timeoutSec": _TIMEOUT_SECONDS},
        server_fields={"type": "stdio", "tools": ["*"]},
        # The CLI reads the first, and VS Code only the second.
        context_keys=("additionalContext", "hookSpecificOutput"),
        grouped=False,
    ),
    Host(
        "opencode",
        "OpenCode",
        project=Layout(*[".opencode/plugins/devtwin.js"] * 2),
        user=Layout(*[".config/opencode/plugins/devtwin.js"] * 2),
        # It has no hooks of this kind. Its plugin calls them as Claude does.
        events=_CLAUDES_EVENTS,
        guides=("AGENTS.md",),
    ),
)
HOSTS = {host.name: host for host in _ALL}
