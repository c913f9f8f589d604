"""Packed and borrowed objects. It asks an object's size before inflating it.

Anyone who can push can send a megabyte of pack that holds a gigabyte of zeros.
"""

import os
import weakref
import zlib
from collections.abc import Iterable
from contextlib import suppress
from io import BytesIO
from typing import Any

from dulwich.object_format import ObjectFormat
from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, RawObjectID, ShaFile
from dulwich.pack import OFS_DELTA, REF_DELTA, Pack, PackFileDisappeared, take_msb_bytes

from devtwin import posix
from devtwin.git.objects import OversizedError

# Room for an entry's header and base, and for enough of a delta to hold its two sizes.
_PEEK_BYTES = 1024
# A gc may pack an object, or pack it anew, between the listing of the packs and the look in them.
_LOOKS = 3
# dulwich would keep 96 MB of what it has read, and most is read once.
_CACHE_BYTES = 8 * 1024 * 1024


class Packs:
    def __init__(self, folder: str, object_format: ObjectFormat, permissions: Any) -> None:
        self.store = DiskObjectStore(
            folder,
            object_format=object_format,
            fsync_object_files=True,
            pack_compression_level=1,
            shared_perm=permissions,
            delta_base_cache_limit=_CACHE_BYTES,
        )
        # A store that is still open when Python exits prints tracebacks.
        weakref.finalize(self, self.store.close)
        self._listed: list[_MeasuredPack] = []

    def has(self, object_id: str) -> bool:
        with suppress(PackFileDisappeared):
            return ObjectID(object_id.encode()) in self.store
        return False

    def add(self, objects: Iterable[ShaFile]) -> None:
        try:
            self.store.add_objects([(each, None) for each in objects])
        except PackFileDisappeared as error:
            raise FileNotFoundError(str(error)) from None

    def read(self, object_id: str, most_bytes: int, most_loose_bytes: int) -> tuple[int, bytes]:
        """The object's type and content."""
        name = ObjectID(object_id.encode())
        for _ in range(_LOOKS):
            if found := self._packed(name, most_bytes):
                return found
            # A clone made with --reference or --shared borrows objects from other stores.
            borrowed = (each for each in self.store.alternates if isinstance(each, DiskObjectStore))
            stores = [self.store, *borrowed]
            known = {id(each.pack): each for each in self._listed}
            self._listed = [known.get(id(p)) or _MeasuredPack(p) for s in stores for p in s.packs]
            if found := self._packed(name, most_bytes):
                return found
            for store in stores:
                store.loose_object_size_limit = most_loose_bytes
            with suppress(KeyError):
                return self.store.get_raw(name)
        raise KeyError(name)

    def _packed(self, name: ObjectID, most_bytes: int) -> tuple[int, bytes] | None:
        for pack in self._listed:
            try:
                return pack.read(name, most_bytes)
            except (KeyError, FileNotFoundError, PackFileDisappeared):
                continue
        return None


class _MeasuredPack:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self._file: int | None = None
        #: By a limit, the offsets of the entries that are within it.
        self._small_enough: dict[int, set[int]] = {}

    def read(self, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        pack, passed, chain = self.pack, self._small_enough.setdefault(most_bytes, set()), set()
        start = pack.index.object_offset(name)
        if self._file is None:
            self._file = os.open(pack.data.path, os.O_RDONLY)
            weakref.finalize(self, os.close, self._file)
        offset: int | None = start
        while offset is not None and offset not in passed and offset not in chain:
            chain.add(offset)
            entry = posix.read_at(self._file, _PEEK_BYTES, offset)
            size, offset = _size_and_base(pack, offset, entry)
            if size > most_bytes:
                raise OversizedError(name.decode())
        passed |= chain
        kind, chunks = pack.resolve_object(start, *pack.data.get_object_at(start))
        return kind, b"".join(chunks)  # type: ignore[arg-type]


def _size_and_base(pack: Pack, offset: int, start: bytes) -> tuple[int, int | None]:
    """The most that one entry of a pack inflates to, and where its base is if it is a delta."""
    read = BytesIO(start).read
    (first, *rest), _ = take_msb_bytes(read)
    kind, size = first >> 4 & 7, first & 15 | _little_endian(rest) << 4
    if kind == OFS_DELTA:
        distance = -1
        for byte in take_msb_bytes(read)[0]:
            distance = distance + 1 << 7 | byte & 127
        base = offset - distance
    elif kind == REF_DELTA:
        base = pack.index.object_offset(RawObjectID(read(pack.object_format.oid_length)))
    else:
        return size, None
    delta = BytesIO(zlib.decompressobj().decompress(read(), 20)).read
    _, result_size = (_little_endian(take_msb_bytes(delta)[0]) for _ in range(2))
    return max(size, result_size), base


def _little_endian(septets: list[int]) -> int:
    return sum((byte & 127) << 7 * place for place, byte in enumerate(septets))
