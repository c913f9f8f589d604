"""Runs a program without subprocess, whose import would be a twentieth of a brief."""

import os
import select
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any


class Child:
    """A running program and its output."""

    def __init__(
        self,
        command: list[str],
        env: dict[str, str],
        stdin: int | None,
        *,
        own_group: bool,
        no_terminal: bool,
    ) -> None:
        self._pid, self._kill = 0, os.killpg if own_group else os.kill
        self._open: list[int] = []
        (out, out_end), (err, err_end) = os.pipe(), os.pipe()
        self._open += out, err
        #: Its standard output, then its standard error.
        self.printed = {out: bytearray(), err: bytearray()}
        with open(out_end, "wb", 0), open(err_end, "wb", 0), open(os.devnull, "rb", 0) as nothing:
            streams = (nothing.fileno() if stdin is None else stdin, out_end, err_end)
            start = _spawn_in_a_session if no_terminal else partial(_spawn, own_group=own_group)
            self._pid = start(command, env, streams)

    def wait(self, seconds: float | None = None) -> int | None:
        """Its exit status, or None if it is still running after that long."""
        deadline = seconds and time.monotonic() + seconds
        while self._open:
            pipes = select.poll()
            for pipe in self._open:
                pipes.register(pipe, select.POLLIN)
            left = deadline and (deadline - time.monotonic()) * 1000
            if (left and left < 0) or not (ready := pipes.poll(left)):
                return None
            for pipe, _ in ready:
                self.printed[pipe] += (chunk := os.read(pipe, 1 << 16))
                if not chunk:
                    self._open.remove(pipe)
                    os.close(pipe)
        pid, self._pid = self._pid, 0
        # Under a parent that ignores SIGCHLD, the system keeps no status.
        with suppress(ChildProcessError):
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        return 0

    def stop(self) -> None:
        # SIGTERM lets git remove its lock files.
        for ending in (signal.SIGTERM, signal.SIGKILL):
            if self._pid:
                with suppress(OSError):
                    self._kill(self._pid, ending)
                self.wait(2)
        while self._open:
            os.close(self._open.pop())

    __del__ = stop


def _spawn(command: list[str], env: dict[str, str], streams: Sequence[int], own_group: bool) -> int:
    group: dict[str, Any] = {"setpgroup": 0} if own_group else {}
    return os.posix_spawnp(
        command[0],
        command,
        env,
        file_actions=[(os.POSIX_SPAWN_DUP2, file, number) for number, file in enumerate(streams)],
        # Python ignores these two, and a child would inherit that.
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
        **group,
    )


def _spawn_in_a_session(command: list[str], env: dict[str, str], streams: Sequence[int]) -> int:
    """Many builds of Python have a `posix_spawn` that cannot start one."""
    import subprocess

    stdin, stdout, stderr = streams
    process = subprocess.Popen(
        command, env=env, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
    )
    process.returncode = 0  # The caller waits for it, so subprocess must not.
    return process.pid
