"""The JSON object that a host sends, taken from a standard input that may never be closed."""

import json
import os
import select
import stat
import sys
import time
from contextlib import suppress
from typing import Any

Payload = dict[str, Any]

#: A tool's payload holds the whole of the file that it wrote.
MOST_BYTES = 64 * 1024 * 1024
#: A host writes as soon as it has started the hook, so an input that is silent this long is idle.
IDLE_SECONDS = 0.25
_MOST_SECONDS = 3
_CHUNK = 64 * 1024


def read_payload() -> Payload | None:
    """Empty if there is no input, and None if the input is idle, too large or not an object."""
    data, deadline = bytearray(), time.monotonic() + _MOST_SECONDS
    try:
        if os.isatty(0):
            return {}
        while len(data) <= MOST_BYTES and time.monotonic() < deadline:
            if not _has_input(0.01):
                if data[-8:].rstrip().endswith(b"}") and (payload := _parsed(data)) is not None:
                    return payload
                if not _has_input(IDLE_SECONDS):
                    break
            if not (chunk := os.read(0, _CHUNK)):
                return _parsed(data) if data.strip() else {}
            data += chunk
    except OSError:
        return {}
    return None


def peek_at_payload(wait: float) -> Payload | None:
    """The object that waits on standard input. Every byte of it is left for the next reader."""
    with suppress(OSError):
        mode = os.fstat(0).st_mode
        if stat.S_ISREG(mode):
            return _parsed(os.pread(0, _CHUNK, os.lseek(0, 0, os.SEEK_CUR)))
        if stat.S_ISSOCK(mode) and _has_input(wait):
            return _parsed(_peek_at_socket())
        if stat.S_ISFIFO(mode) and sys.platform == "linux" and _has_input(wait):
            return _parsed(_peek_at_pipe())
    return None


def _has_input(wait: float) -> bool:
    return bool(select.select([0], [], [], wait)[0])


def _peek_at_socket() -> bytes:
    import socket

    with socket.socket(fileno=os.dup(0)) as connection:
        return connection.recv(_CHUNK, socket.MSG_PEEK | socket.MSG_DONTWAIT)


def _peek_at_pipe() -> bytes:
    import ctypes

    # Linux's tee(2) copies from one pipe to another without consuming.
    source, sink = os.pipe()
    with open(source, "rb", buffering=0) as copy, open(sink, "wb", buffering=0):
        size = ctypes.CDLL(None).tee(0, sink, ctypes.c_size_t(_CHUNK), os.SPLICE_F_NONBLOCK)
        return copy.read(size) if size > 0 else b""


def _parsed(data: bytes | bytearray) -> Payload | None:
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None
