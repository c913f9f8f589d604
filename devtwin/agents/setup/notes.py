"""What only the moment of a set-up knows: how files looked before, and which copies are ours."""

import json
import os
from contextlib import suppress
from typing import Any

from devtwin.model.ids import sha256
from devtwin.model.text import unix_lines
from devtwin.store.locking import replace_file


def _hash(text: str) -> str:
    return sha256(unix_lines(text).encode())


class SetupNotes:
    """Without them, as in a teammate's clone, `--remove` still works, to within white space."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._notes: dict[str, Any] = {}
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            self._notes = dict(json.load(file))

    def note_original(self, name: str, bare: str, original: str | None) -> None:
        """`bare` is what taking the entries out will leave. An empty one means no file."""
        self.forget(name)
        if original != (bare or None):
            self._notes[name] = [_hash(bare), original]

    def original(self, name: str, bare: str) -> str | None:
        match self._notes.get(name):
            case [digest, str() | None as original] if digest == _hash(bare):
                return original
        return bare or None

    def note_copy(self, name: str, text: str) -> None:
        self._notes[name] = _hash(text)

    def is_copy(self, name: str, text: str) -> bool:
        return self._notes.get(name) == _hash(text)

    def note_empty_folder(self, name: str) -> None:
        self._notes[name] = "empty"

    def forget(self, name: str) -> bool:
        """Says whether there was a note."""
        return self._notes.pop(name, None) is not None

    def save(self) -> None:
        if self._notes:
            replace_file(self._path, [json.dumps(self._notes).encode()], mode=0o600)
        else:
            with suppress(OSError):
                os.remove(self._path)
                os.rmdir(os.path.dirname(self._path))
