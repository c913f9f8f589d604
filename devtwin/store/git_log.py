"""The log as commits under refs/devtwin/log, read together with what has been fetched."""

import errno
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from devtwin.git import refs
from devtwin.git.repository import LOG_REF, Repository
from devtwin.model.errors import DevtwinError
from devtwin.store import layout
from devtwin.store.locking import WAIT_SECONDS, locked
from devtwin.store.log import File, Gate, Tips, UnknownTipError

# dulwich takes a third of a command's time to import, and a read of an unchanged board needs none.
if TYPE_CHECKING:
    from devtwin.git.objects import NewObjects, Objects

COMMIT_PREFIX = "devtwin: "


class GitLog:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.checkpoint_path: str | None = repository.local_file("checkpoint.jsonl")
        self.lock_wait: float = WAIT_SECONDS
        self._holding_lock = False

    @cached_property
    def objects(self) -> "Objects":
        from devtwin.git.objects import Objects

        return Objects(self.repository)

    def tips(self) -> Tips:
        return self.repository.tips()

    def added(self, tips: Collection[str], since: Collection[str]) -> list[File]:
        if set(tips) <= set(since):
            return []
        from devtwin.git.objects import MissingObjectError
        from devtwin.store.trees import difference

        tree_of = self.objects.tree_of
        try:
            return difference(self.objects, set(map(tree_of, tips)), set(map(tree_of, since)))
        except MissingObjectError as error:
            raise UnknownTipError(str(error)) from None

    def find(self, tips: Tips, path: str) -> list[File]:
        entries = (self.objects.find(tip, path) for tip in tips.values())
        return sorted({File(path, entry.id) for entry in entries if entry and entry.is_file})

    def read(self, file: File) -> bytes | None:
        from devtwin.git.objects import MissingObjectError

        try:
            return self.objects.blob(file.id)
        except MissingObjectError:
            return None

    def unshared(self, tips: Tips) -> int | None:
        local, fetched = split_tips(tips)
        if not fetched:
            return None
        return sum(layout.is_entry(file.path) for file in self.added(local, fetched))

    @contextmanager
    def lock(self) -> Iterator[None]:
        if self._holding_lock:
            yield
            return
        with self._explained(), locked(self.repository.local_file("lock"), self.lock_wait):
            self.repository.forget_tips()
            self._holding_lock = True
            try:
                yield
            finally:
                self._holding_lock = False

    def append(
        self, tips: Tips, files: Mapping[str, bytes], message: str, gate: Gate | None = None
    ) -> Tips | None:
        from devtwin.git.objects import NewObjects

        new = NewObjects(self.objects)
        local, fetched = split_tips(tips)
        # What was only fetched joins the local ref, where no later fetch can take it away.
        incoming = self.added(fetched, local)
        blobs = self.winners(local, incoming) | {path: new.blob(d) for path, d in files.items()}
        parents = local + fetched if incoming or gate else local
        return self.move(tips, self.commit(new, local, blobs, parents, message), new, gate)

    def merge(self) -> Tips:
        """Make the local ref hold all that was fetched, and descend from it."""
        while True:
            tips = self.tips()
            local, fetched = split_tips(tips)
            if set(fetched) <= set(local):
                return tips
            with self.lock():
                if merged := self._merge(tips):
                    return merged

    def _merge(self, tips: Tips) -> Tips | None:
        from devtwin.git.objects import NewObjects

        new = NewObjects(self.objects)
        local, fetched = split_tips(tips)
        everything = local + fetched
        heads = self.repository.run("merge-base", "--independent", *everything).checked().split()
        # Descent is not enough: a later commit may have dropped files, and those are kept.
        if len(heads) == 1 and not self.added(everything, heads):
            return tips if heads == local else self.move(tips, heads[0], new)
        blobs = self.winners(local, self.added(fetched, local))
        if heads == local and not blobs:
            return tips
        return self.move(tips, self.commit(new, local, blobs, heads, "merge"), new)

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
        # The person's own name, since some hosts refuse a push that has anyone else's.
        name, email = (
            re.sub(r"[<>\n]", "", self.repository.setting(key) or "devtwin")
            for key in ("user.name", "user.email")
        )
        parents = list(dict.fromkeys(parents))
        return new.commit(tree, parents, f"{name} <{email}>", COMMIT_PREFIX + message)

    def move(
        self, tips: Tips, commit: str, new: "NewObjects", gate: Gate | None = None
    ) -> Tips | None:
        new.save()
        if gate:
            gate(commit)
        if not refs.swap(self.repository, LOG_REF, commit, tips.get(LOG_REF)):
            return None
        new.save_any_pruned()
        return {**tips, LOG_REF: commit}

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            folder = self.repository.location.common_dir
            if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise DevtwinError(
                    "READ_ONLY",
                    f"{folder} is read-only here, so nothing was written; "
                    "run this outside the sandbox, or as a user who may write there",
                ) from error
            raise DevtwinError(
                "WRITE_FAILED",
                f"could not write to {folder} ({error.strerror}); fix that and try again",
            ) from error


def split_tips(tips: Tips) -> tuple[list[str], list[str]]:
    """The local tip, if there is one, and the fetched ones."""
    local = [tips[LOG_REF]] if LOG_REF in tips else []
    return local, [tip for ref, tip in tips.items() if ref != LOG_REF]
