"""Set arithmetic on git trees: difference and insertion. A merge is one and then the other."""

import re
import stat
from collections.abc import Iterator, Mapping

from devtwin.git.objects import FILE_MODE, Entry, NewObjects, Objects, OversizedError
from devtwin.store import layout
from devtwin.store.log import File

# Whatever else a fetched tree holds (`.git`, links, endless nesting) is never read or copied.
# Only a file's name has a dot, so no folder can take a file's place, nor a file a folder's.
_FOLDER_NAME = r"[A-Za-z0-9_][A-Za-z0-9_-]{0,199}"
_FILE_NAME = _FOLDER_NAME + r"\.[A-Za-z0-9_.-]{1,50}"
_RECORD_FOLDER = r"records/([0-9a-f]{2})/"
_DEPTH = 8


def listing(objects: Objects, tree: str) -> Mapping[str, Entry]:
    """A folder that is not there, too large to read, or malformed, counts as empty."""
    try:
        return objects.tree(tree) if tree else {}
    except OversizedError:
        return {}


def board_tree(objects: Objects, commit: str) -> str | None:
    """The commit's tree, unless that is something other than a board, such as someone's code."""
    try:
        names = objects.tree(tree := objects.tree_of(commit)).keys()
    except OversizedError:
        return None
    return tree if layout.is_board(names) else None


def file_at(objects: Objects, tree: str, path: str) -> File | None:
    *folders, name = path.split("/")
    for folder in folders:
        entry = listing(objects, tree).get(folder)
        if entry is None or not entry.is_tree:
            return None
        tree = entry.id
    entry = listing(objects, tree).get(name)
    return File(path, entry.id) if entry and entry.is_file else None


def difference(objects: Objects, trees: set[str], known: set[str]) -> list[File]:
    """The files in `trees` that are not at the same path in one of `known`."""
    visited: dict[object, set[str]] = {}

    def entries(ids: set[str]) -> set[tuple[str, Entry]]:
        return {item for tree in ids for item in listing(objects, tree).items()}

    def walk(prefix: str, trees: set[str], known: set[str]) -> Iterator[File]:
        # A tree that repeats itself could unfold into billions of paths, so a repeat is passed
        # over, but only among places that mean the same: else a decoy could hide the real one.
        depth, of_records = prefix.count("/"), re.fullmatch(_RECORD_FOLDER, prefix)
        kind = prefix if of_records else (layout.is_entry(prefix), prefix == "records/", depth)
        seen = visited.setdefault(kind, set())
        trees = trees - known - seen
        if not trees or depth > _DEPTH:
            return
        seen.update(trees)
        start = of_records[1] if of_records else ""
        folders: dict[str, set[str]] = {}
        for name, entry in sorted(entries(trees) - entries(known)):
            if entry.is_file and name.startswith(start) and re.fullmatch(_FILE_NAME, name):
                yield File(prefix + name, entry.id)
            elif entry.is_tree and re.fullmatch(_FOLDER_NAME, name):
                folders.setdefault(name, set()).add(entry.id)
        for name, subtrees in folders.items():
            before = (listing(objects, tree).get(name) for tree in known)
            yield from walk(f"{prefix}{name}/", subtrees, {e.id for e in before if e and e.is_tree})

    return list(walk("", trees, known))


def insert(objects: Objects, new: NewObjects, tree: str | None, blobs: Mapping[str, str]) -> str:
    """The tree with those blobs at those paths."""
    entries = dict(listing(objects, tree)) if tree else {}
    folders: dict[str, dict[str, str]] = {}
    for path, blob in blobs.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = blob
        else:
            entries[name] = Entry(FILE_MODE, blob)
    for name, below in folders.items():
        before = entries.get(name)
        subtree = before.id if before and before.is_tree else None
        entries[name] = Entry(stat.S_IFDIR, insert(objects, new, subtree, below))
    return new.tree(entries)
