"""Devtwin's entries in a host's settings. A file that cannot be edited raises ValueError."""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path as FilePath
from typing import Any

from devtwin.agents.hosts import HOOK_OPTIONS, Hook, Host
from devtwin.agents.setup.json_text import JsonText, Path

SERVER = "MCP server"

# A teammate may have these settings and no devtwin, and some hosts take any failure as a veto.
_GUARD = "command -v devtwin >/dev/null && devtwin brief --hook "
# To a POSIX shell the last word is " #". To PowerShell, where devtwin does not run, it is a
# backslash, and the rest of the line is a comment.
_POSIX_ONLY = "set sh \\ #; "


def hook_entries(host: Host, hook: Hook, *, user: bool) -> dict[str, dict[str, Any]]:
    """The entry that goes under each of the hook's events."""
    fields = {**host.hook_fields, "command": _POSIX_ONLY + _command(host, hook, user)}
    matcher = {"matcher": host.matchers[hook]} if hook in host.matchers else {}
    entry = {**matcher, "hooks": [fields]} if host.grouped else matcher | fields
    return dict.fromkeys(host.events[hook], entry)


def _command(host: Host, hook: Hook, user: bool) -> str:
    words = filter(None, [host.name, HOOK_OPTIONS.get(hook), "--user" * user])
    return f"{_GUARD}{' '.join(words)} || true"


def server_entry(host: Host) -> dict[str, Any]:
    return {"command": "devtwin", "args": ["mcp", "--agent", host.name], **host.server_fields}


def _is_our_server(entry: object, host: Host) -> bool:
    ours = server_entry(host)
    return isinstance(entry, dict) and all(entry.get(k) == ours[k] for k in ("command", "args"))


def _lacking(entry: Any, host: Host) -> dict[str, object]:
    """The fields that an entry from an earlier set-up lacks. A value that the user set stays."""
    fields = host.server_fields if _is_our_server(entry, host) else {}
    return {key: value for key, value in fields.items() if key not in entry}


class JsonSettings:
    def __init__(self, text: str, host: Host, *, user: bool) -> None:
        self._host, self._user = host, user
        newline = "\r\n" if "\r\n" in text else "\n"
        blank = not text.removeprefix("\ufeff").strip()
        self._json = JsonText(text + ("{}" + newline) * blank, comments=host.allows_comments)
        if not isinstance(self._json.data, dict):
            raise ValueError("it is not a JSON object")

    @property
    def text(self) -> str:
        """Empty if nothing of the user's is in it."""
        rest = re.sub(r"\s", "", self._json.text)
        return "" if rest in ("{}", '{"version":1}') else self._json.text

    def has(self, part: str) -> bool:
        """An entry that the user wrote counts too, and so does an outdated one."""
        if part == SERVER:
            return "devtwin" in (self._at(["mcpServers"], dict) or {})
        return any(self._hooks(Hook(part), event) for event in self._host.events[Hook(part)])

    def add(self, part: str) -> bool:
        """Adds the entry, or brings an earlier set-up's up to date. Says whether it did either."""
        before = self._json.text
        if part != SERVER:
            self._add_hook(Hook(part))
        elif self.has(SERVER):
            for key, value in _lacking(
                self._json.data["mcpServers"]["devtwin"], self._host
            ).items():
                self._json.add(["mcpServers", "devtwin"], key, value)
        else:
            self._add(["mcpServers"], "devtwin", server_entry(self._host))
        return self._json.text != before

    def _add_hook(self, hook: Hook) -> None:
        host = self._host
        for event, entry in hook_entries(host, hook, user=self._user).items():
            outdated = _command(host, hook, self._user)
            self._remove([path for path, line in self._hooks(hook, event) if line == outdated])
            if not self._hooks(hook, event):
                if not host.grouped and "version" not in self._json.data:
                    self._json.add([], "version", 1)
                self._add(["hooks", event], None, entry)

    def remove(self, part: str) -> bool:
        """Takes out only what `add` put in. Says whether there was any."""
        if part == SERVER:
            entry = (self._at(["mcpServers"], dict) or {}).get("devtwin")
            ours = _is_our_server(entry, self._host)
            return self._remove([["mcpServers", "devtwin"]] if ours else [])
        found = (self._hooks(Hook(part), event) for event in self._host.events[Hook(part)])
        return self._remove(
            [
                path
                for path, command in chain.from_iterable(found)
                if command.removeprefix(_POSIX_ONLY).startswith(_GUARD)
            ]
        )

    def _remove(self, paths: list[Path]) -> bool:
        for path in reversed(paths):
            self._json.remove(path)
            while (path := path[:-1]) and self._json.is_empty(path):
                # A group with no hooks left goes whole, matcher and all.
                path = path[:-1] if len(path) == 4 else path
                self._json.remove(path)
        return bool(paths)

    def _hooks(self, hook: Hook, event: str) -> list[tuple[Path, str]]:
        """Each command under the event that runs devtwin as that hook, whoever wrote it."""
        return [
            (path, command)
            for path, command in self._commands(["hooks", event])
            if re.search(r"devtwin['\"]?\s+brief\b", command)
            and HOOK_OPTIONS.get(hook, "") in command
        ]

    def _commands(self, event: Path) -> Iterator[tuple[Path, str]]:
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
        fields = (f"{key} = {json.dumps(value)}" for key, value in server_entry(host).items())
        self._table = self._newline.join(["[mcp_servers.devtwin]", *fields, ""])
        if not isinstance(_servers(text), dict):
            raise ValueError("mcp_servers is not a table")

    def has(self, part: str) -> bool:
        return "devtwin" in _servers(self.text)

    def add(self, part: str) -> bool:
        if self.has(part):
            entry = _servers(self.text)["devtwin"]
            if lacking := _lacking(entry, self._host):
                self.text = self._rewritten(lacking)
            return bool(lacking)
        text = self.text + self._newline * bool(self.text) + self._table
        try:
            _servers(text)
        except ValueError:
            # The servers are one inline table, which no later header may extend.
            text = self._rewritten(server_entry(self._host))
        self.text = text
        return True

    def remove(self, part: str) -> bool:
        servers = _servers(self.text)
        if not _is_our_server(entry := servers.pop("devtwin", None), self._host):
            return False
        # Cutting the very lines out keeps the comments below them, which tomlkit would drop.
        text = re.sub(rf"(?:(?<=\n)\r?\n)?{re.escape(self._table)}", "", self.text, count=1)
        with suppress(ValueError):
            if entry == server_entry(self._host) and _servers(text) == servers:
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
            document["mcp_servers"].setdefault("devtwin", tomlkit.inline_table())
            document["mcp_servers"]["devtwin"].update(entry)
        return "\ufeff" * (body != self.text) + tomlkit.dumps(document)


class PluginFile:
    """OpenCode's plugin, which holds the hooks and the server. The whole file is devtwin's."""

    _TEMPLATE = FilePath(__file__).with_name("opencode.js")
    _PARTS = r"const PARTS = \[([^]]*)\]"

    def __init__(self, text: str, *, user: bool) -> None:
        self.text, self._user = text, user
        listed = re.search(self._PARTS, text)
        if text.strip() and not (listed and "`devtwin setup opencode`" in text):
            raise ValueError("it is not the plugin that setup writes")
        self._parts = re.findall(r"\w[\w ]*", listed[1]) if listed else []
        # A formatter's changes do not count.
        self._is_outdated = re.findall(r"\w+", text) != re.findall(r"\w+", self._written())

    def has(self, part: str) -> bool:
        return part in self._parts

    def add(self, part: str) -> bool:
        if is_due := self._is_outdated or not self.has(part):
            self._parts = sorted({*self._parts, part})
            self.text = self._written()
        return is_due

    def remove(self, part: str) -> bool:
        self.text = ""
        return self.has(part)

    def _written(self) -> str:
        text = self._TEMPLATE.read_text(encoding="utf-8")
        text = text.replace("PARTS = []", f"PARTS = {json.dumps(self._parts)}")
        return text.replace("OPTIONS = []", 'OPTIONS = ["--user"]') if self._user else text


Settings = JsonSettings | TomlSettings | PluginFile


def _servers(text: str) -> Any:
    return tomllib.loads(text.removeprefix("\ufeff")).get("mcp_servers", {})
