"""An object store that asks an object's size before inflating it.

Anyone who can push can send a megabyte of pack that holds a gigabyte of zeros.
"""

import zlib
from contextlib import suppress
from functools import cached_property
from io import BytesIO

from dulwich.object_store import DiskObjectStore
from dulwich.objects import ObjectID, RawObjectID
from dulwich.pack import OFS_DELTA, REF_DELTA, Pack, take_msb_bytes

# Room for an entry's header and base, and for enough of a delta to hold its two sizes.
_PEEK_BYTES = 1024
_LOOSE_HEADER_BYTES = 32


class TooLargeError(Exception):
    pass


class BoundedStore(DiskObjectStore):
    def get_within(self, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        def packed() -> tuple[int, bytes]:
            return self._lookup_in_packs(lambda pack: self._from_pack(pack, name, most_bytes))

        with suppress(KeyError):
            return packed()
        self.loose_object_size_limit = most_bytes + _LOOSE_HEADER_BYTES
        try:
            return self.get_raw(name)
        except KeyError:
            # A gc may have packed it between the look in the packs and the look for a loose file.
            return packed()
        except zlib.error as error:
            if "exceeds maximum size" in str(error):
                raise TooLargeError from None
            raise

    @cached_property
    def _small_enough(self) -> dict[tuple[bytes, int], set[int]]:
        return {}

    def _from_pack(self, pack: Pack, name: ObjectID, most_bytes: int) -> tuple[int, bytes]:
        offset: int | None = pack.index.object_offset(name)
        passed = self._small_enough.setdefault((pack.data.filename.encode(), most_bytes), set())
        chain = set()
        while offset is not None and offset not in passed and offset not in chain:
            chain.add(offset)
            size, offset = _size_and_base(pack, offset)
            if size > most_bytes:
                raise TooLargeError
        passed |= chain
        return pack.get_raw(name)


def _size_and_base(pack: Pack, offset: int) -> tuple[int, int | None]:
    """The most that one entry of a pack inflates to, and where its base is if it is a delta."""
    read = BytesIO(pack.data._buffer()[offset : offset + _PEEK_BYTES]).read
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
