"""The refspec and the hooks, with which plain git carries the board."""

import os
import re
import shlex
import sys
from contextlib import suppress

from devtwin.git.repository import LOG_REF, TRACKING_PREFIX, Repository
from devtwin.store.locking import replace_file
from devtwin.sync.remote import Remote, check_ref, refspecs

# Standard input is left for the rest of the hook: Git LFS, for one, uploads nothing without it.
HOOK_LINE = 'devtwin pre-push "$@" </dev/null || true'
_MARK = "# Written by devtwin, to publish the board with each push. `devtwin deinit` removes it."
_CONFIG_HOOKS_SINCE = (2, 54)
# A plain fetch into a partial clone leaves the board's blobs behind, and git has no hook for a
# fetch. This one runs on every change of a ref, so it is plain shell and only in such clones.
_AFTER_FETCH = f"""\
#!/bin/sh
# Written by devtwin, to complete the board after a fetch. `devtwin deinit` removes it.
[ "$1" = committed ] && [ -z "$GIT_NO_LAZY_FETCH" ] || exit 0
tips=$(sed -n '/ 00* /d; s|^[^ ]* \\([^ ]*\\) {TRACKING_PREFIX}.*/log$|\\1|p')
[ -n "$tips" ] || exit 0
missing=$(git rev-list --objects --missing=print $tips --not {LOG_REF} | sed -n 's/^?//p')
[ -n "$missing" ] || exit 0
remote=$(git config --get-regexp '^remote\\..*\\.fetch$' :{TRACKING_PREFIX} |
  sed 's/^remote.//; s/.fetch .*//; q')
echo "$missing" | git -c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-filter \\
  --no-write-fetch-head --no-auto-gc --no-recurse-submodules --stdin -- "$remote"
exit 0
"""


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


def _own_hook_path(repository: Repository, name: str = "pre-push") -> str:
    return os.path.join(repository.location.common_dir, "hooks", name)


def _has_own_hooks(repository: Repository) -> bool:
    """A link may lead to hooks that are committed, or that other repositories use too."""
    linked = os.path.islink(os.path.dirname(_own_hook_path(repository)))
    return not linked and not repository.setting("core.hookspath")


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
    if not _has_own_hooks(repository) or os.path.islink(path):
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
    after_fetch = _own_hook_path(repository, "reference-transaction")
    if repository.clone_filters and _has_own_hooks(repository) and _read(after_fetch) is None:
        replace_file(after_fetch, [_AFTER_FETCH.encode()], mode=0o777)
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
    if _read(path := _own_hook_path(repository, "reference-transaction")) == _AFTER_FETCH:
        os.remove(path)
    _remove_config_hook(repository)


def _remove_config_hook(repository: Repository) -> None:
    if repository.setting("hook.devtwin.command"):
        repository.configure("--remove-section", "hook.devtwin")
