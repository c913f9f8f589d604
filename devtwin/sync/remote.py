"""Which remote carries the board, and under which ref."""

import re
from typing import NamedTuple

from devtwin.git.repository import LOG_REF, TRACKING_PREFIX, Repository
from devtwin.model.errors import Code, DevtwinError, invalid
from devtwin.model.remedy import Remedy
from devtwin.model.text import is_off

#: The setting that names the URL with which this clone shares the board.
HOME = "devtwin.home"
NOT_TRACKING = f"^{TRACKING_PREFIX}*"
BRANCH_REMEDY = "git config devtwin.remoteRef refs/heads/devtwin && devtwin sync"


class Remote(NamedTuple):
    name: str
    ref: str = LOG_REF

    @property
    def tracking_ref(self) -> str:
        return f"{TRACKING_PREFIX}{self.name}/log"

    @property
    def refspec(self) -> str:
        # Without a `*`, `git pull` would fail for as long as the remote lacks the ref.
        if self.ref == LOG_REF:
            return f"+refs/devtwin/*:{TRACKING_PREFIX}{self.name}/*"
        return f"+{self.ref}*:{self.tracking_ref}*"


def is_local_only(repository: Repository) -> bool:
    return is_off(repository.setting("devtwin.sync"))


def is_carried(repository: Repository) -> bool:
    """Whether plain git should carry the board. After `deinit`, only `sync` does."""
    return not is_local_only(repository) and repository.setting("devtwin.sync") != "manual"


def has_joined(repository: Repository) -> bool:
    """False where the board is absent, or was only fetched, as by `check` in a fresh checkout."""
    marks = ("devtwin.clone", "devtwin.scope")
    return any(map(repository.setting, marks)) or bool(refspecs(repository))


def patience(repository: Repository) -> float:
    """How many seconds one fetch or push may take."""
    typed = repository.setting("devtwin.timeout") or "60"
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", typed) or not float(typed):
        raise invalid(
            f"devtwin.timeout is no number of seconds: {typed!r}",
            remedy="git config devtwin.timeout 60",
        )
    return float(typed)


def remote_names(repository: Repository) -> list[str]:
    keys = (key for key in repository.config if key.startswith("remote.") and key.endswith(".url"))
    return [key[7:-4] for key in keys if not key.startswith("remote.-")]


def refspecs(repository: Repository) -> list[tuple[str, str]]:
    """Devtwin's fetch refspecs, each with the name of its remote."""
    return [
        (name, refspec)
        for name in remote_names(repository)
        for refspec in repository.config.get(f"remote.{name}.fetch", [])
        if f":{TRACKING_PREFIX}" in refspec or refspec == NOT_TRACKING
    ]


def usual_remote_name(repository: Repository) -> str | None:
    """The remote that would carry the board, if one stands out."""
    names = remote_names(repository)
    if chosen := repository.setting("devtwin.remote"):
        choices = [chosen]
    else:
        choices = [name for name, _ in refspecs(repository)] + ["origin"]
        choices += names if len(names) == 1 else []
    return next((choice for choice in choices if choice in names), None)


def sync_remote(repository: Repository, name: str | None = None) -> Remote | None:
    """The remote that `sync` would use. None if the board is local, or no remote stands out."""
    name = None if is_local_only(repository) else name or usual_remote_name(repository)
    return Remote(name, _remote_ref(repository)) if name else None


def required_remote(repository: Repository) -> Remote:
    if remote := sync_remote(repository):
        return remote
    if is_local_only(repository):
        raise DevtwinError(
            Code.LOCAL_ONLY, "this board was set to stay local", remedy=Remedy("init", sync=True)
        )
    if names := remote_names(repository):
        raise DevtwinError(
            Code.NO_REMOTE,
            f"choose which remote carries the board: {', '.join(names)}",
            remedy=f"git config devtwin.remote {names[0]} && devtwin sync",
        )
    raise DevtwinError(
        Code.NO_REMOTE,
        "this repository has no remote, so the board is only here",
        remedy="git remote add origin URL && devtwin sync",
    )


def _remote_ref(repository: Repository) -> str:
    ref = repository.setting("devtwin.remoteref") or LOG_REF
    return ref if ref.startswith("refs/") else f"refs/heads/{ref}"


def last_ref(repository: Repository) -> str:
    """Where this clone last found the board. Another devtwin.remoteRef asks to move it."""
    ref = repository.setting("devtwin.lastref") or ""
    return ref if is_ref(ref) else LOG_REF


def is_ref(name: str) -> bool:
    plain = len(name) <= 200 and re.fullmatch(r"refs(/\w[\w.-]*){2,}", name)
    return bool(plain) and not re.search(r"\.\.|\.lock(/|$)|\.$", name)


def check_ref(remote: Remote) -> None:
    if not is_ref(remote.ref):
        raise invalid(f"devtwin.remoteRef is no ref: {remote.ref!r}", remedy=BRANCH_REMEDY)
