"""Puts a secret on a board, and looks for it everywhere that a repository could hold it."""

import subprocess
import zlib

from tests.sync.scenes import assert_sound

SECRET = "hunter2-Zq81xk"


def _git(clone, *args, data=None):
    return subprocess.run(["git", *args], cwd=clone.path, input=data, capture_output=True).stdout


def reaches(clone, text=SECRET, *revisions):
    """Whether any commit that a ref leads to holds the text."""
    listed = _git(clone, "rev-list", "--objects", "--no-object-names", *(revisions or ["--all"]))
    return text.encode() in _git(clone, "cat-file", "--batch", data=listed)


def traces(clone, text=SECRET):
    """Each place under .git that holds the text: any object, reachable or not, and any file."""
    found = ["objects"] * (
        text.encode() in _git(clone, "cat-file", "--batch-all-objects", "--batch")
    )
    folder = clone.path / clone.git("rev-parse", "--git-common-dir")
    for path in (path for path in folder.rglob("*") if path.is_file()):
        data = path.read_bytes()
        if path.parent.name == "damaged":
            data = zlib.decompressobj().decompress(data)
        if text.lower().encode() in data.lower():
            found.append(str(path.relative_to(folder)))
    return found


def assert_gone(team, *clones):
    assert not reaches(team.remote)
    for clone in clones:
        clone.titles()
        assert traces(clone) == []
    assert_sound(*clones)


def leak(team):
    store, cited = team.members[0].store(), ["src/search.py:1-2"]
    task = store.create("deploy", body=f"log in with {SECRET} first\nthen run it")
    record = store.add_record("Staging", kind="fact", body=f"password {SECRET}", sources=cited)
    team.sync_all()
    return task, record
