"""The boards that are timed. Each is a clone with a local remote, a hundred commits on."""

import json
import os
import random
from functools import partial
from pathlib import Path

from tests.bench import content
from tests.support.world import Clone, new_repository


def _project(folder):
    """A clone of the source tree, with a board and a remote."""
    content.copy_source_tree(folder / "work")
    clone = new_repository(folder / "work", files=None)
    clone.commit("start")
    clone.git("init", "-q", "--bare", folder / "library.git")
    clone.git("remote", "add", "origin", folder / "library.git")
    clone.git("push", "-q", "-u", "origin", "main")
    clone.run("init")
    return clone


def _task_line(task):
    blockers = [str(task.blocker)] if task.blocker else []
    fields = {name: getattr(task, name) for name in ("title", "body", "status", "priority", "tags")}
    return {"command": "task add", **fields, "blockedBy": blockers}


def _record_line(note):
    fields = {"title": note.title, "body": note.body, "kind": note.kind}
    return {"command": "record add", **fields, "source": [note.source]}


def _load(clone, lines):
    clone.run("batch", "-", stdin="\n".join(map(json.dumps, lines)))


def _move_on(clone):
    """A hundred commits, each of which adds a line somewhere, so that some records are stale."""
    chance, paths = random.Random(3), clone.git("ls-files", "*.py", ":!generated").split()
    for number in range(100):
        path = clone.path / chance.choice(paths)
        lines = path.read_bytes().split(b"\n")
        lines.insert(chance.randrange(len(lines)), b"# change %d" % number)
        path.write_bytes(b"\n".join(lines))
        clone.git("commit", "-qam", f"change {number}")
    clone.git("gc", "-q")
    clone.git("push", "-q")
    clone.run("sync")
    return clone


def bulk(folder, count, open_count=None):
    clone = _project(folder)
    _load(clone, map(_task_line, content.tasks(count, open_count)))
    _load(clone, map(_record_line, content.records((open_count or count) // 5)))
    return _move_on(clone)


def grown(folder, count):
    """Two clones make every write singly, and sync after each ten."""
    clone = _project(folder)
    clone.run("sync")
    clone.git("clone", "-q", folder / "library.git", folder / "other")
    stores = [clone.store(), Clone(folder / "other").known_as("ben").store()]
    stores[1].init()
    notes = content.records(count // 5)
    for task in content.tasks(count):
        store = stores[task.number // 10 % 2]
        added = store.create(task.title, body=task.body, priority=task.priority, tags=task.tags)
        store.comment(added.id, task.title)
        if task.number % 5 == 0:
            note = next(notes)
            store.add_record(note.title, kind=note.kind, body=note.body, sources=[note.source])
            store.close(added.id)
        if task.number % 10 == 9:
            store.share()
    for store in stores + stores:
        store.share()
    return _move_on(clone)


def wide(folder, count, files):
    """A worktree of that many files."""
    clone = _project(folder)
    for number in range(files):
        clone.write(f"generated/{number // 100}/{number}.py", f"VALUE = {number}\n")
    clone.commit("generated")
    _load(clone, map(_task_line, content.tasks(count)))
    _load(clone, map(_record_line, content.records(count // 5)))
    return _move_on(clone)


def symbols(folder, count, records):
    """Records that cite functions by name, all over a tree of some 550 files."""
    clone = _project(folder)
    cited = random.Random(4).sample(list(content.copy_other_modules(clone.path)), records)
    clone.commit("the rest")
    _load(clone, map(_task_line, content.tasks(count)))
    notes = zip(content.records(records), sorted(cited), strict=True)
    _load(clone, (_record_line(note._replace(source=symbol)) for note, symbol in notes))
    # The comments that later commits add make no symbol stale, and some jobs need a stale record.
    _load(clone, map(_record_line, content.records(30)))
    return _move_on(clone)


def imported(folder):
    """Every beads file and Backlog.md folder among the real samples."""
    clone, samples = _project(folder), Path(os.environ["DEVTWIN_SAMPLES"])
    for tool in ("beads", "backlog"):
        for path in sorted(samples.glob(f"{tool}-*")):
            clone.run("import", tool, path)
    _load(clone, map(_record_line, content.records(100)))
    return _move_on(clone)


SIZES = {"100": 100, "1k": 1000, "10k": 10_000, "100k": 100_000}
BOARDS = {
    **{name: partial(bulk, count=count) for name, count in SIZES.items()},
    "closed": lambda folder: bulk(folder, 100_000, 10_000),
    "grown": lambda folder: grown(folder, 1500),
    "wide": lambda folder: wide(folder, 1000, 50_000),
    "symbols": lambda folder: symbols(folder, 1000, 2000),
    "imported": imported,
}
