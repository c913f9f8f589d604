"""Notes files that go out, or came in, by another way than the board's ref."""

from collections.abc import Iterable
from contextlib import suppress

from devtwin.store.git_log import GitLog


def note_elsewhere(log: GitLog, paths: Iterable[str]) -> None:
    with suppress(OSError), open(log.repository.local_file("elsewhere.txt"), "a") as file:
        file.writelines(f"{path}\n" for path in paths)
