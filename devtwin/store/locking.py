"""Exclusive locks and whole-file writes that a killed process cannot leave half done."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from devtwin import posix
from devtwin.model.errors import Code, DevtwinError

WAIT_SECONDS = 120


@contextmanager
def locked(path: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold the kernel's lock on a file. It is freed when the process ends, however that is."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    # In a clone that several accounts share, the file may be another's. Reading it is enough.
    anothers = os.path.exists(path) and not os.access(path, os.W_OK)
    with open(path, "rb" if anothers else "ab") as file:
        deadline = time.monotonic() + wait
        while not posix.try_lock(file):
            if time.monotonic() > deadline:
                raise DevtwinError(
                    Code.BUSY,
                    f"another devtwin has been writing for {wait:.0f} seconds; "
                    "let it finish or stop it, then try again",
                )
            time.sleep(0.004)
        yield


class ReentrantLock:
    """`locked`, for a thread that may hold it already."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._holder: int | None = None

    @property
    def is_ours(self) -> bool:
        return self._holder == threading.get_ident()

    @contextmanager
    def held(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        if self.is_ours:
            yield
            return
        with locked(self.path, wait):
            self._holder = threading.get_ident()
            try:
                yield
            finally:
                self._holder = None


def is_locked(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return not posix.try_lock(file, shared=True)
    return False


def replace_file(
    path: str, chunks: Iterable[bytes], *, mode: int = 0o666, durable: bool = False
) -> None:
    """Readers see the old file or the new one, never a part."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
        if durable:
            posix.sync_folder(os.path.dirname(path))
    except BaseException:
        with suppress(OSError):
            os.remove(draft)
        raise
