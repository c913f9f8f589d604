"""Looks for a text everywhere that a repository could hold it."""

import subprocess
import zlib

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
