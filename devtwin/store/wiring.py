"""The refspec and the pre-push hook, with which plain git carries the board."""

import os
import re
import shlex
import sys
from contextlib import suppress

from devtwin.git.repository import Repository
from devtwin.store.locking import replace_file
from devtwin.store.remote import Remote, check_ref, refspecs

HOOK_LINE = 'devtwin pre-push "$@" || true'
_MARK = "# Written by devtwin, to publish the board with each push. `devtwin deinit` removes it."
_CONFIG_HOOKS_SINCE = (2, 54)


def set_refspec(repository: Repository, remote: Remote | None) -> bool:
    """Leave exactly this remote's refspec in the config. Says whether it is new there."""
    wanted = [(remote.name, remote.refspec)] if remote else []
    present = refspecs(repository)
    if remote:
        check_ref(remote)
    for name, refspec in set(present) - set(wanted):
        repository.configure("--fixed-value", "--unset-all", f"remote.{name}.fetch", refspec)
    for name, refspec in set(wanted) - set(present):
        # Unlike --add, this leaves one copy when two processes get here at once.
        repository.configure(
            "--fixed-value", "--replace-all", f"remote.{name}.fetch", refspec, refspec
        )
    return not set(wanted) <= set(present)


def _own_hook_path(repository: Repository) -> str:
    return os.path.join(repository.location.common_dir, "hooks", "pre-push")


def _read(path: str) -> str | None:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return "" if os.path.lexists(path) else None


def hook_path(repository: Repository) -> str:
    """The file that git runs before a push."""
    if folder := repository.setting("core.hookspath"):
        return os.path.join(repository.root, os.path.expanduser(folder), "pre-push")
    return _own_hook_path(repository)


def _script() -> str:
    # A graphical client's PATH may lack devtwin; -P keeps the worktree off Python's path.
    python = shlex.quote(sys.executable)
    return (
        f'if [ -x {python} ]; then {python} -P -m devtwin pre-push "$@"; '
        'elif command -v devtwin >/dev/null; then devtwin pre-push "$@"; fi; true'
    )


def has_hook(repository: Repository) -> bool:
    path = hook_path(repository)
    text = _read(path) or ""
    by_file = "devtwin pre-push" in text and (_MARK not in text or os.access(path, os.X_OK))
    return by_file or repository.setting("hook.devtwin.command") is not None


def _owns_hook_file(repository: Repository) -> bool:
    text = _read(path := hook_path(repository))
    return path == _own_hook_path(repository) and (text is None or _MARK in text)


def can_install_hook(repository: Repository) -> bool:
    """Someone else's hook is never edited. Beside it, only a recent git can run a second one."""
    if _owns_hook_file(repository):
        return True
    version = re.findall(r"\d+", repository.run("version").out)[:2]
    return tuple(map(int, version)) >= _CONFIG_HOOKS_SINCE


def install_hook(repository: Repository) -> bool:
    """False if the user must add HOOK_LINE to their own hook."""
    if _owns_hook_file(repository):
        script = f"#!/bin/sh\n{_MARK}\n{_script()}\n"
        replace_file(hook_path(repository), [os.fsencode(script)], mode=0o777)
    elif not has_hook(repository) and can_install_hook(repository):
        repository.configure("hook.devtwin.event", "pre-push")
        repository.configure("hook.devtwin.command", f"sh -c {shlex.quote(_script())} devtwin")
    return has_hook(repository)


def remove_hook(repository: Repository) -> None:
    if _MARK in (_read(path := _own_hook_path(repository)) or ""):
        with suppress(FileNotFoundError):
            os.remove(path)
    if repository.setting("hook.devtwin.command"):
        repository.configure("--remove-section", "hook.devtwin")
