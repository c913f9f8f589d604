"""The board as one clone sees it: what its refs hold, and what only its own logs hold.

Sharing works on the log in git alone, and so cannot send anything else.
"""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING, NamedTuple

from devtwin.model.errors import Code, DevtwinError, damaged
from devtwin.store import layout
from devtwin.store.git_log import OWN, PRIVATE, GitLog
from devtwin.store.log import File, Gate, Tips, UnknownTipError

if TYPE_CHECKING:
    from devtwin.store.tombstones import Erased

#: The `via` of a purge.
PURGE = "purge"
# A reader that cannot mend the refs by then reads the own log beside them instead.
_READER_WAIT_SECONDS = 2
_CANNOT_MEND = (Code.READ_ONLY, Code.BUSY, Code.WRITE_FAILED)


class _Parts(NamedTuple):
    git: list[str]
    own: list[str]
    private: list[str]


class _OvertakenError(Exception):
    pass


def _parts(tips: Collection[str]) -> _Parts:
    own, private = ([tip for tip in tips if tip.startswith(name)] for name in (OWN, PRIVATE))
    return _Parts([tip for tip in tips if tip not in own + private], own, private)


def _in_git(tips: Tips) -> Tips:
    return {ref: tip for ref, tip in tips.items() if ref not in (OWN, PRIVATE)}


def _only(tips: Tips, name: str) -> Tips:
    return {name: tips[name]} if name in tips else {}


class CloneLog:
    def __init__(self, git: GitLog) -> None:
        self.git = git
        self.checkpoint_path = git.checkpoint_path
        self._lately: dict[File, bytes] = {}

    def tips(self) -> Tips:
        tips = self.git.tips_unless_damaged()
        return self.keep({}) if tips is None else self._with_own_logs(tips)

    def _with_own_logs(self, tips: Tips) -> Tips:
        git = self.git
        private = git.private.tips() if git.has_private_log else {}
        return tips | (git.own.tips() if git.is_local else {}) | private

    def keep(self, tips: Tips) -> Tips:
        git = self.git
        try:
            return self._with_own_logs(git.keep(_in_git(tips), _READER_WAIT_SECONDS))
        except DevtwinError as error:
            if error.code not in _CANNOT_MEND:
                raise
        readable = {ref: tip for ref, tip in _in_git(tips).items() if git.has_trees(tip)}
        return self._with_own_logs(readable) | {OWN: OWN} | git.own.tips()

    def knows(self, tip: str) -> bool:
        """Whether what is new since that tip can be told."""
        git = self.git
        if not _parts([tip]).git or git.own.noted_lately(tip):
            return True
        return git.objects.has(tip) or bool(git.own.tip_noting(tip))

    def news(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        """As `added`, but from the end of the safety copy if it can, which spares opening git.

        A record's content may then be among the files though it was there before.
        """
        now, then = _parts(tips), _parts(since)
        if not (now.own or then.own) and now.private == then.private:
            files = self.git.own.added_lately(now.git, then.git)
            if files is not None and not any(layout.is_tombstone(file.path) for file in files):
                self._lately = files
                return list(files)
        return self.added(tips, since)

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        if set(tips) <= set(since):
            return []
        now, then, git = _parts(tips), _parts(since), self.git
        files = self._shared(now, then)
        if now.private:
            files += git.private.added(now.private, list(filter(git.private.has, then.private)))
        return files

    def _shared(self, now: _Parts, then: _Parts) -> list[File]:
        git, own = self.git, self.git.own
        # The bare name stands for an own log that does not exist yet.
        own_tips = [tip for tip in now.own if tip != OWN]
        if not (now.own or then.own):
            with suppress(UnknownTipError):
                files = [f for f in git.added(now.git, then.git) if not layout.is_private(f.path)]
                if not (then.git and any(layout.is_tombstone(file.path) for file in files)):
                    return files
        elif not (now.git or then.git):
            return own.added(own_tips, list(filter(own.has, then.own)))
        files = git.added(now.git, ())
        there = {file.path for file in files}
        files += [file for file in own.added(own_tips, ()) if file.path not in there]
        erased, had = self._erased(files), self._paths(then)
        # A replacement is no news to one who had its original.
        had |= {heir for path in had if path in erased for heir in erased.replacements(path)}
        had.update(erased)
        return [file for file in files if not (file.path in had or layout.is_private(file.path))]

    def _paths(self, at: _Parts) -> set[str]:
        """Git may have lost a tip. The own log still knows which files it had."""
        git, own = self.git, self.git.own
        files = own.added(list(filter(own.has, at.own)), ())
        for tip in at.git:
            try:
                files += git.added([tip], ())
            except UnknownTipError:
                if (noting := own.tip_noting(tip)) is None:
                    raise
                files += own.added([noting], ())
        return {file.path for file in files}

    def _erased(self, files: list[File]) -> "Erased":
        from devtwin.store.tombstones import Erased

        read = ((f.path, self.read(f)) for f in files if layout.is_tombstone(f.path))
        return Erased(read, self.aliases())

    def aliases(self) -> dict[str, str]:
        return self.git.aliases()

    def find(self, tips: Tips, path: str) -> list[File]:
        git = self.git
        if layout.is_private(path):
            return git.private.find(_only(tips, PRIVATE), path)
        own = git.own.find(_only(tips, OWN), path) if tips.get(OWN, OWN) != OWN else []
        return git.find(_in_git(tips), path) + own

    def read(self, file: File) -> bytes | None:
        git = self.git
        if file in self._lately:
            return self._lately.pop(file)
        if file.id.startswith((OWN, PRIVATE)):
            return (git.own if file.id.startswith(OWN) else git.private).read(file)
        if (data := git.read(file)) is not None:
            return data
        copies = map(git.own.read, git.own.find(git.own.tips(), file.path))
        return next((each for each in copies if each and layout.is_genuine(file.path, each)), None)

    def unshared(self, tips: Tips) -> int | None:
        return self.git.unshared(_in_git(tips))

    def lock(self) -> AbstractContextManager[object]:
        return self.git.lock()

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        git, after = self.git, dict(tips)
        private = {path: data for path, data in files.items() if layout.is_private(path)}
        shared = {path: data for path, data in files.items() if path not in private}
        if OWN in tips and (_in_git(tips) or not git.is_local):
            git.keep(_in_git(tips))
            return None
        if erases := any(map(layout.is_tombstone, files)):
            self._begin_erasing(tips, files, message)

        def share(_: str = "") -> None:
            if shared:
                if (moved := self._append_shared(tips, shared, message, gate, erases)) is None:
                    raise _OvertakenError
                after.update(moved)

        try:
            # Inside the private write, so that a failure of either leaves neither.
            if not private:
                share()
            elif moved := git.private.append(_only(tips, PRIVATE), private, gate=share):
                after.update(moved)
            else:
                return None
        except _OvertakenError:
            return None
        return self._with_own_logs(git.keep(_in_git(after))) if erases else after

    def _begin_erasing(self, tips: Tips, files: Mapping[str, bytes], message: str) -> None:
        from devtwin.store import erasing
        from devtwin.store.tombstones import Erased

        erased = Erased(files.items(), self.aliases())
        gone = (f for path in erased if not layout.is_private(path) for f in self.find(tips, path))
        blobs = [self.git.objects.blob_id(self.read(file) or b"\0") for file in gone]
        erasing.begin(self.git, blobs, erased.tombstones if message == PURGE else ())

    def _append_in_git(
        self, tips: Tips, files: dict[str, bytes], message: str, gate: Gate | None
    ) -> Tips | None:
        from devtwin.git.objects import MissingObjectError

        try:
            return self.git.append(tips, files, message, gate)
        except (MissingObjectError, UnknownTipError) as error:
            from devtwin.store.keeping import mend

            # A read of an unchanged board opens no tree, and so has not met this damage.
            if mend(self.git) == tips:
                raise damaged(f"git lacks its object {error}") from None
        return None

    def _append_shared(
        self, tips: Tips, files: dict[str, bytes], message: str, gate: Gate | None, erases: bool
    ) -> Tips | None:
        git, own, before = self.git, self.git.own, _in_git(tips)
        if git.is_local:
            return own.append(_only(tips, OWN), files, message, gate)
        moved = self._append_in_git(before, files, message, gate)
        # Git has the write on disk by now, so it counts even if it cannot be copied.
        with suppress(OSError, DevtwinError), own.lock():
            if moved and not erases and (note := own.end().note) != moved:
                own.append(own.tips(), files, note=moved if note == before else {}, durable=False)
        return moved
