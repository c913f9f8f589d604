"""The calls that only a POSIX system has. A port to another system would begin here."""

import fcntl
import os
import select
import signal
import stat
import sys
from contextlib import suppress
from typing import BinaryIO

TERMINAL = "/dev/tty"

read_at = os.pread
user_id = os.getuid
_GO_BETWEENS = ("sh", "bash", "dash", "zsh", "fish", "uv", "uvx")


def machine_name() -> str:
    return os.uname().nodename


def launching_process() -> str | None:
    """Stands for the nearest ancestor that is no shell or launcher, for as long as it runs."""
    pid = os.getppid()
    while pid > 1 and (found := _process(pid)):
        parent, name, started = found
        if os.path.basename(name).lstrip("-") not in _GO_BETWEENS:
            return f"{pid} {started}"
        pid = parent
    return None


def _process(pid: int) -> tuple[int, str, str] | None:
    """Its parent, its program and when it started."""
    with suppress(OSError, ValueError, IndexError):
        if os.path.isdir("/proc/self"):
            with open(f"/proc/{pid}/stat", errors="replace") as file:
                name, _, rest = file.read().partition("(")[2].rpartition(")")
            return int(rest.split()[1]), name, rest.split()[19]
        with os.popen(f"LC_ALL=C ps -o ppid=,lstart=,comm= -p {pid}") as listing:
            parent, *started, name = listing.read().strip().split(maxsplit=6)
        return int(parent), name, " ".join(started)
    return None


def try_lock(file: BinaryIO, *, shared: bool = False) -> bool:
    """Take the kernel's lock on a file, unless another process has it."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def open_without_waiting(path: str) -> int:
    """Open for reading. A named pipe in the file's place would otherwise block for ever."""
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def open_unless_link(path: str) -> int:
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)


def stop_process(pid: int, *, group: bool, force: bool = False) -> None:
    (os.killpg if group else os.kill)(pid, signal.SIGKILL if force else signal.SIGTERM)


def has_input(wait: float) -> bool:
    return bool(select.select([0], [], [], wait)[0])


def peek_at_input(most_bytes: int, wait: float) -> bytes:
    """What waits on standard input. Every byte of it is left for the next reader."""
    mode = os.fstat(0).st_mode
    if stat.S_ISREG(mode):
        return os.pread(0, most_bytes, os.lseek(0, 0, os.SEEK_CUR))
    if stat.S_ISSOCK(mode) and has_input(wait):
        return _peek_at_socket(most_bytes)
    if stat.S_ISFIFO(mode) and sys.platform == "linux" and has_input(wait):
        return _peek_at_pipe(most_bytes)
    return b""


def _peek_at_socket(most_bytes: int) -> bytes:
    import socket

    with socket.socket(fileno=os.dup(0)) as connection:
        return connection.recv(most_bytes, socket.MSG_PEEK | socket.MSG_DONTWAIT)


def _peek_at_pipe(most_bytes: int) -> bytes:
    import ctypes

    # Linux's tee(2) copies from one pipe to another without consuming.
    source, sink = os.pipe()
    with open(source, "rb", buffering=0) as copy, open(sink, "wb", buffering=0):
        size = ctypes.CDLL(None).tee(0, sink, ctypes.c_size_t(most_bytes), os.SPLICE_F_NONBLOCK)
        return copy.read(size) if size > 0 else b""


def sync_folder(path: str) -> None:
    """Make a rename in it survive a power cut."""
    folder = os.open(path, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
