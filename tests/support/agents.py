"""Stand-ins for the hosts: they find a hook in the settings and send their documented payloads."""

import json
import os
import re
import tempfile
from contextlib import chdir, redirect_stdout
from io import StringIO
from unittest.mock import patch

from devtwin.hooks.run import ran_as_hook

HOSTS = ("claude", "codex", "gemini", "cursor", "copilot")

SETTINGS = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/devtwin.json",
}
_EVENTS = {
    "claude": ("SessionStart", "PostToolUse", "Stop", "UserPromptSubmit", "SubagentStart"),
    "codex": ("SessionStart", "PostToolUse", "Stop", "UserPromptSubmit", "SubagentStart"),
    "gemini": ("SessionStart", "AfterTool", "AfterAgent", "BeforeAgent", "BeforeTool"),
    "cursor": ("sessionStart", "postToolUse", "stop"),
    "copilot": ("sessionStart", "postToolUse", "agentStop", "userPromptSubmitted", "subagentStart"),
}
_TOOLS = {
    "claude": ("Read", "Edit"),
    "codex": ("Bash", "apply_patch"),
    "gemini": ("read_file", "replace"),
    "cursor": ("Read", "Write"),
    "copilot": ("view", "edit"),
}
_START, _TOOL, _STOP, _PROMPT, _SUBAGENT = range(5)


def set_up(clone, host, **choices):
    from devtwin.agents.setup.install import setup
    from devtwin.agents.setup.target import SetupTarget

    return setup(SetupTarget.of(clone.store().git), host, **choices)


def _in_this_process(clone, command, payload, env):
    """What a hook's command prints, without the start-up that is most of its cost."""
    options = re.search(r"devtwin brief (.*) \|\| true", command)[1].split()
    saved = os.dup(0), os.dup(2)
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        os.pwrite(stdin.fileno(), payload.encode(), 0)
        os.dup2(stdin.fileno(), 0), os.dup2(stderr.fileno(), 2)
        try:
            stdout = StringIO()
            with chdir(clone.path), patch.dict(os.environ, env or {}), redirect_stdout(stdout):
                assert ran_as_hook(options)
        finally:
            os.dup2(saved[0], 0), os.dup2(saved[1], 2)
            os.close(saved[0]), os.close(saved[1])
        return stdout.getvalue(), os.pread(stderr.fileno(), 10_000, 0).decode()


def _in_a_shell(clone, command, payload, env):
    done = clone.call("sh", "-c", command, stdin=payload, env=env)
    return done.stdout, done.stderr


class Agent:
    """One session of a host. With `settings_of` it runs another host's hooks."""

    def __init__(self, clone, host="claude", session="s-1", settings_of=None, *, real=False):
        """With `real`, a shell runs each hook's command as the host would."""
        self._run = _in_a_shell if real else _in_this_process
        self.clone, self.host, self.session = clone, host, session
        self.settings_of = settings_of or host

    def command(self, moment, tool=""):
        settings = json.loads(self.clone.read(SETTINGS[self.settings_of]))
        (entry,) = settings["hooks"][_EVENTS[self.settings_of][moment]]
        assert re.fullmatch(entry.get("matcher", ".*"), tool)
        return entry.get("hooks", [entry])[0]["command"]

    def payload(self, moment, **fields):
        name, cwd = _EVENTS[self.host][moment], str(self.clone.path)
        common = {"session_id": self.session, "cwd": cwd, "hook_event_name": name}
        common = {
            "gemini": common | {"timestamp": "2027-01-02T09:00:00Z", "transcript_path": "t.json"},
            "cursor": {
                "conversation_id": self.session,
                "hook_event_name": name,
                "cursor_version": "3.1",
                "workspace_roots": [cwd],
            },
            "copilot": {"sessionId": self.session, "cwd": cwd, "timestamp": 1798880400000},
        }.get(self.host, common | {"transcript_path": None})
        return json.dumps(common | fields)

    def _answer(self, moment, tool="", env=None, **fields):
        payload = self.payload(moment, **fields)
        out, err = self._run(self.clone, self.command(moment, tool), payload, env)
        assert err == ""
        return json.loads(out) if out else None

    def _context(self, moment, answer):
        """The text, from an answer that must have exactly the host's form."""
        if answer is None:
            return None
        if self.host == "cursor":
            assert list(answer) == ["additional_context"]
            return answer["additional_context"]
        text = answer["hookSpecificOutput"]["additionalContext"]
        fields = {"hookEventName": _EVENTS[self.host][moment], "additionalContext": text}
        flat = {"additionalContext": text} if self.host == "copilot" else {}
        assert answer == {"hookSpecificOutput": fields, **flat}
        return text

    def start(self, source="startup", env=None):
        fields = {} if self.host == "cursor" else {"source": source}
        return self._context(_START, self._answer(_START, env=env, **fields))

    def stop(self, again=False, env=None, **fields):
        if self.host == "cursor":
            fields = {"status": "completed", "loop_count": int(again)} | fields
        else:
            fields["stop_hook_active"] = again
        answer = self._answer(_STOP, env=env, **fields)
        if answer is None or self.settings_of == "cursor":
            return answer and answer["followup_message"]
        block = {"decision": "block", "reason": answer["reason"]}
        nested = {"hookSpecificOutput": {"hookEventName": "agentStop", **block}}
        assert answer == block | (nested if self.host == "copilot" else {})
        return answer["reason"]

    def prompt(self):
        env = {"COPILOT_CLI": "1"} if self.host == "copilot" else None
        return self._context(_PROMPT, self._answer(_PROMPT, env=env, prompt="go on"))

    def delegate(self, name):
        return self._context(_SUBAGENT, self._answer(_SUBAGENT, agent_id=name))

    def shell(self, command, printed="", **fields):
        fields |= {"tool_name": "Bash", "tool_input": {"command": command}}
        return self._context(
            _TOOL, self._answer(_TOOL, tool_response={"stderr": printed}, **fields)
        )

    def use(self, path, edit=False, **fields):
        tool, full = _TOOLS[self.host][edit], str(self.clone.path / path)
        diff = f"*** Begin Patch\n*** Update File: {path}\n@@\n-a\n+b\n*** End Patch"
        if self.host == "copilot":
            fields |= {"toolName": tool, "toolArgs": json.dumps({"path": full})}
        elif self.host == "codex":
            command = diff if edit else f"sed -n '1,80p' {path}"
            fields |= {"tool_name": tool, "tool_input": {"command": command}}
        else:
            fields |= {"tool_name": tool, "tool_input": {"file_path": full}}
        return self._context(_TOOL, self._answer(_TOOL, tool, **fields))


def memory_of(clone, session="s"):
    from devtwin.agents.session_memory import SessionMemory
    from devtwin.git.checkout import checkout_of

    return SessionMemory(checkout_of(str(clone.path)), "claude", session)


def wired(clone, host="claude"):
    """A session of a host whose set-up is committed."""
    set_up(clone, host, stop=True)
    clone.commit("set up")
    return Agent(clone, host)
