"""The JSON object that a host sends, taken from a standard input that may never be closed."""

import json
import os
import time
from contextlib import suppress
from typing import Any

from devtwin import posix

Payload = dict[str, Any]

#: A tool's payload holds the whole of the file that it wrote.
MOST_BYTES = 64 * 1024 * 1024
#: A host writes as soon as it has started the hook, so an input that is silent this long is idle.
IDLE_SECONDS = 0.25
_MOST_SECONDS = 3
_CHUNK = 64 * 1024


def read_payload() -> Payload | None:
    """Empty if there is no input, and None if the input is idle, too large or not an object."""
    data, deadline = bytearray(), time.monotonic() + _MOST_SECONDS
    try:
        if os.isatty(0):
            return {}
        while len(data) <= MOST_BYTES and time.monotonic() < deadline:
            if not posix.has_input(0.01):
                if data[-8:].rstrip().endswith(b"}") and (payload := _parsed(data)) is not None:
                    return payload
                if not posix.has_input(IDLE_SECONDS):
                    break
            if not (chunk := os.read(0, _CHUNK)):
                return _parsed(data) if data.strip() else {}
            data += chunk
    except OSError:
        return {}
    return None


def waiting_session_start() -> Payload | None:
    """Plain `devtwin brief` is a hook only if this waits. Every byte is left unread."""
    # Hosts set this variable for their hooks, and not in an agent's shell.
    wait = IDLE_SECONDS if "CLAUDE_PROJECT_DIR" in os.environ else 0
    with suppress(OSError):
        payload = _parsed(posix.peek_at_input(_CHUNK, wait)) or {}
        if payload.get("hook_event_name") in ("SessionStart", "sessionStart"):
            return payload
    return None


def _parsed(data: bytes | bytearray) -> Payload | None:
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None
