"""What 50 live branches with 500 pending writes cost a brief, in a history of 10,000 commits.

Two clones share that history and 500 records. The second also has the branches and their writes.
Times are CPU seconds of the command and its children, the median of runs that alternate.
"""

import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench.timing import FLOOR
from tests.support.world import Clone, Team, isolated_environment

COMMITS, BRANCHES, WRITES, FILES, FUNCTIONS = 10_000, 50, 10, 250, 12
RUNS, PULLED = 9, 10


class History:
    """Writes commits to a repository through `git fast-import`."""

    def __init__(self, remote):
        self.remote, self.chance = remote, random.Random(1)
        self.values = [[0] * FUNCTIONS for _ in range(FILES)]
        self.time = int(time.time()) - COMMITS * 1800 - 3600

    def commit(self, files):
        self.time = min(self.time + 1800, int(time.time()))
        said = (
            f"commit refs/heads/main\ncommitter A <a@example.com> {self.time} +0000\ndata 4\nwork\n"
        )
        for file in files:
            parts = (f"def f{n}(x):\n    return x + {v}\n" for n, v in enumerate(self.values[file]))
            text = f'"""Module {file}."""\n\n\n' + "\n\n".join(parts)
            said += f"M 100644 inline {path(file)}\ndata {len(text)}\n{text}\n"
        return said

    def grow(self, count, first=""):
        """Each commit changes one of the two functions in a file that no record cites."""
        commits = [first] if first else []
        for _ in range(count):
            file = self.chance.randrange(FILES)
            self.values[file][self.chance.choice([-1, -2])] += 1
            commits.append(self.commit([file]))
        commits[0] = commits[0].replace("work\n", "work\nfrom refs/heads/main^0\n", 1)
        self.remote.git("fast-import", "--quiet", stdin="".join(commits))


def path(file):
    return f"src/part{file % 10}/module{file}.py"


def batch(clone, lines):
    return clone.store().batch("\n".join(map(json.dumps, lines))).items


def note(file, function):
    source = f"{path(file)}#f{function}"
    return {"command": "record add", "title": f"About {source}", "kind": "fact", "source": [source]}


def write_branch(clone, number, records):
    """It begins up to 500 commits back, and makes four adds and two of each other write."""
    clone.git("checkout", "-q", "-b", f"topic-{number}", f"main~{number * 10}")
    files = range(number * 5, number * 5 + 5)
    for file in files:
        for function in (0, 1):
            clone.replace(path(file), f"f{function}(x):", f"f{function}(x, y={number}):")
    clone.commit()
    lines = []
    for place, (file, function) in enumerate((f, n) for f in files for n in (0, 1)):
        record = records[file * 2 + function].id
        lines.append(
            [
                note(file, function),
                {"command": "record revalidate", "record": record},
                note(file, function) | {"command": "record supersede", "target": [record]},
                {"command": "record retire", "record": record},
                note(file, function),
            ][place % 5]
        )
    assert len(lines) == WRITES
    batch(clone, lines)


def cost(command, clone):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, start = used(), time.perf_counter()
    subprocess.run(command, cwd=clone.path, stdout=subprocess.DEVNULL, check=True)
    return used() - before, time.perf_counter() - start


def build(folder):
    team = Team(folder)
    history = History(team.remote)
    history.grow(COMMITS - 2, history.commit(range(FILES)))
    author = team.join("ana")
    records = batch(author, [note(file, n) for file in range(FILES) for n in (0, 1)])
    batch(author, [{"command": "task add", "title": f"Task {n}"} for n in range(100)])
    author.store().share()
    shutil.copytree(team.url, folder / "quiet.git")
    Clone(folder).git("clone", "-q", "quiet.git", "without")
    without = Clone(folder / "without").known_as("ben")
    without.store().init()
    for number in range(BRANCHES):
        write_branch(author, number, records)
    author.git("push", "-q", "--all", env={"DEVTWIN_HOOKS": "off"})
    author.store().share()
    return team, history, {"without": without, "with": team.join("cat")}


def main(folder):
    team, history, clones = build(folder)
    brief, found = ["devtwin", "brief"], {}

    def measure(job, command, clone):
        found.setdefault(job, []).append(cost(command, clone))

    for name, clone in clones.items():
        measure(f"first brief in a clone, {name}", brief, clone)
    context = clones["with"].store().context_brief()
    assert (len(context.pending_ids), len(context.pending_by_branch)) == (300, BRANCHES)
    for _ in range(RUNS):
        history.grow(PULLED)
        team.remote.git("push", "-q", folder / "quiet.git", "main")
        measure("import floor", FLOOR, clone)
        for name, clone in clones.items():
            clone.git("pull", "-q")
            measure(f"first brief after a pull, {name}", brief, clone)
            for _ in range(3):
                measure(f"warm brief, {name}", brief, clone)
    medians = {
        job: list(map(statistics.median, zip(*runs, strict=True))) for job, runs in found.items()
    }
    print("| Job | CPU ms | Floors | Wall ms | Floors |\n|---|--:|--:|--:|--:|")
    for job, times in sorted(medians.items()):
        cells = zip(times, medians["import floor"], strict=True)
        print(f"| {job} |" + "".join(f" {t * 1000:.0f} | {t / floor:.2f} |" for t, floor in cells))
    warm = zip(medians["warm brief, with"], medians["warm brief, without"], strict=True)
    print(
        "\nA warm brief with them takes {:.2f}x the CPU and {:.2f}x the wall time.".format(
            *(a / b for a, b in warm)
        )
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        environment = isolated_environment(Path(scratch) / "home")
        os.environ.clear()
        os.environ.update(environment)
        main(Path(scratch))
