"""Removes chosen blobs from a repository's disk, and nothing else.

`git gc --prune=now` would do it too, but would also take the user's own unreachable objects.
"""

import glob
import os
import shutil
import tempfile
from collections.abc import Callable, Collection, Set
from contextlib import closing, suppress

from dulwich.object_format import get_object_format
from dulwich.objects import ObjectID
from dulwich.pack import load_pack_index

from devtwin.git.process import GitProcess
from devtwin.git.repository import Repository


def reachable(repository: Repository, blobs: Set[str]) -> set[str]:
    """Those that a ref, a reflog or an index still leads to."""
    walk = (
        "rev-list --objects --no-object-names --missing=allow-any --all --reflog --indexed-objects"
    )
    found = repository.run(*walk.split()).checked()
    return set(blobs).intersection(found.split("\n"))


def sweep(repository: Repository, blobs: Collection[str]) -> None:
    """Blobs that are still reachable stay, since git would be broken without them."""
    if repository.is_on("extensions.preciousobjects"):
        return
    objects = os.path.join(repository.location.common_dir, "objects")
    doomed = set(blobs) - reachable(repository, set(blobs)) if blobs else set()
    for blob in doomed:
        _remove(os.path.join(objects, blob[:2], blob[2:]))
    object_format = get_object_format(repository.location.object_format)
    for index_path in glob.glob(f"{glob.escape(objects)}/pack/*.idx") if doomed else ():
        # A running gc may take a pack away, and the one that it makes has only what is reachable.
        with (
            suppress(FileNotFoundError),
            closing(load_pack_index(index_path, object_format)) as index,
        ):
            if any(_holds(index.object_offset, blob) for blob in doomed):
                # In the pack's own order, which git chose for quick reading.
                in_order = sorted(index.iterentries(), key=lambda entry: entry[1])
                names = (entry[0].hex() for entry in in_order)
                kept = [name for name in names if name not in doomed]
                _repack(repository, index_path.removesuffix(".idx"), kept)


def _holds(offset_of: Callable[[ObjectID], int], blob: str) -> bool:
    try:
        offset_of(ObjectID(blob.encode()))
    except KeyError:
        return False
    return True


def _repack(repository: Repository, stem: str, kept: list[str]) -> None:
    folder = os.path.dirname(stem)
    if kept:
        # With no window it keeps the deltas that there are, and looks for no others.
        options = ("-q", "--delta-base-offset", "--window=0")
        packing = ("pack-objects", *options, os.path.join(folder, "pack"))
        with tempfile.TemporaryFile() as names:
            names.write("".join(f"{each}\n" for each in kept).encode())
            names.seek(0)
            name = GitProcess(repository.cwd, *packing, stdin=names).wait().checked().split()
        for kind in filter(lambda kind: os.path.exists(stem + kind), (".keep", ".promisor")):
            for each in name:
                open(os.path.join(folder, f"pack-{each}{kind}"), "wb").close()
    # An index over several packs would still name this one. Git writes it anew when it wants one.
    for path in [
        *glob.glob(f"{glob.escape(folder)}/multi-pack-index*"),
        stem + ".idx",
        *glob.glob(f"{glob.escape(stem)}.*"),
    ]:
        _remove(path)


def _remove(path: str) -> None:
    if os.path.isdir(path):
        shutil.rmtree(path, ignore_errors=True)
    with suppress(FileNotFoundError):
        os.remove(path)
