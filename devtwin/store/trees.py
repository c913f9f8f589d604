"""Set arithmetic on git trees: difference and insertion. A merge is one and then the other."""

import re
import stat
from collections.abc import Iterator, Mapping

from devtwin.git.objects import FILE_MODE, Entry, NewObjects, Objects
from devtwin.store.log import File

# Whatever else a fetched tree holds (`.git`, links, endless nesting) is never read or copied.
_PLAIN_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}")
_DEPTH = 8


def difference(objects: Objects, trees: set[str], known: set[str]) -> list[File]:
    """The files in `trees` that are not at the same path in one of `known`."""
    visited: set[str] = set()

    def entries(ids: set[str]) -> set[tuple[str, Entry]]:
        return {item for tree in ids for item in objects.tree(tree).items()}

    def walk(prefix: str, trees: set[str], known: set[str]) -> Iterator[File]:
        # A tree that repeats itself could otherwise unfold into billions of paths.
        trees = trees - known - visited
        if not trees or prefix.count("/") > _DEPTH:
            return
        visited.update(trees)
        folders: dict[str, set[str]] = {}
        for name, entry in sorted(entries(trees) - entries(known)):
            if _PLAIN_NAME.fullmatch(name):
                if entry.is_tree:
                    folders.setdefault(name, set()).add(entry.id)
                elif entry.is_file:
                    yield File(prefix + name, entry.id)
        for name, subtrees in folders.items():
            before = (objects.tree(tree).get(name) for tree in known)
            yield from walk(f"{prefix}{name}/", subtrees, {e.id for e in before if e and e.is_tree})

    return list(walk("", trees, known))


def insert(objects: Objects, new: NewObjects, tree: str | None, blobs: Mapping[str, str]) -> str:
    """The tree with those blobs at those paths. A file never displaces a folder."""
    entries = dict(objects.tree(tree)) if tree else {}
    folders: dict[str, dict[str, str]] = {}
    for path, blob in blobs.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = blob
        elif name not in entries or not entries[name].is_tree:
            entries[name] = Entry(FILE_MODE, blob)
    for name, below in folders.items():
        before = entries.get(name)
        subtree = before.id if before and before.is_tree else None
        entries[name] = Entry(stat.S_IFDIR, insert(objects, new, subtree, below))
    return new.tree(entries)
