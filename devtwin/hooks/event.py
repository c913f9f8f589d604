"""One call of a hook: what the host's payload means, and the form that an answer must take."""

import json
import os

from devtwin.agents.hosts import HOSTS, Hook
from devtwin.agents.session_memory import SessionMemory
from devtwin.agents.surroundings import asks_for_devtwin
from devtwin.git.checkout import Checkout
from devtwin.hooks.standard_input import Payload


def text_at(payload: Payload, *keys: str) -> str:
    """The first of those fields that holds text."""
    values = (payload.get(key) for key in keys)
    return next((v for v in values if v and isinstance(v, str) and "\0" not in v), "")


class HookCall:
    def __init__(
        self, hook: Hook, payload: Payload, written_for: str | None, options: dict[str, list[str]]
    ) -> None:
        """`written_for` is the host that `--hook` names. Without one, the answer is plain text."""
        self.hook, self.payload, self.options = hook, payload, options
        self._written_for, self.has_answered = written_for, False
        # Copilot gives a subagent a session id of its own.
        self.session_id = text_at(
            payload,
            "parentAgentId",
            "parent_agent_id",
            "conversation_id",
            "session_id",
            "sessionId",
        )
        self.subagent = text_at(payload, "agent_id", "agentId")
        self.source = text_at(payload, "source")
        self.tool = text_at(payload, "tool_name", "toolName")
        self.host = HOSTS[
            written_for if written_for and written_for != "claude" else self._sender()
        ]

    def option(self, name: str) -> str | None:
        return self.options[name][-1] if name in self.options else None

    def _sender(self) -> str:
        """Others run Claude's settings too. A nested agent inherits variables, but not an id."""
        if "cursor_version" in self.payload:
            return "cursor"
        if self.session_id == os.environ.get("GEMINI_SESSION_ID"):
            return "gemini"
        is_claudes = self.session_id == os.environ.get("CLAUDE_CODE_SESSION_ID")
        return "copilot" if "timestamp" in self.payload and not is_claudes else "claude"

    @property
    def registration(self) -> str:
        """Tells this hook from another that the host runs for the same event."""
        user, plugin = "--user" in self.options, "CLAUDE_PLUGIN_ROOT" in os.environ
        return (self._written_for or "plain") + " --user" * user + " plugin" * plugin

    @property
    def cwd(self) -> str:
        if folder := self.option("--cwd") or text_at(self.payload, "cwd"):
            return os.path.realpath(folder)
        # Cursor runs a project's hooks in that project, and a user's in ~/.cursor.
        listed = self.payload.get("workspace_roots")
        roots = [os.path.realpath(str(root)) for root in listed] if isinstance(listed, list) else []
        return roots[0] if roots and os.getcwd() not in roots else os.getcwd()

    def memory(self, checkout: Checkout) -> SessionMemory:
        return SessionMemory(checkout, self.host.name, self.session_id, self.subagent)

    def may_join(self, root: str) -> bool:
        """A hook for all of a user's repositories also runs in strangers'."""
        return "--user" not in self.options and asks_for_devtwin(root)

    @property
    def is_heard(self) -> bool:
        """Whether the host would pass an answer on. It may run a hook that is another host's."""
        if self.hook == Hook.PROMPT and self.host.name == "copilot":
            # VS Code, which unlike the CLI sets no variable, takes no text at a prompt.
            return "COPILOT_CLI" in os.environ
        return self.hook in self.host.events

    @property
    def continues_a_session(self) -> bool:
        return bool(self.session_id) and self.source in ("resume", "compact", "")

    @property
    def may_stop(self) -> bool:
        """It was asked already, cannot act, waits for work that it started, or is a subagent."""
        field = self.payload.get
        return bool(
            field("stop_hook_active")
            or field("loop_count")
            or field("status") in ("aborted", "error")
            or self.only_plans
            or field("background_tasks")
            or self.subagent
        )

    @property
    def only_plans(self) -> bool:
        return self.payload.get("permission_mode") == "plan"

    def say(self, text: str) -> None:
        """Put the text before the model."""
        if self.host.name == "claude" and self._written_for is None:
            self._print(text)
        else:
            nested = self.nested(additionalContext=text)
            self.answer(**{key: nested.get(key, text) for key in self.host.context_keys})

    def carry_on(self, reason: str) -> None:
        """Keep the turn going."""
        if self._written_for == "cursor":
            self.answer(followup_message=reason)
        else:
            block = {"decision": "block", "reason": reason}
            self.answer(**block, **(self.nested(**block) if self.host.name == "copilot" else {}))

    def nested(self, **fields: object) -> dict[str, object]:
        usual = self.host.events[self.hook][0]
        event = text_at(self.payload, "hook_event_name", "hookEventName") or usual
        return {"hookSpecificOutput": {"hookEventName": event, **fields}}

    def answer(self, **fields: object) -> None:
        self._print(json.dumps(fields))

    def _print(self, answer: str) -> None:
        print(answer, flush=True)
        self.has_answered = True
