"""The paths and error texts that records wait for, so that a hook can rule out all others quickly.

It is a disposable copy, made again whenever a record may have changed or HEAD has moved.
"""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, Self

from devtwin.model.project import is_within

if TYPE_CHECKING:
    from devtwin.model.record import RecordCard

#: Past this size a file is not searched for content that moved into it.
_MOST_BYTES = 1024 * 1024


class WatchList(NamedTuple):
    version: str
    paths: list[str]
    #: By these, cited content is recognised in another file.
    marks: list[int | str]
    #: The text that recalls each record, by its id.
    errors: dict[str, str]

    @classmethod
    def of(cls, cards: "Iterable[RecordCard]", tied: Iterable[str], version: str) -> Self:
        listed = list(cards)
        places = {place for card in listed for place in card.places}
        return cls(
            version,
            list({place.path for place in places}.union(tied)),
            list({place.checksum for place in places if place.checksum is not None}),
            {card.id: _comparable(card.when) for card in listed if card.when},
        )

    @classmethod
    def load(cls, path: str, versions: Collection[str]) -> Self | None:
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            if (saved := cls(*json.load(file))).version in versions:
                return saved
        return None

    def save(self, path: str) -> None:
        from devtwin.store.locking import replace_file

        with suppress(OSError):
            replace_file(path, [json.dumps(self).encode()])

    def may_cite(self, root: str, path: str) -> bool:
        names = path.split("/")
        around = {"/".join(names[:depth]) for depth in range(len(names) + 1)}
        if not around.isdisjoint(self.paths):
            return True
        full = os.path.join(root, path)
        if not os.path.isfile(full):
            return any(is_within(cited, path) for cited in self.paths)
        with suppress(OSError):
            if self.marks and os.path.getsize(full) <= _MOST_BYTES:
                from devtwin.evidence.marks import marks_in

                with open(full, "rb") as file:
                    return not marks_in(file.read()).isdisjoint(self.marks)
        return False

    def recalled_by(self, output: str) -> list[str]:
        """The ids of the records whose text the output holds."""
        text = _comparable(output) if self.errors else ""
        return [record for record, error in self.errors.items() if error in text]


def _comparable(text: str) -> str:
    """Without what a terminal adds: colours, and line breaks wherever its width fell."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*m", "", text).casefold().split())
