"""The calls that only a POSIX system has. A port to another system would begin here."""

import fcntl
import os
import select
import signal
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

TERMINAL = "/dev/tty"
STANDARD_INPUT = "/dev/stdin"
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)

read_at = os.pread
user_id = os.getuid
_GO_BETWEENS = ("sh", "bash", "dash", "zsh", "fish", "uv", "uvx")


def machine_name() -> str:
    return os.uname().nodename


class Process(NamedTuple):
    pid: int
    parent: int
    started: str
    command: list[str]


def ancestors() -> Iterator[Process]:
    """The nearest first. Raises OSError at one that the system does not show."""
    pid = os.getppid()
    while pid > 1:
        yield (process := _process(pid))
        pid = process.parent


def _process(pid: int) -> Process:
    if os.path.isdir("/proc/self"):
        fields = _proc_file(pid, "stat").rpartition(")")[2].split()
        command = _proc_file(pid, "cmdline").removesuffix("\0").split("\0")
        return Process(pid, int(fields[1]), fields[19], command)
    if not (words := _ps(f"-ww -o ppid= -o lstart= -o args= -p {pid}"))[6:]:
        raise ProcessLookupError(pid)
    return Process(pid, int(words[0]), " ".join(words[1:6]), words[6:])


def launching_process(variables: Collection[str] = ()) -> str | None:
    """Stands for the nearest ancestor that is no shell or launcher, for as long as it runs.

    Those that were started with one of the variables are passed over too, which leaves the
    program that set it.
    """
    with suppress(OSError):
        for process in ancestors():
            if not _is_go_between(process.command):
                if not variables or _variables_of(process.pid).isdisjoint(variables):
                    return f"{process.pid} {process.started}"
    return None


def _is_go_between(command: list[str]) -> bool:
    # An editor runs its terminals and its extensions in helper processes of their own.
    is_helper = " --type=" in " ".join(command)
    # As `timeout` does, which lasts for this one command.
    wraps_us = len(sys.argv) > 1 and command[1 - len(sys.argv) :] == sys.argv[1:]
    return is_helper or wraps_us or os.path.basename(command[0]).lstrip("-") in _GO_BETWEENS


def _variables_of(pid: int) -> set[str]:
    """The names of those that it was started with."""
    if os.path.isdir("/proc/self"):
        settings = _proc_file(pid, "environ").split("\0")
    else:
        settings = _ps(f"eww -o command= -p {pid}")
    return {setting.partition("=")[0] for setting in settings}


def _proc_file(pid: int, name: str) -> str:
    with open(f"/proc/{pid}/{name}", errors="replace") as file:
        return file.read()


def _ps(options: str) -> list[str]:
    import subprocess

    return subprocess.getoutput(f"LC_ALL=C ps {options} 2>/dev/null", errors="replace").split()


def try_lock(file: BinaryIO, *, shared: bool = False) -> bool:
    """Take the kernel's lock on a file, unless another process has it."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def file_stamp(path: str) -> str:
    """Another after every save of the file; empty if there is none."""
    try:
        status = os.lstat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_ctime_ns}"


def open_without_waiting(path: str) -> int:
    """Open for reading. A named pipe in the file's place would otherwise block for ever."""
    return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


def open_unless_link(path: str) -> int:
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)


def stop_process(pid: int, *, group: bool, force: bool = False) -> None:
    (os.killpg if group else os.kill)(pid, signal.SIGKILL if force else signal.SIGTERM)


def read_key() -> str:
    """One key from the terminal on standard input, without waiting for Enter. Empty at its end."""
    import termios
    import tty

    before = termios.tcgetattr(0)
    try:
        tty.setcbreak(0)
        # An arrow sends several bytes, which must not pass for several keys.
        return os.read(0, 32).decode(errors="replace").strip("\x04")
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, before)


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
