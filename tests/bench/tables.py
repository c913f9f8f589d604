"""The benchmark's results as Markdown. They come by board and job, each a Measured."""

import statistics
from typing import NamedTuple

from tests.bench import jobs, peers, targets
from tests.bench.boards import SIZES
from tests.bench.timing import Timing

_WITH_MEMORY = ("10k", "100k", "closed")


class Measured(NamedTuple):
    taken: Timing
    floor_ms: float

    @property
    def floors(self):
        return self.taken.ms / self.floor_ms

    def __str__(self):
        return _number(self.floors) if self.taken.ms else f"{self.taken.mb or 0:.0f} MB"


def _number(value):
    return f"{value:.{2 if value < 2 else 1 if value < 100 else 0}f}"


def _table(head, rows):
    lines = [head, ["---", *["--:"] * (len(head) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if rows else ""


def _aim(text, is_met):
    return text if is_met else f"**{text}, missed**"


def _race_table(races):
    rows = []
    for job in targets.LEADS:
        for board, results in races.items():
            times = {name: taken.ms for name, taken in results[job].items()}
            lead = min(times[name] for name in peers.PEERS) / times["devtwin"]
            least = targets.LEADS[job].get(board)
            cells = (f"{times[name]:,.0f}" for name in ("devtwin", *peers.PEERS))
            aim = _aim(f"{least}x", lead >= least) if least else ""
            rows.append([f"`{job}`", f"{SIZES[board]:,}", *cells, f"{lead:.1f}x", aim])
    return _table(["Job", "Tasks", "devtwin", *peers.PEERS, "Lead", "Target"], rows)


def _by_board(results, names, boards, with_memory=()):
    boards = [board for board in boards if results.get(board, {}).keys() & set(names)]
    large = [board for board in with_memory if board in boards]
    rows = []
    for job in names:
        found = {board: results[board][job] for board in boards if job in results[board]}
        peaks = {board: each.taken.mb for board, each in found.items() if each.taken.ms}
        memory = (f"{peaks[board]:.0f}" if peaks.get(board) else "" for board in large)
        if found:
            rows.append([job, *(str(found.get(board, "")) for board in boards), *memory])
    return _table(["Job", *boards, *(f"MB {board}" for board in large)], rows)


def _target_table(results):
    rows = []
    for job, board, time, megabytes, beside in targets.TARGETS:
        found, other = (results.get(each, {}).get(job) for each in (board, beside or board))
        if not (found and other):
            continue
        taken, unit = (found.floors / other.floors, f"x {beside}") if beside else (found.floors, "")
        aims = [_aim(f"{time}{unit}", taken <= time)] if time else []
        aims += [_aim(f"{megabytes} MB", found.taken.mb <= megabytes)] if megabytes else []
        memory = f", {found.taken.mb:.0f} MB" if megabytes else ""
        rows.append([job, f"`{board}`", _number(taken) + unit + memory, "; ".join(aims)])
    return _table(["Job", "Board", "Measured", "Target"], rows)


def report(results, races, asked):
    """`asked` names jobs and groups of them. If it is empty, every table is printed."""
    if floors := [each.floor_ms for by_job in results.values() for each in by_job.values()]:
        print(f"Import floor: {statistics.median(floors):.0f} ms")
    tables = {"Beside the peers": _race_table(races)}
    if "everyday" in asked or not asked:
        tables["Everyday work"] = _by_board(results, targets.EVERYDAY, targets.EVERYDAY_BOARDS)
    if "targets" in asked or not asked:
        tables["Large boards"] = _target_table(results)
    in_full = not asked or set(asked) - {"everyday", "targets"}
    for section, (names, _) in jobs.SECTIONS.items() if in_full else ():
        tables[section] = _by_board(results, names, results, _WITH_MEMORY)
    for heading, table in tables.items():
        if table:
            print(f"\n## {heading}\n\n{table}")
