"""The hooks with which `git push` publishes the board, in places that no other tool wants.

Git LFS, pre-commit, husky and lefthook each expect the file `pre-push` to be theirs. A recent git
also runs hooks that its config names. For an older one, the file `reference-transaction` notices
when a push has updated a remote-tracking branch. A clone that tracks only some branches needs
`pre-push` after all, and takes it unless Git LFS is there: the others make room for themselves.
"""

import os
import re
import shlex
import sys
from contextlib import suppress

from devtwin.git.repository import LOG_REF, TRACKING_PREFIX, Repository
from devtwin.store.locking import replace_file
from devtwin.sync.remote import sync_remote

# Standard input is left for the rest of the hook: Git LFS, for one, uploads nothing without it.
HOOK_LINE = 'devtwin pre-push "$@" </dev/null || true'
_CONFIG_HOOKS_SINCE = (2, 54)
_ON_PUSH, _ON_REFS = "hook.devtwin", "hook.devtwin-refs"
_FILE = "reference-transaction"
_HEAD = "#!/bin/sh\n# Written by devtwin, to {}. `devtwin deinit` removes it.\n"
_PRE_PUSH_HEAD = _HEAD.format("publish the board with each push")
# Once someone has added a line to one of these, it is theirs.
_OUR_PRE_PUSH = re.escape(_PRE_PUSH_HEAD) + r"if \[ .* true\n"
_OUR_FILE = r"(?s)#!/bin/sh\n# Written by devtwin, .*\nexit 0\n"

# A plain fetch into a partial clone leaves the board's blobs behind, and git has no hook for one.
_AFTER_FETCH = f"""\
[ -z "$GIT_NO_LAZY_FETCH" ] || exit 0
tips=$({{ echo "$old $new $ref"; cat; }} |
  sed -n '/ 00* /d; s|^[^ ]* \\([^ ]*\\) {TRACKING_PREFIX}.*/log$|\\1|p')
[ -n "$tips" ] || exit 0
missing=$(git rev-list --objects --missing=print $tips --not {LOG_REF} | sed -n 's/^?//p')
[ -n "$missing" ] || exit 0
remote=$(git config --get-regexp '^remote\\..*\\.fetch$' :{TRACKING_PREFIX} |
  sed 's/^remote.//; s/.fetch .*//; q')
echo "$missing" | git -c fetch.negotiationAlgorithm=noop fetch --quiet --no-tags --no-filter \\
  --no-write-fetch-head --no-auto-gc --no-recurse-submodules --stdin -- "$remote"
"""
_COMMITTED = '[ "$1" = committed ] || exit 0\n'
# This runs on every change of a ref, so it starts no program until it has seen a push, or a fetch
# that names its branch and so skips the refspec. One of many branches comes here once for each,
# and is known by its process and when that began.
_AFTER_TRANSFER = """\
if [ -r /proc/$PPID/cmdline ]; then read -r words </proc/$PPID/cmdline
else words=$(ps -o args= -p $PPID); fi
read -r old new ref
name=${{ref#refs/remotes/}} after=
case ${{words%%push*}} in
*fetch*) case $words in *fetch*"${{name%%/*}}"*"${{name#*/}}"*) after=--fetched;; esac;;
*) case $words in *--no-veri*) ;; *push*) after=--after;; esac;;
esac
if [ -n "$after" ] && [ "$name" != "$ref" ]; then
  push="$PPID $(cut -d' ' -f22 /proc/$PPID/stat 2>/dev/null || ps -o lstart= -p $PPID)"
  last=$(git rev-parse --git-common-dir)/devtwin/last-push
  [ "$(cat "$last" 2>/dev/null)" != "$push" ] || exit 0
  {{ echo "$push" >"$last"; }} 2>/dev/null
  set -- $after "$name"
  {call} </dev/null
  exit 0
fi
"""


def _call() -> str:
    # A graphical client's PATH may lack devtwin; -P keeps the worktree off Python's path.
    python = shlex.quote(sys.executable)
    return (
        f'if [ -x {python} ]; then {python} -P -m devtwin pre-push "$@"; '
        'elif command -v devtwin >/dev/null; then devtwin pre-push "$@"; fi'
    )


def _read(path: str) -> str | None:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return "" if os.path.lexists(path) else None


def _usual_folder(repository: Repository) -> str:
    return os.path.join(repository.location.common_dir, "hooks")


def _folder(repository: Repository) -> str:
    """Where git looks for hooks."""
    typed = os.path.expanduser(repository.setting("core.hookspath") or _usual_folder(repository))
    return os.path.normpath(os.path.join(repository.root, typed))


def _is_ours(path: str) -> bool:
    return not os.path.islink(path) and re.fullmatch(_OUR_FILE, _read(path) or "") is not None


def _may_write_file(repository: Repository, folder: str | None = None) -> bool:
    """Never among hooks that are committed, or that other repositories use too."""
    folder = folder or _folder(repository)
    # Husky generates a folder that ignores itself.
    is_generated = repository.relative(folder) and _read(f"{folder}/.gitignore") in ("*", "*\n")
    is_private = folder == _usual_folder(repository) and not os.path.islink(folder)
    path = os.path.join(folder, _FILE)
    return bool(is_private or is_generated) and (_read(path) is None or _is_ours(path))


def _has_config_hooks(repository: Repository) -> bool:
    version = re.findall(r"\d+", repository.run("version").out)[:2]
    return tuple(map(int, version)) >= _CONFIG_HOOKS_SINCE


def pre_push_path(repository: Repository) -> str:
    """The user's own pre-push hook. Each of husky's runs its namesake one folder up."""
    return os.path.join(re.sub(r"(?<=\.husky)/_$", "", _folder(repository)), "pre-push")


def _runs_devtwin(script: str) -> bool:
    """Whether the script gets as far as a call of a devtwin that is still installed."""
    reached = re.split(r"(?m)^(?:exit|exec) (?!devtwin|[\d<>])|^exit\b", script)[0]
    if not re.search(r"(?m)^[^#\n]*devtwin pre-push", reached):
        return False
    python = re.search(r"if \[ -x (.*?) \]; then \1 -P", reached)
    return any(map(_is_installed, ["devtwin", *(shlex.split(python[1]) if python else ())]))


def _is_installed(program: str) -> bool:
    return any(os.access(os.path.join(folder, program), os.X_OK) for folder in os.get_exec_path())


def _file_runs_devtwin(repository: Repository, name: str) -> bool:
    path = os.path.join(_folder(repository), name)
    script = _read(pre_push_path(repository) if name == "pre-push" else path)
    return os.access(path, os.X_OK) and _runs_devtwin(script or "")


def runs_before_push(repository: Repository) -> bool:
    if _file_runs_devtwin(repository, "pre-push"):
        return True
    command = repository.setting(f"{_ON_PUSH}.command") or ""
    return (
        "pre-push" in repository.config.get(f"{_ON_PUSH}.event", [])
        and repository.is_on(f"{_ON_PUSH}.enabled", default=True)
        and _runs_devtwin(command.replace("'\"'\"'", "'"))
        and _has_config_hooks(repository)
    )


def would_run(repository: Repository) -> bool:
    return runs_before_push(repository) or _file_runs_devtwin(repository, _FILE)


def can_install(repository: Repository) -> bool:
    return _may_write_file(repository) or _has_config_hooks(repository)


def install(repository: Repository) -> None:
    _give_up_pre_push(repository)
    after_fetch = _AFTER_FETCH if repository.clone_filters else ""
    on_refs = f"{_COMMITTED}{_AFTER_TRANSFER.format(call=_call())}{after_fetch}exit 0\n"
    if _has_config_hooks(repository):
        _remove_files(repository)
        if not _file_runs_devtwin(repository, "pre-push"):
            _configure(repository, _ON_PUSH, "pre-push", f"{_call()}; true")
        # The script looks at its parent, which must be git.
        _configure(repository, _ON_REFS, _FILE, on_refs, shell="exec sh")
        return
    if _needs_pre_push(repository) and _read(path := pre_push_path(repository)) is None:
        script = f"{_PRE_PUSH_HEAD}{_call()} || true\n"
        replace_file(path, [os.fsencode(script)], mode=0o777)
    script = _HEAD.format("carry the board") + on_refs
    # Husky's folder is made anew in each worktree, so the usual one keeps a copy.
    for folder in {_usual_folder(repository), _folder(repository)}:
        if _may_write_file(repository, folder):
            replace_file(os.path.join(folder, _FILE), [os.fsencode(script)], mode=0o777)


def _needs_pre_push(repository: Repository) -> bool:
    remote = sync_remote(repository)
    fetched = repository.config.get(f"remote.{remote.name}.fetch", []) if remote else None
    return (
        fetched is not None
        and not any("refs/heads/*:refs/remotes/" in each for each in fetched)
        and _folder(repository) == _usual_folder(repository)
        and _may_write_file(repository)
        and not _is_installed("git-lfs")
    )


def _configure(
    repository: Repository, hook: str, event: str, script: str, shell: str = "sh"
) -> None:
    repository.configure("--replace-all", f"{hook}.event", event)
    repository.configure("--unset-all", f"{hook}.enabled")
    repository.configure(f"{hook}.command", f"{shell} -c {shlex.quote(script)} devtwin")


def is_displaced(repository: Repository) -> bool:
    """Whether the hook is in another tool's place, or in a folder that git has left for husky's.

    A hook that is simply gone is not: someone may have removed it on purpose.
    """
    usual, folder = _usual_folder(repository), _folder(repository)
    if _holds_pre_push(repository):
        return not (_needs_pre_push(repository) and _is_ours(os.path.join(usual, _FILE)))
    is_left_behind = folder != usual and _is_ours(os.path.join(usual, _FILE))
    return is_left_behind and _read(f"{folder}/{_FILE}") is None and _may_write_file(repository)


def _holds_pre_push(repository: Repository) -> bool:
    script = _read(os.path.join(_usual_folder(repository), "pre-push")) or ""
    return script.startswith(_PRE_PUSH_HEAD) and bool(re.fullmatch(_OUR_PRE_PUSH, script))


def keeps_lfs_out(repository: Repository) -> bool:
    uses_lfs = os.path.isdir(os.path.join(repository.location.common_dir, "lfs"))
    return (
        uses_lfs
        and _folder(repository) == _usual_folder(repository)
        and _holds_pre_push(repository)
    )


def _give_up_pre_push(repository: Repository) -> None:
    """Remove our pre-push hook, and let Git LFS have the place that it was kept from."""
    if _holds_pre_push(repository):
        lfs_waits = keeps_lfs_out(repository)
        with suppress(FileNotFoundError):
            os.remove(os.path.join(_usual_folder(repository), "pre-push"))
        if lfs_waits:
            repository.run("lfs", "update")


def _remove_files(repository: Repository) -> None:
    for folder in {_usual_folder(repository), _folder(repository)}:
        if _is_ours(path := os.path.join(folder, _FILE)):
            os.remove(path)


def remove(repository: Repository) -> None:
    _give_up_pre_push(repository)
    _remove_files(repository)
    for hook in (_ON_PUSH, _ON_REFS):
        if repository.setting(f"{hook}.command"):
            repository.configure("--remove-section", hook)
