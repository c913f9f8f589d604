"""The paths and error texts that records wait for, so that a hook can rule out all others quickly.

It is a disposable copy, made again after a change that `writes_since` cannot account for.
"""

import json
import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from devtwin.evidence.marks import marks_in
from devtwin.git.checkout import Checkout, Version
from devtwin.model.project import is_within
from devtwin.posix import file_stamp
from devtwin.store import audiences

if TYPE_CHECKING:
    from devtwin.model.record import RecordCard

#: Past this size a file is not searched for content that moved into it.
_MOST_BYTES = 1024 * 1024


def writes_since(checkout: Checkout, saved: Any, now: Version) -> list[audiences.Audience] | None:
    """This clone's writes since a saved version, latest first. None if more than that happened."""
    if not isinstance(saved, list | tuple) or (then := Version(*saved)).rest != now.rest:
        return None
    writes = audiences.between(checkout.local_file(audiences.FILE), then.tip, now.tip)
    # A push moves a fetched ref, but only to a commit that the clone had.
    known = {then.tip, *then.fetched, *(write.new_tip for write in writes or ())}
    return writes if known.issuperset(now.fetched) else None


class WatchList(NamedTuple):
    version: Version
    paths: list[str]
    #: By these, cited content is recognised in another file.
    marks: list[int | str]
    #: The text that recalls each record, by its id.
    errors: dict[str, str]
    #: The places that texts are tied to, and the stamp of the reflog when they were looked for.
    tied: list[str]
    reflog: str
    #: The paths of the records that wait for code, which even a plain commit may bring.
    awaited: list[str]

    @classmethod
    def of(
        cls,
        cards: "Iterable[RecordCard]",
        pending: "Iterable[RecordCard]",
        tied: list[str],
        checkout: Checkout,
        version: Version,
    ) -> Self:
        listed = list(cards)
        places = {place for card in listed for place in card.places}
        return cls(
            version,
            list({place.path for place in places}.union(tied)),
            list({place.checksum for place in places if place.checksum is not None}),
            {card.id: _comparable(card.when) for card in listed if card.when},
            tied,
            file_stamp(checkout.reflog),
            list({place.path for card in pending for place in card.places}),
        )

    @classmethod
    def load(cls, path: str, checkout: Checkout) -> Self | None:
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            saved = cls(*json.load(file))
            # A commit may be what shows where a tied file went.
            if saved.reflog == file_stamp(checkout.reflog) or all(
                os.path.lexists(f"{checkout.root}/{each}") for each in saved.tied
            ):
                return saved._replace(version=Version(*saved.version))
        return None

    def save(self, path: str) -> None:
        from devtwin.store.locking import replace_file

        with suppress(OSError):
            replace_file(path, [json.dumps(self).encode()])

    def recalled_by(self, output: str) -> list[str]:
        """The ids of the records whose text the output holds."""
        text = _comparable(output) if self.errors else ""
        return [record for record, error in self.errors.items() if error in text]


def may_cite(paths: Collection[str], marks: Collection[int | str], root: str, path: str) -> bool:
    """Whether the file is at, around or below one of the paths, or has content with such a mark."""
    names = path.split("/")
    if not {"/".join(names[:depth]) for depth in range(len(names) + 1)}.isdisjoint(paths):
        return True
    full = os.path.join(root, path)
    if not os.path.isfile(full):
        return any(is_within(cited, path) for cited in paths)
    with suppress(OSError):
        if marks and os.path.getsize(full) <= _MOST_BYTES:
            with open(full, "rb") as file:
                return not marks_in(file.read()).isdisjoint(marks)
    return False


def _comparable(text: str) -> str:
    """Without what a terminal adds: colours, and line breaks wherever its width fell."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*m", "", text).casefold().split())
