"""Wall time and peak memory of a process or a call."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FLOOR = [sys.executable, "-c", "import dulwich.object_store, attrs, cattrs"]
# Slow jobs get fewer runs, so that the whole benchmark ends within the hour.
_SECONDS = 4


class Timing(NamedTuple):
    ms: float | None
    mb: float | None = None


class Launcher:
    """Starts processes from a small one. A child's peak memory starts at its parent's."""

    _LOOP = """
import json, os, subprocess, sys, time
for line in sys.stdin:
    command, cwd, stdin = json.loads(line)
    with open(stdin) as source:
        streams = {"stdin": source, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, **streams)
        said = child.stderr.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    taken = [(time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024]
    print(json.dumps([*taken, os.waitstatus_to_exitcode(status), said]), flush=True)
"""

    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, "-S", "-c", self._LOOP], **pipes)

    def run(self, command, cwd, stdin="", accept=(0,)):
        with tempfile.NamedTemporaryFile("w") as source:
            source.write(stdin)
            source.flush()
            request = [[str(word) for word in command], os.fspath(cwd), source.name]
            print(json.dumps(request), file=self._process.stdin, flush=True)
            ms, mb, status, said = json.loads(self._process.stdout.readline())
        assert status in accept, f"{command} ended with {status}: {said}"
        return Timing(ms, mb)


def call(function):
    start = time.perf_counter()
    function()
    return Timing((time.perf_counter() - start) * 1000)


def median(once, most_runs):
    """`once` gets the number of the run and returns its Timing. Run 0 only warms the caches."""
    first = once(0)
    timings, end = [], time.monotonic() + _SECONDS
    if first.ms > 15_000:
        return first
    while not timings or (len(timings) < most_runs and time.monotonic() < end):
        timings.append(once(len(timings) + 1))
    peaks = [timing.mb for timing in timings if timing.mb]
    return Timing(statistics.median(timing.ms for timing in timings), max(peaks, default=None))


def peak_of_child(word):
    """The peak memory of the running child process that has this argument. Linux only."""
    for children in Path("/proc/self/task").glob("*/children"):
        for child in (Path("/proc", pid) for pid in children.read_text().split()):
            if word in (child / "cmdline").read_text().split("\0"):
                peak = re.search(r"VmHWM:\s*(\d+)", (child / "status").read_text())
                return Timing(None, int(peak[1]) / 1024)
    return Timing(None)
