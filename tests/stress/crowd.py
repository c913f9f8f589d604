"""Processes that work at once, and the ledger of what each was told is written."""

import multiprocessing
import os
import signal
from contextlib import contextmanager, suppress

from tests.sync.scenes import assert_sound

# Read on import, since each test starts with an empty environment.
_SCALE = float(os.environ.get("DEVTWIN_STRESS_SCALE", "1"))
# A fork has devtwin loaded already, so nearly all of its life is spent writing.
_FORK = multiprocessing.get_context("fork")


def scaled(number):
    return max(2, round(number * _SCALE))


def start(work, *args):
    process = _FORK.Process(target=work, args=args, daemon=True)
    process.start()
    return process


def kill(process, *, with_its_gits):
    """Killing git too leaves its locks behind, as the end of a container does."""
    victims = [process.pid]
    # Only Linux lists a process's children, and quickly enough to catch them at work.
    with suppress(FileNotFoundError), open("/proc/{0}/task/{0}/children".format(*victims)) as file:
        victims += map(int, file.read().split() if with_its_gits else ())
    for victim in victims:
        with suppress(ProcessLookupError):
            os.kill(victim, signal.SIGKILL)
    process.join()
    return len(victims) - 1


def together(work, each):
    """Run `work` on each item in a process of its own, all at once. None of them may fail."""
    processes = [start(work, item) for item in each]
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * len(processes)


@contextmanager
def meanwhile(*chores):
    """Repeat each chore in a process of its own while the block runs. Yields their counts."""
    done, rounds = _FORK.Event(), _FORK.Array("i", len(chores))

    def repeat(place):
        while not done.is_set():
            chores[place]()
            rounds[place] += 1

    processes = [start(repeat, place) for place in range(len(chores))]
    try:
        yield rounds
    finally:
        done.set()
        for process in processes:
            process.join()
    assert [process.exitcode for process in processes] == [0] * len(chores)


class Ledger:
    """A file of lines, which any process may add to and a kill cannot tear."""

    def __init__(self, path):
        self._path = path
        path.touch()

    def note(self, line):
        with open(self._path, "ab", buffering=0) as file:
            file.write(f"{line}\n".encode())

    def write(self, store, title):
        self.note(store.create(title).title)

    def lines(self):
        return self._path.read_text().splitlines()

    def audit(self, story, *clones):
        """Every acknowledged write is in every clone once, and git finds no fault."""
        titles, acknowledged = clones[0].titles(), set(self.lines())
        lost = acknowledged - set(titles)
        print(f"\n{story}: {len(acknowledged):,} writes acknowledged, {len(lost)} lost")
        assert (lost, len(titles)) == (set(), len(set(titles)))
        assert_sound(*clones)
        return titles
