"""What a clone remembers of earlier checks never makes its labels differ from a new clone's."""

import random
import shutil

import pytest

from tests.stress.crowd import scaled
from tests.support.world import Clone

PATHS = ("a.py", "b.py", "x/a.py", "y/a.py", "x/c.py", "a.txt", "tool")
PIECES = (
    "LIMIT = 1\n",
    "def load():\n    return LIMIT + 100\n",
    "def save():\n    print('saving it all')\n",
    "def drop():\n    print('dropping it')\n",
)
START = {"a.py": "".join(PIECES), "b.py": PIECES[2] + "B = 2\n", "x/c.py": PIECES[3]}
SOURCES = ("a.py#load", "a.py#save", "a.py:4-5", "a.py", "b.py#save", "x/c.py#drop", "x/c.py", "x")


def _change(chance, files):
    path, other, piece = chance.choice(sorted(files)), chance.choice(PATHS), chance.choice(PIECES)
    text = files[path]
    return chance.choice(
        [
            {other: text},
            {other: text, path: None} if other != path else {},
            {path: None} if len(files) > 1 else {},
            {path: text.replace(piece, ""), other: files.get(other, "") + piece},
            {path: text.replace(piece, "")},
            {path: f"\n{text}"},
            {path: text.replace("1", "2").replace("it", "them")},
            {other: chance.choice(list(START.values()))},
        ]
    )


def _labels(clone):
    store = clone.store()
    records = store.list_records(kind="fact", limit=0).items
    places = {each.title: f"{each.freshness} {each.sources[0].moved_to}" for each in records}
    return places | {"stale": store.review(limit=1).total}


def _walk(scene, seed, uncommitted=0):
    chance, keeps_open, files = random.Random(seed), random.Random(-seed), dict(START)
    scene.commit(files)
    for source in SOURCES:
        scene.cite(source)
    for step in range(8):
        change = _change(chance, files)
        files = {path: text for path, text in (files | change).items() if text is not None}
        (scene.edit if keeps_open.random() < uncommitted else scene.commit)(change)
        copy = shutil.copytree(scene.clone.path, scene.clone.path.with_name(f"copy{step}"))
        shutil.rmtree(copy / ".git/devtwin")
        assert _labels(scene.clone) == _labels(Clone(copy)), (step, change)


@pytest.mark.parametrize("seed", [13, 60, 266])
def test_labels_after_moves_copies_and_edits(scene, seed):
    _walk(scene, seed)


@pytest.mark.stress
@pytest.mark.parametrize("seed", range(scaled(100)))
def test_the_same_for_many_more_seeds_and_uncommitted_changes(scene, seed):
    _walk(scene, seed, uncommitted=0.4)
