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
        Layout(".claude/settings.json", ".mcp.json", ".claude/skills"),
        Layout(".claude/settings.json", ".claude.json", ".claude/skills"),
        *("SessionStart", "PostToolUse", "Stop"),
        tools="Read|Edit|Write",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS},
        trust="trust this folder and approve the devtwin MCP server when it asks",
    ),
    Host(
        "codex",
        "Codex",
        Layout(".codex/hooks.json", ".codex/config.toml"),
        Layout(".codex/hooks.json", ".codex/config.toml"),
        *("SessionStart", "PostToolUse", "Stop"),
        tools="apply_patch|Bash",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS},
        trust="trust this project and approve each devtwin hook in /hooks",
        user_trust="approve each devtwin hook in /hooks",
    ),
    Host(
        "gemini",
        "Gemini CLI",
        Layout(".gemini/settings.json", ".gemini/settings.json"),
        Layout(".gemini/settings.json", ".gemini/settings.json"),
        *("SessionStart", "AfterTool", "AfterAgent"),
        tools="read_file|write_file|replace",
        fields={"type": "command", "timeout": _TIMEOUT_SECONDS * 1000},
        trust="trust this folder (start it here, not in a subfolder)",
        allows_comments=True,
    ),
    Host(
        "cursor",
        "Cursor",
        Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        Layout(".cursor/hooks.json", ".cursor/mcp.json"),
        *("sessionStart", "postToolUse", "stop"),
        tools="Read|Write",
        fields={"timeout": _TIMEOUT_SECONDS},
        trust="trust this workspace and allow the devtwin MCP server",
        grouped=False,
    ),
    Host(
        "copilot",
        "Copilot CLI",
        Layout(".github/hooks/devtwin.json", ".github/mcp.json"),
        Layout(".copilot/hooks/devtwin.json", ".copilot/mcp-config.json"),
        *("sessionStart", "postToolUse", "agentStop"),
        tools="view|edit|create|apply_patch",
        fields={"type": "command", "timeoutSec": _TIMEOUT_SECONDS},
        trust="trust this folder when it asks",
        grouped=False,
    ),
)
HOSTS = {host.name: host for host in _ALL}
