"""A log and its current state: the one place where reads catch up and writes commit."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError, damaged
from devtwin.store import layout
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.clone_log import CloneLog
from devtwin.store.git_log import GitLog
from devtwin.store.log import File, Gate, Log, Tips, UnknownTipError
from devtwin.store.state import State

# Events and their codec are imported on first need: reading an unchanged board needs neither.
if TYPE_CHECKING:
    from devtwin.store.draft import Draft

_OWN_WRITES = 16


class Board:
    def __init__(self, log: Log) -> None:
        self.log = CloneLog(log) if isinstance(log, GitLog) else log
        self.has_written = False
        #: The commits that the local ref went from and to in the last write, if it moved.
        self.last_move: tuple[str, str] | None = None
        self._state: State | None = None
        self._caches: dict[str, Checkpoint] = {}

    @property
    def state(self) -> State:
        """The state as of the last refresh or write."""
        return self._state or self.refresh()

    def refresh(self) -> State:
        """Catch up with the log. Takes no lock, needs no write access and uses no network."""
        return self._advance(self.log.tips())

    def cache(self, name: str) -> Checkpoint:
        """Disposable pages in a file beside the checkpoint, for what reads derive from the fold."""
        cache = self._caches.get(name) or Checkpoint()
        if path := self.log.checkpoint_path:
            cache = Checkpoint.open(os.path.join(os.path.dirname(path), f"{name}.jsonl"), cache)
        self._caches[name] = cache
        return cache

    def reopen(self) -> State:
        """Refresh, trusting nothing that is in memory."""
        self._state = None
        return self.refresh()

    def _advance(self, tips: Tips) -> State:
        if self._state and self._state.tips == tips and not self._state.unfetched:
            return self._state
        state = self._opened()
        if state.tips != tips or state.unfetched:
            added = self._growth(state.tips, tips := self.log.keep(tips))
            if added is None:
                # The checkpoint may only be newer than our look at the refs.
                added = self._growth(state.tips, tips := self.log.keep(self.log.tips()))
            if added is None or not self._catch_up(state, tips, added):
                self._caches = {}
                state = State(self.fold_from_nothing(tips, self.log.checkpoint_path))
        self._state = State(state.checkpoint)
        return self._state

    def _opened(self) -> State:
        """The saved checkpoint, which another process may have brought further than ours."""
        checkpoint = self._state.checkpoint if self._state else Checkpoint()
        self._state = None
        if path := self.log.checkpoint_path:
            checkpoint = Checkpoint.open(path, checkpoint)
        covered = (state := State(checkpoint)).tips
        checkpoint.rebuild = lambda: self.fold_from_nothing(covered, path)
        return state

    def _growth(self, old: Tips, new: Tips) -> list[File] | None:
        """The files that were added, or None if the log did anything else than grow."""
        with suppress(UnknownTipError):
            lost = self.log.added(old.values(), new.values())
            if all(file.path == layout.FORMAT_PATH for file in lost):
                added = self.log.added(new.values(), old.values())
                return None if old and any(layout.is_tombstone(f.path) for f in added) else added
        return None

    def _catch_up(self, state: State, tips: Tips, added: list[File], at_once: bool = False) -> bool:
        from devtwin.store.catch_up import RefoldError, fold_files, note_rest
        from devtwin.store.reader import Reader

        before, state.own_writes = dict(state.checkpoint.facts), {}
        try:
            fold_files(state, Reader(self.log, tips, added), added, at_once=at_once)
        except RefoldError:
            return False
        note_rest(state, self.log, tips, added)
        if state.tips != tips or state.checkpoint.facts != before:
            self._save(state, tips)
        return True

    def _save(self, state: State, tips: Tips) -> None:
        state.tips = tips
        state.checkpoint.save()
        state.checkpoint.rebuild = lambda: self.fold_from_nothing(tips, self.log.checkpoint_path)

    def fold_from_nothing(self, tips: Tips, save_at: str | None = None) -> Checkpoint:
        try:
            files = self.log.added(tips.values(), ())
            for at_once in (False, True):
                checkpoint = Checkpoint(save_at)
                if self._catch_up(State(checkpoint), tips, files, at_once):
                    break
        except UnknownTipError as error:
            raise damaged(f"git lacks its object {error}") from None
        checkpoint.rebuild = lambda: self.fold_from_nothing(tips)
        return checkpoint

    def _fold_own_write(self, draft: "Draft", files: Collection[str], tips: Tips) -> bool:
        """Spares a plain write from reading back what it wrote. False if it is not plain."""
        from devtwin.store.catch_up import RefoldError, fold_files

        reader, before = draft.reader, draft.base.tips
        if any(not (path in reader.entries or path.startswith("records/")) for path in files):
            return False
        if self.log.keep(tips) != tips or (state := self._opened()).tips != before:
            return False
        reader.tips = tips
        state.unshared += sum(map(layout.is_entry, files))
        earlier = state.own_writes.get(draft.actor, [])[-_OWN_WRITES:]
        run = [*earlier, sorted(set(before.values()))]
        state.own_writes = {} if draft.is_news_to_its_writer else {draft.actor: run}
        try:
            fold_files(state, reader, [File(path, "") for path in reader.entries])
        except RefoldError:
            self._state = None
            return False
        self._save(state, tips)
        self._state = State(state.checkpoint)
        return True

    @contextmanager
    def write(
        self,
        actor: str,
        time: str,
        *,
        via: str | None = None,
        gate: Gate | None = None,
        dry_run: bool = False,
        scope: str | None = None,
        any_format: bool = False,
    ) -> Iterator["Draft"]:
        """Lock, catch up and offer a draft. When the block ends, the draft is on disk."""
        from devtwin.store.draft import Draft

        with nullcontext() if dry_run else self.log.lock():
            base = self.refresh()
            if base.format_version > layout.FORMAT_VERSION and not any_format:
                raise DevtwinError(
                    Code.NEWER_FORMAT,
                    f"the board has format {base.format_version}, and this devtwin writes only "
                    f"format {layout.FORMAT_VERSION}; upgrade devtwin to write to it. "
                    "If there is no later one, a person can take the number back with "
                    "`devtwin purge --format`",
                )
            draft = Draft(self.log, base, actor, time, via, scope)
            yield draft
            if dry_run:
                return
            files, self.last_move = draft.files(), None
            if files:
                tips, summary = base.tips, draft.summary
                # Only plain git can move the ref under our lock, and then this is one more merge.
                while (moved := self.log.append(tips, files, summary, gate)) is None:
                    tips = self.refresh().tips
                if LOG_REF in tips and moved.get(LOG_REF, tips[LOG_REF]) != tips[LOG_REF]:
                    self.last_move = tips[LOG_REF], moved[LOG_REF]
                if tips != base.tips or not self._fold_own_write(draft, files, moved):
                    self._advance(moved)
            self.has_written = True
