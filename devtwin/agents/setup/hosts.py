"""The coding agents: where each keeps its settings, and what it calls its events."""

from typing import NamedTuple

_TIMEOUT_SECONDS = 20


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
    start_event: str
    tool_event: str
    stop_event: str
    #: The tools that read or edit a file.
    tools: str
    #: The fields beside a hook's command.
    fields: dict[str, object]
    #: What is left for the user to do after a set-up in a project, and after one with --user.
    trust: str
    user_trust: str = ""
    #: Whether hooks stand in groups, each with a matcher. The other form has a `version`.
    grouped: bool = True
    allows_comments: bool = False


_ALL = (
    Host(
        "claude",
        "Claude Code",
        project=Layout(".claude/settings.json", ".mcp.json", ".claude/skills"),
        user=Layout(".claude/settings.json", ".claude.json", ".claude/skills"),
        start_event="SessionStart",
        tool_event="PostToolUse",
        stop_event="Stop",
        tools="Read|Edit|Write",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS},
        trust="trust this folder and approve the devtwin MCP server when it asks",
    ),
    Host(
        "codex",
        "Codex",
        project=Layout(".codex/hooks.json", ".codex/config.toml"),
        user=Layout(".codex/hooks.json", ".codex/config.toml"),
        start_event="SessionStart",
        tool_event="PostToolUse",
        stop_event="Stop",
        tools="apply_patch|Bash",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS},
        trust="trust this project and approve each devtwin hook in /hooks",
        user_trust="approve each devtwin hook in /hooks",
    ),
    Host(
        "gemini",
        "Gemini CLI",
        project=Layout(".gemini/settings.json", ".gemini/settings.json"),
        user=Layout(".gemini/settings.json", ".gemini/settings.json"),
        start_event="SessionStart",
        tool_event="AfterTool",
        stop_event="AfterAgent",
        tools="read_file|write_file|replace",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS * 1000},
        trust="trust this folder (start it here, not in a subfolder)",
        allows_comments=True,
    ),
    Host(
        "cursor",
        "Cursor",
        project=Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        user=Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        start_event="sessionStart",
        tool_event="postToolUse",
        stop_event="stop",
        tools="Read|Write",
        fields={"timeout": _TIMEOUT_SECONDS},
        trust="trust this workspace and allow the devtwin MCP server",
        grouped=False,
    ),
    Host(
        "copilot",
        "Copilot CLI",
        project=Layout(".github/hooks/devtwin.json", ".github/mcp.json"),
        user=Layout(".copilot/hooks/devtwin.json", ".copilot/mcp-config.json"),
        start_event="sessionStart",
        tool_event="postToolUse",
        stop_event="agentStop",
        tools="view|edit|create|apply_patch",
        fields={"type": "command", "timeoutSec": _TIMEOUT_SECONDS},
        trust="trust this folder when it asks",
        grouped=False,
    ),
)
HOSTS = {host.name: host for host in _ALL}
