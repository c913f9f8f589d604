"""Times devtwin and its peers in one run, and prints the tables of docs/performance.md."""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench import boards, jobs, peers, timing
from tests.support.world import BIN, isolated_environment

_SIZES = {"100": 100, "1k": 1000, "10k": 10_000, "100k": 100_000}
_MEMORY = ("10k", "100k", "closed")
# The job, ours, and the peers' jobs that do the same. A brief is compared with either listing.
_RACES = {
    "brief": (["brief"], ("brief", "ready")),
    "ready": (["ready"], ("ready",)),
    "search": (["search", peers.QUERY], ("search",)),
    "task add": (["task", "add", "One more"], ("task add",)),
}


def _floor(launcher):
    return statistics.median(launcher.run(timing.FLOOR, os.curdir).ms for _ in range(3))


def _bytes_per_write(clone):
    """All of the board's objects on disk, merges included, over the number of its entries."""
    paths = clone.git("ls-tree", "-r", "--name-only", "refs/devtwin/log", "log/").split()
    return int(clone.git("rev-list", "--objects", "--disk-usage", "refs/devtwin/log")) / len(paths)


def _race(launcher, clone, folder, count):
    """Each job's timing for devtwin and for every peer that has it, one straight after another."""
    rivals = {name: build(folder / name, count) for name, build in peers.PEERS.items()}

    def timed(command, place):
        return timing.median(lambda _: launcher.run(command, place.path))

    results = {}
    for job, (args, equivalents) in _RACES.items():
        results[job] = {"devtwin": timed([BIN / "devtwin", *args], clone)}
        for name, (place, commands) in rivals.items():
            if command := next(filter(None, map(commands.get, equivalents)), None):
                results[job][name] = timed(command, place)
    return results


def _table(head, rows):
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _race_table(races):
    rows = []
    for job in _RACES:
        for size, results in races.items():
            times = {name: taken.ms for name, taken in results[job].items()}
            cells = [
                f"{times[name]:,.0f}" if name in times else "" for name in ("devtwin", *peers.PEERS)
            ]
            ours = times.pop("devtwin")
            rows.append(
                [f"`{job}`", f"{_SIZES[size]:,}", *cells, f"{min(times.values()) / ours:.1f}x"]
            )
    return _table(["Job", "Tasks", "devtwin", *peers.PEERS, "Lead"], rows)


def _cell(taken, floor):
    if taken.ms is None:
        return f"{taken.mb or 0:.0f} MB"
    ratio = taken.ms / floor
    return f"{ratio:.{2 if ratio < 1 else 1 if ratio < 100 else 0}f}"


def _section_table(by_board):
    """Times as multiples of the floor, then peak memory on the large boards."""
    rows = []
    for job in next(iter(by_board.values())):
        cells = [_cell(*timings[job]) for timings in by_board.values()]
        peaks = {name: each[job][0].mb for name, each in by_board.items() if each[job][0].ms}
        memory = [
            f"{peaks[name]:.0f}" if peaks.get(name) else "" for name in _MEMORY if name in by_board
        ]
        rows.append([job, *cells, *memory])
    head = ["", *by_board, *(f"MB {name}" for name in _MEMORY if name in by_board)]
    filled = [n for n in range(len(head)) if any(row[n] for row in rows)]
    return _table([head[n] for n in filled], [[row[n] for n in filled] for row in rows])


def _measure(chosen, sections, races):
    with tempfile.TemporaryDirectory() as scratch:
        environment = isolated_environment(Path(scratch, "home"))
        os.environ.clear()
        os.environ.update(environment)
        launcher = timing.Launcher()
        for name in chosen.boards:
            print(f"board {name}", file=sys.stderr)
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                clone = boards.BOARDS[name](Path(folder))
                if name == "grown":
                    print(f"After git gc: {_bytes_per_write(clone):.0f} bytes per single write")
                if name in chosen.peers:
                    races[name] = _race(launcher, clone, Path(folder), _SIZES[name])
                scene = jobs.Scene(clone, launcher)
                for section in chosen.only:
                    # The floor is timed again after each job, in case the machine's pace drifts.
                    timings = jobs.SECTIONS[section](scene)
                    sections[section][name] = {job: (t, _floor(launcher)) for job, t in timings}


def _report(sections, races):
    floors = [
        f for by_board in sections.values() for each in by_board.values() for _, f in each.values()
    ]
    if floors:
        print(f"Import floor: {statistics.median(floors):.0f} ms")
    if races:
        print(f"\n## Beside the peers\n\n{_race_table(races)}")
    for section, by_board in sections.items():
        if in_order := {name: by_board[name] for name in boards.BOARDS if name in by_board}:
            print(f"\n## {section}\n\n{_section_table(in_order)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    usual = [
        name for name in boards.BOARDS if name != "imported" or "DEVTWIN_SAMPLES" in os.environ
    ]
    parser.add_argument("--boards", nargs="+", choices=boards.BOARDS, default=usual)
    parser.add_argument(
        "--peers", nargs="*", choices=_SIZES, default=list(_SIZES), help="sizes to race at"
    )
    parser.add_argument("--only", nargs="*", choices=jobs.SECTIONS, default=list(jobs.SECTIONS))
    chosen = parser.parse_args()
    if chosen.peers:
        peers.install()

    sections, races = {name: {} for name in chosen.only}, {}
    try:
        _measure(chosen, sections, races)
    finally:  # What was measured before a failure or Ctrl-C is still worth having.
        _report(sections, races)


if __name__ == "__main__":
    main()
