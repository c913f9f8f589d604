"""The refspec and the pre-push hook, with which plain git carries the board."""

import os
import re
import shlex
import sys
from contextlib import suppress

from devtwin.git.repository import Repository
from devtwin.store.locking import replace_file
from devtwin.store.remote import Remote, check_ref, refspecs

# Standard input is left for the rest of the hook: Git LFS, for one, uploads nothing without it.
HOOK_LINE = 'devtwin pre-push "$@" </dev/null || true'
_MARK = "# Written by devtwin, to publish the board with each push. `devtwin deinit` removes it."
_CONFIG_HOOKS_SINCE = (2, 54)


def set_refspec(repository: Repository, remote: Remote | None) -> None:
    """Leave exactly this remote's refspec in the config."""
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


def remember_ref(repository: Repository, remote: Remote) -> None:
    """Note where on the remote the board lives, for devtwin and for plain git."""
    # A crash between the two must not leave what looks like a wish to move the board back.
    repository.configure("devtwin.remoteRef", remote.ref)
    repository.configure("devtwin.lastRef", remote.ref)
    if remote.name in dict(refspecs(repository)):
        set_refspec(repository, remote)


def _own_hook_path(repository: Repository) -> str:
    return os.path.join(repository.location.common_dir, "hooks", "pre-push")


def _read(path: str) -> str | None:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return "" if os.path.lexists(path) else None


def hook_path(repository: Repository) -> str:
    """The file that runs before a push."""
    if folder := repository.setting("core.hookspath"):
        # Husky generates the files in `_`, and each runs its namesake one folder up.
        folder = re.sub(r"(?<=\.husky)/_/?$", "", os.path.expanduser(folder))
        return os.path.join(repository.root, folder, "pre-push")
    return _own_hook_path(repository)


def _script() -> str:
    # A graphical client's PATH may lack devtwin; -P keeps the worktree off Python's path.
    python = shlex.quote(sys.executable)
    return (
        f'if [ -x {python} ]; then {python} -P -m devtwin pre-push "$@"; '
        'elif command -v devtwin >/dev/null; then devtwin pre-push "$@"; fi; true'
    )


def _is_ours(text: str) -> bool:
    """Once someone has added a line to the hook that devtwin wrote, it is theirs."""
    script = r"if \[ -x [^\n]* fi; true"
    return re.fullmatch(rf"#!/bin/sh\n{re.escape(_MARK)}\n{script}\n", text) is not None


def has_hook(repository: Repository) -> bool:
    path = hook_path(repository)
    calls = re.search(r"(?m)^[^#\n]*devtwin pre-push", _read(path) or "")
    if calls and (os.access(path, os.X_OK) or ".husky" in path):
        return True
    return repository.setting("hook.devtwin.command") is not None and _has_config_hooks(repository)


def _owns_hook_file(repository: Repository) -> bool:
    path = _own_hook_path(repository)
    # A link may lead to hooks that are committed, or that other repositories use too.
    if hook_path(repository) != path or any(map(os.path.islink, (path, os.path.dirname(path)))):
        return False
    return (text := _read(path)) is None or _is_ours(text)


def _has_config_hooks(repository: Repository) -> bool:
    version = re.findall(r"\d+", repository.run("version").out)[:2]
    return tuple(map(int, version)) >= _CONFIG_HOOKS_SINCE


def can_install_hook(repository: Repository) -> bool:
    """Someone else's hook is never edited. Beside it, only a recent git can run a second one."""
    return _owns_hook_file(repository) or _has_config_hooks(repository)


def install_hook(repository: Repository) -> bool:
    """False if the user must add HOOK_LINE to their own hook."""
    if _owns_hook_file(repository):
        script = f"#!/bin/sh\n{_MARK}\n{_script()}\n"
        replace_file(hook_path(repository), [os.fsencode(script)], mode=0o777)
        _remove_config_hook(repository)
    elif repository.setting("hook.devtwin.command") or not has_hook(repository):
        if _has_config_hooks(repository):
            repository.configure("hook.devtwin.event", "pre-push")
            repository.configure("hook.devtwin.command", f"sh -c {shlex.quote(_script())} devtwin")
    return has_hook(repository)


def remove_hook(repository: Repository) -> None:
    if _is_ours(_read(path := _own_hook_path(repository)) or ""):
        with suppress(FileNotFoundError):
            os.remove(path)
    _remove_config_hook(repository)


def _remove_config_hook(repository: Repository) -> None:
    if repository.setting("hook.devtwin.command"):
        repository.configure("--remove-section", "hook.devtwin")
