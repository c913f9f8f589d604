"""Brings this clone's log and the remote's together, wherever on the remote the board lives.

Whoever moves a board to another ref leaves a notice at the old one: a last commit that names the
new ref. Other clones follow it, so that a team is never split over two refs.
"""

from contextlib import suppress

from devtwin.git.repository import LOG_REF
from devtwin.model.errors import Code, DevtwinError
from devtwin.store import erasing, layout
from devtwin.store.git_log import COMMIT_PREFIX, GitLog
from devtwin.store.log import Tips
from devtwin.sync import offers, wiring
from devtwin.sync.belonging import Belonging, Consent, identify
from devtwin.sync.leftovers import Leftovers
from devtwin.sync.remote import Remote, check_ref, is_ref, last_ref
from devtwin.sync.transport import OvertakenError, Transport

_MOVED = "moved to "


class Exchange:
    def __init__(
        self,
        log: GitLog,
        remote: Remote,
        *,
        consent: Consent | None = None,
        seconds: float | None = None,
        prompt: bool = False,
        unattended: bool = False,
    ) -> None:
        """The last three are those of `Transport`."""
        check_ref(remote)
        log.require_writable()
        self._log, self._repository, self.remote = log, log.repository, remote
        self.transport = Transport(
            log.repository, remote.name, seconds=seconds, prompt=prompt, unattended=unattended
        )
        self._belonging = Belonging(log, remote.name, consent or Consent())
        self._leftovers = Leftovers(log, self.transport)
        #: Where the tip last fetched from a ref says that the board has gone.
        self._notices: dict[Remote, Remote | None] = {}
        self.require_home = self._belonging.require_home
        self.attempts = self.transport.attempts
        #: The entries that this exchange has put on the remote.
        self.sent: set[str] = set()
        #: The remote's refs whose history still holds purged text, each with the host's reason.
        self.unpurged: dict[str, str] = {}

    def pull(self, known: Tips | None = None, *, again: bool = False) -> Tips:
        """Fetch and merge. `again` also fetches objects that this clone should already have.

        `known`, here and below, is a look at the refs that the caller has just had.
        """
        found, tips = self._follow(self.remote, self._fetch(self.remote, again, known))
        if found.tracking_ref not in tips and not self._repository.setting("devtwin.remoteref"):
            if ref := self._discover():
                found = Remote(found.name, ref)
                found, tips = self._follow(found, self._fetch(found, again))
        if found != self.remote:
            self._settle_at(found)
        return tips

    def _fetch(self, remote: Remote, again: bool = False, known: Tips | None = None) -> Tips:
        # A fetch may rewind the tracking ref, so what it holds is first made our own.
        before = self._log.merge(known=known)
        self._belonging.before_fetch(before)
        seen = before.get(remote.tracking_ref)
        # Fetching the tip that a purge is to replace would only bring the text here once more.
        real = erasing.stood_in_for(self._log, seen)
        if real and not again and self.transport.list_refs(remote.ref).get(remote.ref) == real:
            erasing.sweep_fetched(self._log, [real])  # A plain `git fetch` may have been cut off.
        else:
            if real:
                erasing.before_fetching(self._log, real)
            self.transport.fetch(remote, again=again)
        tip = self._read_tracking_ref(remote)
        if tip and tip == seen and not again and self._is_board(tip, before):
            self._belonging.found_here()
            return before
        if tip and not self._log.is_board(tip):
            if not again and not self._log.has_trees(tip):
                return self._fetch(remote, again=True)
            # Devtwin's own ref can only be damaged. Any other is someone's work.
            if remote.ref != LOG_REF:
                self._repository.run("update-ref", "-d", remote.tracking_ref)
                raise DevtwinError(
                    Code.REF_TAKEN,
                    f"{remote.ref} on {remote.name} holds something other than a board; "
                    "choose a ref that is free",
                    remedy="git config devtwin.remoteRef refs/heads/devtwin-board && devtwin sync",
                )
        elif tip:
            self._belonging.admit(remote.tracking_ref, tip)
        return self._log.merge(over=remote.tracking_ref)

    def _fetch_if_board(self, remote: Remote) -> Tips:
        try:
            return self._fetch(remote)
        except DevtwinError as error:
            if error.code != Code.REF_TAKEN:
                raise
        return self._log.tips()

    def _is_board(self, tip: str, tips: Tips) -> bool:
        return tip == tips.get(LOG_REF) or self._log.is_board(tip)

    def _read_tracking_ref(self, remote: Remote) -> str | None:
        """Returns its commit, and notes whether that is a notice of a move."""
        asked = ("for-each-ref", "--format=%(objecttype) %(objectname) %(subject)")
        printed = self._repository.run(*asked, remote.tracking_ref).out
        kind, tip, subject = f"{printed.strip()}  ".split(" ", 2)
        before, found, ref = subject.strip().partition(COMMIT_PREFIX + _MOVED)
        moved = found and not before and is_ref(ref) and ref != remote.ref
        self._notices[remote] = Remote(remote.name, ref) if moved else None
        return tip if kind == "commit" else None

    def _follow(self, remote: Remote, tips: Tips) -> tuple[Remote, Tips]:
        while (notice := tips.get(remote.tracking_ref)) and (target := self._notices[remote]):
            tips = self._fetch_if_board(target)
            # A mover pushes the notice to the new ref first. One that is not there is false.
            there = tips.get(target.tracking_ref)
            if not there or not self._may_descend(there, notice):
                return remote, self._fetch(remote)
            remote = target
        return remote, tips

    def _may_descend(self, tip: str, notice: str) -> bool:
        """A purge starts history again, and so leaves no way to tell."""
        descends = self._repository.run("merge-base", "--is-ancestor", notice, tip).status == 0
        return descends or bool(erasing.erased_at(self._log, self._log.tips()).tombstones)

    def _settle_at(self, remote: Remote) -> None:
        with self._log.lock():
            wiring.remember_ref(self._repository, remote)
        self.remote = remote

    def _discover(self) -> str | None:
        """The ref where the remote keeps a board, for a clone that has not been told."""
        run, name = self._repository.run, self.remote.name
        tips = self.transport.list_refs("refs/heads/*", "refs/notes/*", "*devtwin*")
        cloned = run("for-each-ref", "--format=%(objectname) %(subject)", f"refs/remotes/{name}/")
        pairs = (line.partition(" ") for line in cloned.out.split("\n"))
        here = {tip: subject.startswith(COMMIT_PREFIX) for tip, _, subject in pairs}
        # Of the branches that were not cloned, only one with a likely name is worth fetching.
        likely = [
            ref
            for ref, tip in sorted(tips.items())
            if is_ref(ref)
            and not ref.startswith(("refs/tags/", "refs/devtwin-remotes/", "refs/remotes/"))
            and here.get(tip, ref.startswith("refs/notes/") or "devtwin" in ref or "board" in ref)
        ]
        self.transport.fetch_objects(*likely)
        for ref in likely:
            root = run("ls-tree", "--full-tree", "--name-only", tips[ref]).out.split("\n")
            is_board = {layout.FORMAT_PATH, "log"} <= set(root)
            if is_board and not offers.is_offer(self._log, tips[ref]):
                return ref
        return None

    def push(self, commit: str, known: Tips | None = None) -> None:
        self._belonging.require_home()
        seen = (known or self._log.tips()).get(self.remote.tracking_ref)
        going = self._log.added([commit], [seen] if seen else [])
        if any(layout.is_tombstone(file.path) for file in going):
            self._leftovers.note_purge()
        self._push(self.remote, commit, seen)
        self.sent.update(file.path for file in going if layout.is_entry(file.path))

    def _push(self, to: Remote, commit: str, seen: str | None, *, as_it_is: bool = False) -> None:
        if lease := self._lease(commit, seen):
            self._leftovers.read_originals(to.ref, lease)
        try:
            self._track(to, seen, self.transport.push(to.ref, commit, seen, lease, as_it_is))
        except DevtwinError as error:
            if not (lease and seen and error.code == Code.REF_REFUSED):
                raise
            # The host forbids force pushes. Writes must still travel, and each sync asks again.
            if as_it_is or self._log.added([commit], [seen]):
                self._push_on_top(to, commit, seen, lease)
            self.unpurged[to.ref] = str(error.details["cause"])

    def _track(self, remote: Remote, seen: str | None, pushed: str) -> None:
        """Git updates one tracking ref, and for a branch that is the one in refs/remotes/."""
        self._repository.run("update-ref", remote.tracking_ref, pushed, seen or "")

    def _push_on_top(self, to: Remote, commit: str, stand_in: str, tip: str) -> None:
        # Git will point refs at the old history, and would be broken while that lacked its blobs.
        with self._log.lock():
            erasing.before_fetching(self._log, tip)
            self.transport.fetch_objects(to.ref)
            try:
                child = self.transport.child_of(tip, commit)
                self.transport.push(to.ref, child, stand_in, as_it_is=True)
                self._track(to, stand_in, child)
            finally:
                erasing.sweep_fetched(self._log, [tip])

    def _lease(self, commit: str, seen: str | None) -> str | None:
        """The remote's tip, if that holds what was purged and the commit has all else of it."""
        if not (seen and (real := erasing.stood_in_for(self._log, seen))):
            return None
        if any(file.path != layout.FORMAT_PATH for file in self._log.added([seen], [commit])):
            raise OvertakenError
        return real

    def publish(self, tips: Tips) -> None:
        """Push until the remote has all that is here, and nothing that was purged."""
        # First, since the author of an offer is usually refused the board.
        self.purge_own_offers()
        self._publish(tips)
        with suppress(DevtwinError):  # The next push tries again.
            self.unpurged |= self._leftovers.purge(self.remote.ref)

    def purge_own_offers(self) -> None:
        self.unpurged |= offers.replace_purged(self._log, self.transport)

    def _publish(self, tips: Tips) -> None:
        for attempt in self.attempts():
            tips = self.pull() if attempt else tips
            local, seen = tips.get(LOG_REF), tips.get(self.remote.tracking_ref)
            replaces = bool(erasing.stood_in_for(self._log, seen))
            if local is None or (local == seen and not replaces):
                return
            if replaces or not seen or self._log.added([local], [seen]):
                self._belonging.require_home()
                identify(self._log, self.remote.name, local)
            elif self.transport.signs:
                return
            try:
                tips = self._log.kept_tips()
                self.push(tips[LOG_REF], tips)
            except OvertakenError:
                continue
            except DevtwinError as error:
                # Someone who may not push has lost nothing once their offer was taken in.
                has_writes = replaces or not seen or offers.writes_in(self._log, local, seen)
                if has_writes or error.code != Code.REF_REFUSED:
                    raise
            return

    def start(self, known: Tips | None = None) -> Tips:
        """`pull`, after moving the board if devtwin.remoteRef has changed since the last sync."""
        left = Remote(self.remote.name, last_ref(self._repository))
        if left != self.remote:
            for _ in self.attempts():
                with suppress(OvertakenError):
                    self._move_from(left)
                    break
            self._settle_at(self.remote)
            known = None
        return self.pull(known)

    def _move_from(self, left: Remote) -> None:
        left, tips = self._follow(left, self._fetch_if_board(left))
        seen = tips.get(left.tracking_ref)
        if left == self.remote or not seen or LOG_REF not in tips:
            return
        there = self._fetch(self.remote).get(self.remote.tracking_ref)
        known = list(dict.fromkeys(filter(None, [seen, there])))
        notice = self.transport.signed(self._log.add_notice(_MOVED + self.remote.ref), known)
        going = self._log.added([notice], known)
        self._belonging.require_home()
        self.transport.push(self.remote.ref, notice, there, as_it_is=True)
        self._track(self.remote, there, notice)
        self.sent.update(file.path for file in going if layout.is_entry(file.path))
        try:
            self._push(left, notice, seen, as_it_is=True)
        except DevtwinError as error:
            # A host that refuses the old ref tells every other clone so, too.
            if error.code != Code.REF_REFUSED:
                raise

    def start_offline(self, known: Tips) -> Tips:
        """As `start`, but with no fetch unless what is here shows that one is needed."""
        tip = self._read_tracking_ref(self.remote)
        usual = last_ref(self._repository) == self.remote.ref and not self._notices[self.remote]
        if usual and self._belonging.is_home and tip and tip == known.get(self.remote.tracking_ref):
            if self._is_board(tip, known):
                return self._log.merge(known=known)
        return self.start(known)

    def forget_other_remotes(self, tips: Tips) -> None:
        """Drop merged tracking refs that a renamed, replaced or rewound remote left behind."""
        for ref in tips.keys() - {LOG_REF, self.remote.tracking_ref}:
            self._repository.run("update-ref", "-d", ref, tips[ref])
