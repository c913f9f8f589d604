"""What a repository's own files tell, for a hook that has no time to start git."""

import os
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from devtwin import posix

_REFLOG_BYTES = 64 * 1024


class Version(NamedTuple):
    #: The commits of the local ref and of the fetched ones, where files of their own hold them.
    tip: str
    fetched: list[str]
    #: A checksum of all else.
    rest: int


class Checkout(NamedTuple):
    root: str
    git_dir: str
    common_dir: str

    def local_file(self, *names: str) -> str:
        return os.path.join(self.common_dir, "devtwin", *names)

    def may_have_a_board(self) -> bool:
        """False only if it has none."""
        common = self.common_dir
        signs = ("refs/devtwin/log", "refs/devtwin-remotes", "devtwin/own.log")
        if any(os.path.exists(f"{common}/{sign}") for sign in signs):
            return True
        # A reftable leaves out as much of a name as it shares with the one before it.
        tables = os.fsdecode(_read(f"{common}/reftable/tables.list")).split()
        return b" refs/devtwin" in _read(f"{common}/packed-refs") or any(
            b"twin" in _read(f"{common}/reftable/{table}") for table in tables
        )

    def version(self) -> Version:
        """Changes when the board does, and when HEAD moves otherwise than by a commit."""
        common = self.common_dir
        tip, walk = _link(f"{common}/refs/devtwin/log"), os.walk(f"{common}/refs/devtwin-remotes")
        fetched = [_link(f"{at}/{name}") for at, _, names in walk for name in names]
        small = [f"{common}/reftable/tables.list", f"{self.git_dir}/HEAD"]
        large = [f"{common}/packed-refs", self.local_file("private.log")]
        # Where there is a ref, the own log is only a copy.
        large += [] if tip else [self.local_file("own.log")]
        rest = [*map(_read, small), *map(posix.file_stamp, large), self._last_move()]
        return Version(tip, sorted(fetched), crc32(repr(rest).encode()))

    @property
    def reflog(self) -> str:
        return f"{self.git_dir}/logs/HEAD"

    def _last_move(self) -> bytes:
        """The last line of the reflog but for plain commits, which drop no code or history."""
        with suppress(OSError), open(self.reflog, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - _REFLOG_BYTES, 0))
            first, *lines = file.read().rstrip().split(b"\n")
            moves = (line for line in reversed(lines) if b"\tcommit: " not in line)
            return next(moves, first)
        return b""


def checkout_of(path: str) -> Checkout | None:
    """The worktree that holds a file or folder, whose path must be a real one."""
    if named := os.environ.get("GIT_DIR"):
        root = os.path.realpath(os.environ.get("GIT_WORK_TREE") or os.curdir)
        return _checkout(root, named) if os.path.commonpath([root, path]) == root else None
    while not os.path.exists(entry := os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return _checkout(path, entry)


def _checkout(root: str, entry: str) -> Checkout:
    git_dir = os.path.join(root, _link(entry).removeprefix("gitdir: ") or entry)
    common_dir = os.path.join(git_dir, _link(os.path.join(git_dir, "commondir")))
    return Checkout(root, os.path.realpath(git_dir), os.path.realpath(common_dir))


def _link(path: str) -> str:
    return os.fsdecode(_read(path)).rstrip("\r\n")


def _read(path: str) -> bytes:
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read()
    return b""
