"""Devtwin's entries in a host's settings. A file that cannot be edited raises ValueError."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from devtwin.agents.setup.hosts import Host
from devtwin.agents.setup.json_text import JsonText, Path

START, FILE, STOP, SERVER = "Start hook", "file hook", "Stop hook", "MCP server"

_OPTIONS = {START: "", FILE: " --after-tool", STOP: " --stop"}
# A teammate may have these settings and no devtwin, and some hosts take any failure as a veto.
_GUARD = "command -v devtwin >/dev/null && devtwin brief --hook "


def _server(host: Host) -> dict[str, Any]:
    return {"command": "devtwin", "args": ["mcp", "--agent", host.name]}


def _is_our_server(entry: object, host: Host) -> bool:
    return isinstance(entry, dict) and all(entry.get(k) == v for k, v in _server(host).items())


class JsonSettings:
    def __init__(self, text: str, host: Host, *, user: bool) -> None:
        self._host, self._user = host, user
        newline = "\r\n" if "\r\n" in text else "\n"
        blank = not text.removeprefix("\ufeff").strip()
        self._json = JsonText(text + ("{}" + newline) * blank, comments=host.allows_comments)
        self._events = {START: host.start_event, FILE: host.tool_event, STOP: host.stop_event}
        if not isinstance(self._json.data, dict):
            raise ValueError("it is not a JSON object")

    @property
    def text(self) -> str:
        """Empty if nothing of the user's is in it."""
        rest = re.sub(r"\s", "", self._json.text)
        return "" if rest in ("{}", '{"version":1}') else self._json.text

    def has(self, part: str) -> bool:
        """An entry that the user wrote counts too."""
        if part == SERVER:
            return "devtwin" in (self._at(["mcpServers"], dict) or {})
        return any(
            re.search(r"devtwin['\"]?\s+brief\b", command) and _OPTIONS[part] in command
            for _, command in self._commands(part)
        )

    def add(self, part: str) -> None:
        host = self._host
        if part == SERVER:
            kind = {} if host.name == "gemini" else {"type": "stdio"}
            tools = {"tools": ["*"]} if host.name == "copilot" else {}
            self._add(["mcpServers"], "devtwin", kind | _server(host) | tools)
            return
        command = f"{_GUARD}{host.name}{_OPTIONS[part]}{' --user' * self._user} || true"
        hook = {**host.fields, "command": command}
        matcher = {"matcher": host.tools} if part == FILE else {}
        if not host.grouped and "version" not in self._json.data:
            self._json.add([], "version", 1)
        entry = {**matcher, "hooks": [hook]} if host.grouped else matcher | hook
        self._add(["hooks", self._events[part]], None, entry)

    def remove(self, part: str) -> bool:
        """Takes out only what `add` put in. Says whether there was any."""
        if part == SERVER:
            entry = (self._at(["mcpServers"], dict) or {}).get("devtwin")
            ours = _is_our_server(entry, self._host)
            paths: list[Path] = [["mcpServers", "devtwin"]] if ours else []
        else:
            paths = [path for path, command in self._commands(part) if command.startswith(_GUARD)]
        for path in reversed(paths):
            self._json.remove(path)
            while (path := path[:-1]) and self._json.is_empty(path):
                # A group with no hooks left goes whole, matcher and all.
                path = path[:-1] if len(path) == 4 else path
                self._json.remove(path)
        return bool(paths)

    def _commands(self, part: str) -> Iterator[tuple[Path, str]]:
        event: Path = ["hooks", self._events[part]]
        for place, entry in enumerate(self._at(event, list) or []):
            hooks = [([*event, place], entry)]
            if isinstance(entry, dict) and isinstance(inner := entry.get("hooks"), list):
                hooks = [([*event, place, "hooks", n], hook) for n, hook in enumerate(inner)]
            for path, hook in hooks:
                if isinstance(hook, dict):
                    yield path, str(hook.get("command") or hook.get("bash"))

    def _at(self, path: Path, kind: type) -> Any:
        """The object or array at that path, or None if a key is missing."""
        value = self._json.data
        for depth, key in enumerate(path, 1):
            if key not in value:
                return None
            value, wanted = value[key], kind if depth == len(path) else dict
            if not isinstance(value, wanted):
                raise ValueError(f'"{key}" is not {"an object" if wanted is dict else "an array"}')
        return value

    def _add(self, path: list[str], key: str | None, value: object) -> None:
        if self._at(path, list if key is None else dict) is None:
            self._add(path[:-1], path[-1], [value] if key is None else {key: value})
        else:
            self._json.add(path, key, value)


class TomlSettings:
    """Codex's config, which holds only the server."""

    def __init__(self, text: str, host: Host) -> None:
        self.text, self._host = text, host
        self._newline = "\r\n" if "\r\n" in text else "\n"
        fields = (f"{key} = {json.dumps(value)}" for key, value in _server(host).items())
        self._table = self._newline.join(["[mcp_servers.devtwin]", *fields, ""])
        if not isinstance(_servers(text), dict):
            raise ValueError("mcp_servers is not a table")

    def has(self, part: str) -> bool:
        return "devtwin" in _servers(self.text)

    def add(self, part: str) -> None:
        text = self.text + self._newline * bool(self.text) + self._table
        try:
            _servers(text)
        except ValueError:
            # The servers are one inline table, which no later header may extend.
            text = self._rewritten(_server(self._host))
        self.text = text

    def remove(self, part: str) -> bool:
        servers = _servers(self.text)
        if not _is_our_server(entry := servers.pop("devtwin", None), self._host):
            return False
        # Cutting the very lines out keeps the comments below them, which tomlkit would drop.
        text = re.sub(rf"(?:(?<=\n)\r?\n)?{re.escape(self._table)}", "", self.text, count=1)
        with suppress(ValueError):
            if entry == _server(self._host) and _servers(text) == servers:
                self.text = text
                return True
        self.text = self._rewritten(None)
        return True

    def _rewritten(self, entry: dict[str, Any] | None) -> str:
        import tomlkit

        body = self.text.removeprefix("\ufeff")
        document: Any = tomlkit.parse(body)
        if entry is None:
            del document["mcp_servers"]["devtwin"]
        else:
            document["mcp_servers"]["devtwin"] = table = tomlkit.inline_table()
            table.update(entry)
        return "\ufeff" * (body != self.text) + tomlkit.dumps(document)


def _servers(text: str) -> Any:
    return tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
