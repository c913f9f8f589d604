"""Asks an object's size before inflating it.

Anyone who can push can send a megabyte of pack that holds a gigabyte of zeros.
"""

import zlib
from contextlib import suppress
from io import BytesIO

from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, RawObjectID
from dulwich.pack import OFS_DELTA, REF_DELTA, Pack, PackFileDisappeared, take_msb_bytes

from devtwin import posix

# Room for an entry's header and base, and for enough of a delta to hold its two sizes.
_PEEK_BYTES = 1024
_LOOSE_HEADER_BYTES = 32
# A gc may pack an object, or pack it anew, between the listing of the packs and the look in them.
_LOOKS = 3


class TooLargeError(Exception):
    pass


class BoundedReader:
    def __init__(self, store: DiskObjectStore) -> None:
        self._store = store
        self._packs: list[Pack] = []
        self._small_enough: dict[tuple[str, int], set[int]] = {}

    def read(self, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        """The object's type and content."""
        with suppress(KeyError):
            return self._packed(name, most_bytes)
        for _ in range(_LOOKS):
            stores = _with_alternates(self._store)
            self._packs = [pack for store in stores for pack in store.packs]
            with suppress(KeyError):
                return self._packed(name, most_bytes)
            for store in stores:
                store.loose_object_size_limit = most_bytes + _LOOSE_HEADER_BYTES
            try:
                with suppress(KeyError):
                    return self._store.get_raw(name)
            except zlib.error as error:
                if "exceeds maximum size" in str(error):
                    raise TooLargeError from None
                raise
        raise KeyError(name)

    def _packed(self, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        for pack in self._packs:
            try:
                return self._from_pack(pack, name, most_bytes)
            except (KeyError, FileNotFoundError, PackFileDisappeared):
                continue
        raise KeyError(name)

    def _from_pack(self, pack: Pack, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        offset: int | None = pack.index.object_offset(name)
        passed = self._small_enough.setdefault((str(pack.data.path), most_bytes), set())
        chain = set()
        with open(pack.data.path, "rb", buffering=0) as file:
            while offset is not None and offset not in passed and offset not in chain:
                chain.add(offset)
                start = posix.read_at(file.fileno(), _PEEK_BYTES, offset)
                size, offset = _size_and_base(pack, offset, start)
                if size > most_bytes:
                    raise TooLargeError
        passed |= chain
        return pack.get_raw(name)


def _with_alternates(store: DiskObjectStore) -> list[DiskObjectStore]:
    """A clone made with --reference or --shared borrows objects from other stores."""
    return [store, *(each for each in store.alternates if isinstance(each, DiskObjectStore))]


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
