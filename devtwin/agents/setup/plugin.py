"""The hooks, the server and the skills as a Claude Code plugin or a Gemini CLI extension."""

import json
import os
from pathlib import Path

from devtwin.agents.hosts import HOSTS, Hook
from devtwin.agents.setup.entries import hook_entries, server_entry
from devtwin.agents.setup.install import skill_files
from devtwin.model.errors import invalid
from devtwin.model.version import VERSION
from devtwin.store.locking import replace_file

MANIFESTS = {"claude": ".claude-plugin/plugin.json", "gemini": "gemini-extension.json"}
_ABOUT = {
    "name": "devtwin",
    "version": VERSION,
    "description": "A brief for coding agents: records, tasks and questions that live in git",
}


def write_plugin(host: str, folder: str, *, stop: bool = False) -> None:
    manifest, files = Path(folder, MANIFESTS[host]), _files(host, stop)
    is_empty = not os.path.exists(folder) or set(os.listdir(folder)) <= {".git"}
    if not is_empty and not (manifest.is_file() and b'"name": "devtwin"' in manifest.read_bytes()):
        raise invalid(f"{folder} holds other files; name a new or empty folder")
    for name, text in files.items():
        replace_file(os.path.join(folder, name), [text.encode()])


def _files(name: str, stop: bool) -> dict[str, str]:
    host = HOSTS[name]
    hooks = {
        event: [entry]
        for hook in host.events
        if stop or hook != Hook.STOP
        # A plugin runs in every repository, as a user's own hooks do.
        for event, entry in hook_entries(host, hook, user=True).items()
    }
    # Gemini lets no extension trust its own server.
    server = {key: value for key, value in server_entry(host).items() if key != "trust"}
    manifest: dict[str, object] = {**_ABOUT, "mcpServers": {"devtwin": server}}
    data = {MANIFESTS[name]: manifest, "hooks/hooks.json": {"hooks": hooks}}
    if name == "claude":
        manifest["author"] = owner = {"name": "devtwin"}
        data[".claude-plugin/marketplace.json"] = {
            "name": "devtwin",
            "description": _ABOUT["description"],
            "owner": owner,
            "plugins": [{**_ABOUT, "source": "./"}],
        }
    skills = {f"skills/{path}": text for path, text in skill_files().items()}
    return {path: json.dumps(each, indent=2) + "\n" for path, each in data.items()} | skills
