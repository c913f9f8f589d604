"""The log as commits under refs/devtwin/log, read together with what has been fetched."""

import errno
import json
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from devtwin.git import refs
from devtwin.git.repository import LOG_REF, Repository
from devtwin.model import limits
from devtwin.model.errors import Code, DevtwinError
from devtwin.store import layout
from devtwin.store.identity import without_strangers
from devtwin.store.locking import WAIT_SECONDS, ReentrantLock, is_locked
from devtwin.store.log import File, Gate, Tips, UnknownTipError

# dulwich takes a third of a command's time to import, and a read of an unchanged board needs none.
if TYPE_CHECKING:
    from devtwin.git.objects import NewObjects, Objects
    from devtwin.store.file_log import FileLog

COMMIT_PREFIX = "devtwin: "
#: The names of this clone's own logs: the safety copy, and what is private.
OWN, PRIVATE = "own", "private"
#: The local file that exists while an erasure is under way.
UNFINISHED = "erasing.json"
#: The local file that says which purged files the aliases in tombstones stand for.
ALIASES = "aliases.json"
_ELSEWHERE = "elsewhere.txt"
_MERGED = "merged-tips"
_MENDING_SECONDS = 2
_SAVE_TRIES = 20

T = TypeVar("T")


class GitLog:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.checkpoint_path: str | None = repository.local_file("checkpoint.jsonl")
        self.lock_wait: float = WAIT_SECONDS
        self._lock = ReentrantLock(repository.local_file("lock"))
        #: Blobs that were read a moment ago and are about to be read once more.
        self.just_read: dict[str, bytes] = {}

    @cached_property
    def objects(self) -> "Objects":
        from devtwin.git.objects import Objects

        return Objects(self.repository)

    def new_objects(self) -> "NewObjects":
        from devtwin.git.objects import NewObjects

        return NewObjects(self.objects)

    def forget_objects(self) -> None:
        """Drop what is remembered of objects, since some have been removed."""
        self.__dict__.pop("objects", None)
        self.just_read = {}

    @cached_property
    def own(self) -> "FileLog":
        return self._file_log(OWN)

    @cached_property
    def private(self) -> "FileLog":
        return self._file_log(PRIVATE)

    def _file_log(self, name: str) -> "FileLog":
        from devtwin.store.file_log import FileLog

        return FileLog(self.repository.local_file(f"{name}.log"), name, self.aliases)

    def aliases(self) -> dict[str, str]:
        with suppress(OSError, ValueError), open(self.repository.local_file(ALIASES)) as file:
            return dict(json.load(file))
        return {}

    def note_elsewhere(self, paths: Collection[str]) -> None:
        """Others keep these files, whatever the fetched refs come to show. A purge names them."""
        if paths:
            with open(self.repository.local_file(_ELSEWHERE), "ab") as file:
                file.write("".join(f"\n{path}" for path in paths).encode(errors="replace"))

    def noted_elsewhere(self) -> list[str]:
        with suppress(OSError), open(self.repository.local_file(_ELSEWHERE), "rb") as file:
            return file.read().decode(errors="replace").split("\n")
        return []

    @property
    def has_private_log(self) -> bool:
        return os.path.exists(self.repository.local_file(f"{PRIVATE}.log"))

    @property
    def is_local(self) -> bool:
        """Whether the board is to stay in this clone, and so lives in the own log alone."""
        return not self.repository.is_on("devtwin.sync", default=True)

    @property
    def is_erasing(self) -> bool:
        return os.path.exists(self.repository.local_file(UNFINISHED))

    def _patiently(self, read: Callable[[], T]) -> T:
        """`git gc --prune=now` can delete a write's objects. Wait for it to restore them."""
        deadline = time.monotonic() + _MENDING_SECONDS
        while True:
            with suppress(DevtwinError, UnknownTipError):
                return read()
            others_write = not self._lock.is_ours and is_locked(self._lock.path)
            if not others_write or time.monotonic() > deadline:
                return read()
            time.sleep(0.01)

    def tips(self) -> Tips:
        tips = without_strangers(self, self._patiently(self.repository.tips))
        if any("tree:" in each for each in self.repository.clone_filters):
            local, _ = split_tips(tips)
            return {ref: tip for ref, tip in tips.items() if self.has_trees(tip, local)}
        return tips

    def has_trees(self, tip: str, since: Collection[str] = ()) -> bool:
        """A plain fetch into a treeless clone brings commits alone, and `sync` brings the rest."""
        try:
            self.added([tip], since)
        except UnknownTipError:
            return False
        return True

    def keep(self, tips: Tips, wait: float | None = None) -> Tips:
        # The usual case, for which no more need be loaded.
        if tips and tips == self.own.end().note and not (self.is_local or self.is_erasing):
            return tips
        from devtwin.store.keeping import keep

        return keep(self, tips, wait)

    def tips_unless_damaged(self) -> Tips | None:
        """None if the refs are damaged, and the own log can put them back."""
        try:
            return self.tips()
        except DevtwinError as error:
            if error.code != Code.STORE_DAMAGED or not self.own.tips():
                raise
        return None

    def kept_tips(self) -> Tips:
        """The tips, after any repair: the only ones that may be merged or pushed."""
        return self.keep(self.tips_unless_damaged() or {})

    def _trees(self, tips: Collection[str]) -> set[str]:
        from devtwin.store.trees import board_tree

        return set(filter(None, (board_tree(self.objects, tip) for tip in tips)))

    def is_board(self, tip: str) -> bool:
        from devtwin.git.objects import MissingObjectError

        try:
            return bool(self._trees([tip]))
        except MissingObjectError:
            return False

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        if set(tips) <= set(since):
            return []
        return self._patiently(lambda: self._added(tips, since))

    def _added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        from devtwin.git.objects import MissingObjectError
        from devtwin.store.trees import difference

        try:
            return difference(self.objects, self._trees(tips), self._trees(since))
        except MissingObjectError as error:
            raise UnknownTipError(str(error)) from None

    def find(self, tips: Tips, path: str) -> list[File]:
        from devtwin.store.trees import file_at

        found = {file_at(self.objects, tree, path) for tree in self._trees(tips.values())}
        return sorted(filter(None, found))

    def read(self, file: File) -> bytes | None:
        from devtwin.git.objects import MissingObjectError, OversizedError

        if data := self.just_read.pop(file.id, None):
            return data
        try:
            data = self.objects.blob(file.id, most_bytes=limits.BLOB_BYTES)
        except OversizedError:
            return b""
        except MissingObjectError:
            return None
        # The store's bound is not exact to the byte, and loose or packed must read alike.
        return data if len(data) <= limits.BLOB_BYTES else b""

    def unshared(self, tips: Tips) -> int | None:
        _, theirs = split_tips(tips)
        if not theirs:
            return None
        return sum(layout.is_entry(file.path) for file in self.added(tips.values(), theirs))

    @contextmanager
    def lock(self, wait: float | None = None) -> Iterator[None]:
        self.require_writable()
        with self._explained(), self._lock.held(self.lock_wait if wait is None else wait):
            self.repository.forget_tips()
            yield

    def require_writable(self) -> None:
        if not os.access(self.repository.location.common_dir, os.W_OK):
            raise self._read_only()

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        new = self.new_objects()
        local, fetched = split_tips(tips)
        # What was only fetched joins the local ref, where no later fetch can take it away.
        incoming = [] if self._merged() == local + fetched else self.added(fetched, local)
        blobs = self.winners(local, incoming) | {path: new.blob(d) for path, d in files.items()}
        parents = local + list(filter(self.is_board, fetched if incoming or gate else ()))
        commit = self.commit(new, local, blobs, parents, message)
        if (moved := self.move(tips, commit, new, gate)) and fetched:
            with suppress(OSError), open(self.repository.local_file(_MERGED), "w") as file:
                file.write(" ".join([commit, *fetched]))
        return moved

    def _merged(self) -> list[str]:
        """The last write, and the fetched tips that it holds. Comparing them would open packs."""
        with suppress(OSError, ValueError), open(self.repository.local_file(_MERGED)) as file:
            return file.read().split()
        return []

    def merge(self, over: str | None = None, known: Tips | None = None) -> Tips:
        """Make the local ref hold, and descend from, each fetched board.

        It also descends from the ref `over`, whatever that holds, so as to replace it unforced.
        `known` is a look at the refs that the caller has just had.
        """
        while True:
            tips, known = self.keep(known) if known else self.kept_tips(), None
            local, fetched = split_tips(tips)
            if set(fetched) <= set(local):
                return tips
            with self.lock():
                if merged := self._merge(tips, tips.get(over or "")):
                    return merged

    def _merge(self, tips: Tips, over: str | None) -> Tips | None:
        new = self.new_objects()
        local, fetched = split_tips(tips)
        fetched = [tip for tip in fetched if self.is_board(tip) or (local and tip == over)]
        if not fetched:
            return tips
        everything = local + fetched
        heads = self.repository.run("merge-base", "--independent", *everything).checked().split()
        # Descent is not enough: a later commit may have dropped files, and those are kept.
        if len(heads) == 1 and self.is_board(heads[0]) and not self.added(everything, heads):
            return tips if heads == local else self.move(tips, heads[0], new)
        blobs = self.winners(local, self.added(fetched, local))
        if heads == local and not blobs:
            return tips
        return self.move(tips, self.commit(new, local, blobs, heads, "merge"), new)

    def add_notice(self, message: str) -> str:
        """Add a commit that changes nothing, for the sake of its message."""
        with self.lock():
            while True:
                new, tips = self.new_objects(), self.tips()
                local, _ = split_tips(tips)
                if self.move(tips, commit := self.commit(new, local, {}, local, message), new):
                    return commit

    def winners(self, base: list[str], incoming: list[File]) -> dict[str, str]:
        """The incoming files to keep. Only damage puts two at a path; all clones pick alike."""

        def rank(file: File) -> tuple[int, str]:
            data = self.read(file) or b""
            if file.path == layout.FORMAT_PATH:
                return layout.format_version(data) or 0, file.id
            return layout.is_genuine(file.path, data), file.id

        kept: dict[str, File] = {}
        for file in incoming:
            rivals = self.find({tip: tip for tip in base}, file.path)
            rivals += [kept[file.path]] if file.path in kept else []
            if all(rank(file) > rank(rival) for rival in rivals):
                kept[file.path] = file
        return {path: file.id for path, file in kept.items()}

    def commit(
        self,
        new: "NewObjects",
        base: list[str],
        blobs: Mapping[str, str],
        parents: list[str],
        message: str,
    ) -> str:
        """A commit of the tree of `base`, which is one tip or none, with the blobs added."""
        from devtwin.store.trees import insert

        tree = insert(self.objects, new, self.objects.tree_of(base[0]) if base else None, blobs)
        return new.commit(tree, list(dict.fromkeys(parents)), COMMIT_PREFIX + message)

    def move(
        self, tips: Tips, commit: str, new: "NewObjects", gate: Gate | None = None
    ) -> Tips | None:
        _despite_gc(new.save)
        if gate:
            gate(commit)
        if not refs.swap(self.repository, LOG_REF, commit, tips.get(LOG_REF)):
            return None
        _despite_gc(new.save_any_pruned)
        return {**tips, LOG_REF: commit}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            folder = self.repository.location.common_dir
            if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise self._read_only() from error
            raise DevtwinError(
                Code.WRITE_FAILED,
                f"could not write to {folder} ({error.strerror}); fix that and try again",
            ) from error

    def _read_only(self) -> DevtwinError:
        return DevtwinError(
            Code.READ_ONLY,
            f"{self.repository.location.common_dir} is read-only here, so nothing was written; "
            "run this outside the sandbox, or as a user who may write there",
        )


def _despite_gc(save: Callable[[], None]) -> None:
    """A running gc removes packs and empty folders from under whoever is saving."""
    for _ in range(_SAVE_TRIES - 1):
        with suppress(FileNotFoundError):
            save()
            return
    save()


def split_tips(tips: Tips) -> tuple[list[str], list[str]]:
    """The local tip, if there is one, and the fetched ones."""
    local = [tips[LOG_REF]] if LOG_REF in tips else []
    return local, [tip for ref, tip in tips.items() if ref != LOG_REF]
