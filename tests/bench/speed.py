"""Times devtwin and its peers in one run, and prints the tables of docs/performance.md."""

import argparse
import os
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

from tests.bench import boards, jobs, peers, tables, targets, timing
from tests.support.world import BIN, isolated_environment

# The job, ours, and the peers' jobs that do the same. A peer with no brief has a ready list.
_RACES = {
    "brief": (["brief"], ("brief", "ready")),
    "search": (["search", peers.QUERY], ("search",)),
    "task add": (["task", "add", "One more"], ("task add",)),
}
_EVERY_JOB = [name for names, _ in jobs.SECTIONS.values() for name in names]
_GROUPS = {"everyday": targets.everyday, "targets": targets.with_a_target}


@cache
def _launcher():
    return timing.Launcher()


def _floor():
    return statistics.median(_launcher().run(timing.FLOOR, os.curdir).ms for _ in range(3))


def _bytes_per_write(clone):
    """All of the board's objects on disk, merges included, over the number of its entries."""
    paths = clone.git("ls-tree", "-r", "--name-only", "refs/devtwin/log", "log/").split()
    return int(clone.git("rev-list", "--objects", "--disk-usage", "refs/devtwin/log")) / len(paths)


def _race(clone, folder, count, runs):
    """Each job's timing for devtwin and for every peer, one straight after another."""
    rivals = {name: build(folder / name, count) for name, build in peers.PEERS.items()}

    def timed(command, place):
        return timing.median(lambda _: _launcher().run(command, place.path), runs)

    results = {}
    for job, (args, equivalents) in _RACES.items():
        results[job] = {"devtwin": timed([BIN / "devtwin", *args], clone)}
        for name, (place, commands) in rivals.items():
            results[job][name] = timed(next(filter(None, map(commands.get, equivalents))), place)
    return results


def _jobs_on(board, typed):
    named = (_GROUPS[each](board) if each in _GROUPS else {each} for each in typed or _EVERY_JOB)
    return set().union(*named)


def _measure(board, folder, chosen, results, races):
    wanted = _jobs_on(board, chosen.jobs)
    if not (wanted or board in chosen.peers):
        return
    print(f"board {board}", file=sys.stderr)
    clone = boards.BOARDS[board](folder)
    if board == "grown":
        print(f"After git gc: {_bytes_per_write(clone):.0f} bytes per single write")
    if board in chosen.peers:
        races[board] = _race(clone, folder, boards.SIZES[board], chosen.runs)
    scene = jobs.Scene(clone, _launcher(), chosen.runs)
    for names, time_them in jobs.SECTIONS.values():
        if here := [name for name in names if name in wanted]:
            for job, taken in time_them(scene, here):
                # The floor is timed again after each job, in case the machine's pace drifts.
                results.setdefault(board, {})[job] = tables.Measured(taken, _floor())


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [b for b in boards.BOARDS if b != "imported" or "DEVTWIN_SAMPLES" in os.environ]
    parser.add_argument("--boards", nargs="+", choices=boards.BOARDS, default=usual)
    parser.add_argument(
        "--peers", nargs="*", choices=boards.SIZES, default=boards.SIZES, help="sizes to race at"
    )
    parser.add_argument(
        "--jobs",
        nargs="+",
        choices=[*_GROUPS, *_EVERY_JOB],
        default=[],
        metavar="JOB",
        help="names from the tables, `everyday` or `targets` (default: all)",
    )
    parser.add_argument("--runs", type=int, default=7, help="the most runs of one job")
    return parser.parse_args()


def main():
    chosen, results, races = _options(), {}, {}
    if set(chosen.peers) & set(chosen.boards):
        peers.install()
    with tempfile.TemporaryDirectory() as scratch:
        environment = isolated_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(environment)
        try:
            for board in chosen.boards:
                with tempfile.TemporaryDirectory(dir=scratch) as folder:
                    _measure(board, Path(folder), chosen, results, races)
        finally:  # What was measured before a failure or Ctrl-C is still worth having.
            tables.report(results, races, chosen.jobs)


if __name__ == "__main__":
    main()
