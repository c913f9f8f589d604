"""What a repository's own files tell, for a hook that has no time to start git."""

import os
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32


class Checkout(NamedTuple):
    root: str
    git_dir: str
    common_dir: str

    def local_file(self, *names: str) -> str:
        return os.path.join(self.common_dir, "devtwin", *names)

    def may_have_a_board(self) -> bool:
        """False only if it has none. A reftable cannot be read without git."""
        refs = os.path.join(self.common_dir, "refs")
        return (
            os.path.exists(f"{refs}/devtwin/log")
            or os.path.exists(f"{refs}/devtwin-remotes")
            or os.path.exists(self.local_file("own.log"))
            or os.path.exists(os.path.join(self.common_dir, "reftable"))
            or b" refs/devtwin" in _read(os.path.join(self.common_dir, "packed-refs"))
        )

    def version(self) -> str:
        """Changes when the board does, and when HEAD moves."""
        common = self.common_dir
        walked = (os.walk(f"{common}/refs/{name}") for name in ("devtwin", "devtwin-remotes"))
        loose = [f"{at}/{name}" for walk in walked for at, _, names in walk for name in names]
        small = [*sorted(loose), f"{common}/reftable/tables.list", f"{self.git_dir}/HEAD"]
        large = [f"{common}/packed-refs", f"{self.git_dir}/logs/HEAD"]
        large += [self.local_file("own.log"), self.local_file("private.log")]
        return f"{crc32(repr([*map(_read, small), *map(file_version, large)]).encode()):08x}"


def checkout_of(path: str) -> Checkout | None:
    """The worktree that holds a file or folder, whose path must be a real one."""
    while not os.path.exists(entry := os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    git_dir = os.path.join(path, _link(entry).removeprefix("gitdir: ") or ".git")
    common_dir = os.path.join(git_dir, _link(os.path.join(git_dir, "commondir")))
    return Checkout(path, os.path.realpath(git_dir), os.path.realpath(common_dir))


def file_version(path: str) -> str:
    with suppress(OSError):
        status = os.stat(path)
        return f"{status.st_mtime_ns} {status.st_size} {status.st_ino}"
    return "none"


def _link(path: str) -> str:
    return os.fsdecode(_read(path)).rstrip("\r\n")


def _read(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return b""
