"""Keeps the hash of a purged file in this clone, if the file has no salt and never left it.

Such a hash and the replacement's other bytes would confirm a guess at the erased text. So the
tombstone names the file by a random alias, which only this clone can read back.
"""

import secrets
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property

from devtwin.model import ids
from devtwin.store import layout
from devtwin.store.erasing import save_notes
from devtwin.store.git_log import ALIASES, GitLog, split_tips
from devtwin.store.redaction import Rewriter, hash_of, with_hashes
from devtwin.store.tombstones import Gone

_PLACES = 16**32


class WithholdingRewriter(Rewriter):
    """Puts nothing that is made from a withheld file's hash into its replacement."""

    def __init__(self, log: GitLog, files: Mapping[str, bytes]) -> None:
        super().__init__(files)
        self._log, self._secret = log, ids.salt()

    @cached_property
    def _elsewhere(self) -> set[str]:
        fetched = self._log.added(split_tips(self._log.tips())[1], ())
        return {*self._log.noted_elsewhere(), *(file.path for file in fetched)}

    def _withholds(self, path: str) -> bool:
        is_salted = layout.is_salted(self._data(path))
        return not (is_salted or layout.is_private(path) or path in self._elsewhere)

    def drop(self, path: str) -> None:
        if self._withholds(path):
            self.aliases[path] = f"{path.partition('/')[0]}/{secrets.token_hex(32)}.json"
        super().drop(path)

    def _salt(self, made_of: Collection[str]) -> str:
        salt = super()._salt(made_of)
        if any(map(self._withholds, made_of)):
            return ids.sha256(f"{self._secret}{salt}".encode())[:24]
        return salt

    def _was(self, clock: int, digest: str, path: str) -> str:
        """For a withheld hash, a random one that sorts as it did among the entries of its clock."""
        if not self._withholds(path):
            return digest
        places = self._places[clock]
        at = bisect_left(places, int(digest, 16))
        low, high = places[at - 1] + 1, places[at + 1]
        places[at] = low + secrets.randbelow(max(high - low, 1))
        return f"{places[at]:032x}"

    @cached_property
    def _places(self) -> dict[int, list[int]]:
        """What orders the entries of each clock, between a lowest and a highest bound."""
        places: dict[int, list[int]] = {}
        for path in self.files:
            if name := layout.entry_name(path):
                entry = self.parsed(path) or {}
                clock, digest = layout.entry_name(f"log/{name[0]}-{entry.get('was')}.json") or name
                places.setdefault(clock, []).append(int(digest, 16))
        return {clock: [-1, *sorted(each), _PLACES] for clock, each in places.items()}

    def _rename_restored(self) -> None:
        """The note of a restore lists its entries by their hashes."""
        heirs = {path: self.latest(path) for path in self.aliases if layout.is_entry(path)}
        renamed = {hash_of(old)[-32:]: hash_of(new)[-32:] for old, new in heirs.items()}
        for path, said in list(self._of_kind("restores/", self.files)):
            if (after := with_hashes(said, renamed)) != said:
                self.replace(path, after)

    def finish(self) -> Gone:
        if self.aliases:
            self._rename_restored()
            # An alias means nothing until a tombstone has it, so a purge may be cut off after this.
            save_notes(self._log, ALIASES, self._log.aliases() | self.aliases)
        return {self.aliases.get(old, old): new for old, new in self.gone.items()}
