"""Permanent ids: a prefix and 24 hexadecimal digits."""

import os

TASK = "tsk_"
RECORD = "rec_"
COMMENT = "com_"
_TEXTLESS = "0000"


def random_id(prefix: str) -> str:
    return prefix + os.urandom(12).hex()


def salt() -> str:
    """Stored beside text and dropped by a purge, so that no hash can confirm a guess at it."""
    return os.urandom(12).hex()


def origin_id(prefix: str, origin: str) -> str:
    """The id that every clone derives for the same outside thing, so that it exists once."""
    return prefix + sha256(origin.encode(errors="replace"))[:24]


def textless_id(prefix: str, *place: str) -> str:
    """The same from its place in the source, since text would confirm a guess after a purge.

    Its ending tells it from the ids that earlier versions made from text.
    """
    return origin_id(prefix, "\0".join(place))[: -len(_TEXTLESS)] + _TEXTLESS


def is_textless(item_id: str) -> bool:
    return item_id.endswith(_TEXTLESS)


def short(item_id: str) -> str:
    return item_id[:12]


def sha256(data: bytes) -> str:
    import hashlib  # Loading OpenSSL takes 3 ms, which most reads never need.

    return hashlib.sha256(data).hexdigest()
