"""How many writers one remote ref carries.

Each clone writes a task, syncs, and begins again at once. A delay before each connection stands
for the network. Latency runs from the write to the end of the sync that put it on the remote.
"""

import argparse
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from devtwin.sync.transport import Transport
from tests.stress.crowd import Ledger, together
from tests.support.world import Team, isolated_environment


def measure(folder, clones, delay, seconds):
    team, ledger = Team(folder), Ledger(folder / "ledger")
    for number in range(clones):
        clone = team.join(f"clone{number}")
        for service in ("upload", "receive"):
            slowed = f"sleep {delay / 1000}; git {service}-pack"
            clone.git("config", f"remote.origin.{service}pack", slowed)

    def work(clone):
        store = clone.store()
        with patch.object(Transport, "push", autospec=True, side_effect=Transport.push) as push:
            while (start := time.monotonic()) < began + seconds:
                push.reset_mock()
                store.create("a write")
                store.share()
                ledger.note(f"{start - began} {time.monotonic() - began} {push.call_count}")

    began, cpu_before = time.monotonic(), _cpu_seconds()
    together(work, team.members)
    cores = (_cpu_seconds() - cpu_before) / (time.monotonic() - began)
    writes = [tuple(map(float, line.split())) for line in ledger.lines()]
    waits = sorted(end - start for start, end, _ in writes)
    return (
        delay,
        clones,
        f"{sum(end <= seconds for _, end, _ in writes) / seconds:.1f}",
        f"{statistics.mean(pushes - 1 for *_, pushes in writes):.1f}",
        *(f"{waits[int(share * (len(waits) - 1))]:.1f}" for share in (0.5, 0.95, 1)),
        f"{cores:.1f}",
        len(writes) - len(team.join("newcomer").titles()),
    )


def _cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=int, nargs="+", default=[1, 2, 8, 32])
    parser.add_argument("--delay", type=int, nargs="+", default=[0, 250], help="milliseconds")
    parser.add_argument("--seconds", type=float, default=20, help="for each row")
    given = parser.parse_args()
    head = "Delay (ms), Clones, Writes/s, Retries per write, Median (s), p95 (s), Worst (s)"
    _row(*(columns := [*head.split(", "), "Cores busy", "Lost"]))
    _row(*["--:"] * len(columns))
    for delay in given.delay:
        for clones in given.clones:
            with tempfile.TemporaryDirectory() as folder:
                environment = isolated_environment(Path(folder, "home"))
                with patch.dict(os.environ, environment, clear=True):
                    _row(*measure(Path(folder, "team"), clones, delay, given.seconds))


if __name__ == "__main__":
    main()
