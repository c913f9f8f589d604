"""Reads package.json."""

import json
from collections.abc import Collection

from devtwin.onboarding.fitting import listed, short
from devtwin.onboarding.manifest import Manifest, requirement, table_at, text_at, texts_at
from devtwin.onboarding.reading import UnreadableError
from devtwin.onboarding.tasks import task_lines

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "pnpm-workspace.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_LIFECYCLE = ("prepare", "publish", "publishOnly", "pack", "install", "version")


def read_package(text: str, names: Collection[str]) -> Manifest:
    try:
        package = json.loads(text)
    except ValueError as error:
        raise UnreadableError(f"it is not valid JSON: {short(str(error), 160)}") from None
    if not isinstance(package, dict):
        raise UnreadableError("it does not hold a JSON object")
    manager, _, version = text_at(package, "packageManager").partition("@")
    if manager not in ("npm", "pnpm", "yarn", "bun"):
        manager = next((tool for lock, tool in _LOCK_FILES.items() if lock in names), "npm")
        version = ""
    scripts = _scripts(package)
    members = texts_at(package, "workspaces") or texts_at(package, "workspaces", "packages")
    return Manifest(
        name=text_at(package, "name"),
        description=text_at(package, "description"),
        requires=requirement("Node", text_at(package, "engines", "node"))
        + requirement(manager, version.partition("+")[0] or text_at(package, "engines", manager)),
        commands=(f"{manager} install", *task_lines(f"{manager} run", scripts)) if scripts else (),
        notes=(f"Workspaces: {listed(members, 100)}",) if members else (),
    )


def _scripts(package: object) -> dict[str, str]:
    """The scripts that people run, without the hooks that run by themselves."""
    scripts = table_at(package, "scripts")
    hooked = {*scripts, *_LIFECYCLE}
    hooks = {*_LIFECYCLE, *(when + name for name in hooked for when in ("pre", "post"))}
    return {
        name: script
        for name, script in sorted(scripts.items())
        if isinstance(script, str)
        and name not in hooks
        and name[:1].isalnum()
        and "no test specified" not in script
    }
