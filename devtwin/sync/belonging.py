"""Keeps the board from a URL that is new to it, and another project's board from this one.

A clone's *home* is the URL that it was told to share the board with, or found the board at.
"""

import os
from typing import NamedTuple

from devtwin.git.repository import LOG_REF, Repository
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.remedy import Remedy
from devtwin.store import identity, layout
from devtwin.store.git_log import GitLog
from devtwin.store.log import Tips
from devtwin.sync import urls
from devtwin.sync.remote import HOME

# The home of a clone that shared its board before homes were noted, with a URL now unknown.
_ELSEWHERE = "unknown"
# Finding the first commit reads all of history, and a board can do without.
_ROOT_SECONDS = 2


class Consent(NamedTuple):
    #: The board may go to its first remote: the user has asked to share it.
    first_url: bool = False
    new_url: bool = False
    other_board: bool = False


class Belonging:
    def __init__(self, log: GitLog, remote_name: str, consent: Consent) -> None:
        self._log, self._name, self._consent = log, remote_name, consent
        self._repository = log.repository
        self._place = urls.fetch_place(self._repository, remote_name)

    @property
    def is_home(self) -> bool:
        return self._repository.setting(HOME) == self._place

    def before_fetch(self, tips: Tips) -> None:
        """A fetch from an empty remote prunes the only sign that the board was ever shared."""
        if not self._repository.setting(HOME) and tips.keys() - {LOG_REF}:
            self._settle(_ELSEWHERE)

    def admit(self, tracking_ref: str, tip: str) -> None:
        """Make the fetched board part of this one, or drop it and raise."""
        local = self._repository.tips().get(LOG_REF)
        if local and identity.is_stranger(self._log, local, tip):
            if not self._consent.other_board and not self._was_begun_here_too(local, tip):
                self._repository.run("update-ref", "-d", tracking_ref, tip)
                raise DevtwinError(
                    Code.FOREIGN_BOARD,
                    f"not synced: {self._name} ({self._place}) holds another board than this "
                    "clone's. Check the remote's URL; to make one board of the two, for good",
                    remedy=Remedy("sync", accept_board=True),
                )
            identity.adopt(self._log, tip)
        self.found_here()

    def found_here(self) -> None:
        self._settle(self._place)

    def _was_begun_here_too(self, local: str, tip: str) -> bool:
        """Whether the two boards come from two `init`s of one repository."""
        log = self._log
        if not self.is_home and self._repository.setting(HOME) not in (None, _ELSEWHERE):
            return False
        if self.is_home and _names_remote(log, tip, self._place):
            return True
        if (shares_root := _shares_root(log, local, tip)) is not None:
            return shares_root
        return self.is_home or bool(_first_projects(log, local) & _first_projects(log, tip))

    def may_publish(self) -> bool:
        """A URL that the user has consented to becomes the home."""
        is_first = self._consent.first_url and not self._repository.setting(HOME)
        if is_first or self._consent.new_url:
            self.found_here()
        return self.is_home

    def require_home(self) -> None:
        if not self.may_publish():
            raise DevtwinError(
                Code.NEW_URL,
                f"not synced: {self._name} ({self._place}) does not hold this board, so nothing "
                "was sent. To publish all of it to everyone who can read that remote",
                remedy=Remedy("sync", accept_url=bool(self._repository.setting(HOME))),
            )

    def _settle(self, home: str) -> None:
        if self._repository.setting(HOME) != home:
            with self._log.lock():
                self._repository.configure(HOME, home)


def is_of_this_board(log: GitLog, remote_name: str, offer: str) -> bool:
    """An offer holds none of the board's entries, so only its identity files can tell."""
    local, place = log.tips()[LOG_REF], urls.fetch_place(log.repository, remote_name)
    is_known = _names_remote(log, offer, place) or not identity.is_stranger(log, local, offer)
    return is_known or bool(_shares_root(log, local, offer))


def _paths(log: GitLog, tip: str, folder: str) -> set[str]:
    return {file.path for file in identity.files_in(log, tip, folder)}


def _names_remote(log: GitLog, tip: str, place: str) -> bool:
    return identity.remote_file(place).keys() <= _paths(log, tip, identity.REMOTES)


def _shares_root(log: GitLog, local: str, tip: str) -> bool | None:
    """None if one of the two does not know its code's first commit."""
    theirs = _paths(log, tip, identity.ROOTS)
    ours = _paths(log, local, identity.ROOTS) | set(_root_file(log.repository))
    return bool(theirs & ours) if theirs and ours else None


def identify(log: GitLog, remote_name: str | None, local: str | None = None) -> None:
    """Add the files by which a board that was begun apart is known to be of this repository."""
    repository = log.repository
    files = identity.remote_file(urls.fetch_place(repository, remote_name)) if remote_name else {}
    if (local := local or log.tips().get(LOG_REF)) is None:
        return
    if files and files.keys() <= _paths(log, local, identity.REMOTES):
        return
    if not _paths(log, local, identity.ROOTS):
        files |= _root_file(repository)
    if files:
        with log.lock():
            while log.append(log.tips(), files, "identity") is None:
                pass


def _root_file(repository: Repository) -> dict[str, bytes]:
    """None in a shallow clone, whose first commit is merely where it was cut."""
    if os.path.exists(os.path.join(repository.location.common_dir, "shallow")):
        return {}
    walk = repository.start("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    root = walk.wait(_ROOT_SECONDS).out.strip()
    return identity.root_file(root) if root else {}


def _first_projects(log: GitLog, tip: str) -> set[str]:
    """What the first write bound, which is all that a board of format 1 says of itself."""
    from devtwin.model.events import ProjectBind
    from devtwin.store.reader import Reader

    first = min((file for file in log.added([tip], ()) if layout.is_entry(file.path)), default=None)
    events = Reader(log, {tip: tip}).entry(first).events if first else []
    return {each.event.id for each in events if isinstance(each.event, ProjectBind)}
