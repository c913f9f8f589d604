"""One call of a hook: what the host's payload means, and the form that an answer must take."""

import json
import os
from typing import NamedTuple

from devtwin.hooks.standard_input import Payload


def text_at(payload: Payload, *keys: str) -> str:
    """The first of those fields that holds text."""
    values = (payload.get(key) for key in keys)
    return next((v for v in values if v and isinstance(v, str) and "\0" not in v), "")


class HookCall:
    def __init__(self, payload: Payload, written_for: str | None) -> None:
        """`written_for` is the host that `--hook` names. Without one, the answer is plain text."""
        self.payload, self._written_for = payload, written_for
        self.session_id = text_at(payload, "conversation_id", "session_id", "sessionId")
        self.source = text_at(payload, "source")
        self.host = written_for if written_for and written_for != "claude" else self._sender()

    def _sender(self) -> str:
        """Others run Claude's settings too. A nested agent inherits variables, but not an id."""
        if "cursor_version" in self.payload:
            return "cursor"
        if self.session_id == os.environ.get("GEMINI_SESSION_ID"):
            return "gemini"
        is_claudes = self.session_id == os.environ.get("CLAUDE_CODE_SESSION_ID")
        return "copilot" if "timestamp" in self.payload and not is_claudes else "claude"

    @property
    def cwd(self) -> str:
        if folder := text_at(self.payload, "cwd"):
            return folder
        # Cursor runs a project's hooks in that project, and a user's in ~/.cursor.
        listed = self.payload.get("workspace_roots")
        roots = [os.path.realpath(str(root)) for root in listed] if isinstance(listed, list) else []
        return roots[0] if roots and os.getcwd() not in roots else os.curdir

    @property
    def continues_a_session(self) -> bool:
        return bool(self.session_id) and self.source in ("resume", "compact", "")

    @property
    def discards_context(self) -> bool:
        return (self.host, self.source) == ("gemini", "clear")

    @property
    def is_second_try(self) -> bool:
        return bool(self.payload.get("stop_hook_active") or self.payload.get("loop_count"))

    @property
    def cannot_carry_on(self) -> bool:
        """The user broke the turn off, it failed, or the agent may only plan."""
        ended_badly = self.payload.get("status") in ("aborted", "error")
        return ended_badly or self.payload.get("permission_mode") == "plan"

    def context(self, text: str, event_name: str) -> str:
        """The answer that puts the text before the model."""
        if self.host == "cursor":
            return json.dumps({"additional_context": text})
        if self.host == "copilot":
            return json.dumps({"additionalContext": text})
        if self.host == "claude" and self._written_for is None:
            return text
        fields = {"hookEventName": event_name, "additionalContext": text}
        return json.dumps({"hookSpecificOutput": fields})

    def carry_on(self, reason: str) -> str:
        """The answer that keeps the turn going."""
        if self._written_for == "cursor":
            return json.dumps({"followup_message": reason})
        return json.dumps({"decision": "block", "reason": reason})


class Request(NamedTuple):
    event: HookCall
    options: dict[str, str]
    paths: list[str]
    #: Tells this hook from another that the host runs for the same event.
    registration: str
