"""The `Devtwin-Closes` lines in the main line's commits. Each commit is read once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from devtwin.git.repository import Repository
from devtwin.model.task import TRAILER
from devtwin.store.checkpoint import Checkpoint
from devtwin.store.tables import ListTable

# A squash quotes its commits' messages, so the line may be anywhere, indented or in a list.
_LINE = rf"(?im)^[ \t]*(?:[*-] )?{TRAILER}[ \t]*:(.*)$"
_MOST_COMMITS = 10_000
_MOST_KEPT = 1000


class Closing(NamedTuple):
    commit: str
    #: When it was committed, in seconds since 1970.
    time: int
    author: str
    #: The task, as typed.
    task: str


class Trailers:
    """Keeps those that are not in the log yet, as of a task that this clone has still to fetch."""

    def __init__(self, repository: Repository, tip: str) -> None:
        self._repository, self._tip = repository, tip
        self._pages = Checkpoint.open_if_sound(repository.local_file("arrivals", "trailers.json"))
        self._kept = ListTable(self._pages, "closing", 1, Closing)
        self.pending = list(self._kept[""])
        if (read_to := self._pages.facts.get("tip")) != tip:
            self.pending = self._still_there(self.pending) + self._new(read_to)
            self.keep_only(self.pending)

    def keep_only(self, closings: list[Closing]) -> None:
        if (self._tip, closings) != (self._pages.facts.get("tip"), list(self._kept[""])):
            self._pages.facts["tip"] = self._tip
            self._kept.keep("", closings[-_MOST_KEPT:])
            self._pages.save()

    def _still_there(self, kept: list[Closing]) -> list[Closing]:
        """A push that failed, or a forced one, takes commits off the main line again."""
        if not kept:
            return []
        commits = {each.commit for each in kept}
        listed = self._repository.run("rev-list", "--ignore-missing", *commits, f"^{self._tip}")
        gone = set(listed.out.split())
        return [each for each in kept if each.commit not in gone]

    def _new(self, read_to: str | None) -> list[Closing]:
        # With --grep the limit would count only what matches, and bound nothing.
        options = f"log -{_MOST_COMMITS} -z --ignore-missing --no-show-signature --encoding=UTF-8"
        span = [self._tip, *([f"^{read_to}"] if read_to else []), "--"]
        log = self._repository.run(*options.split(), "--format=%H%n%ct%n%ae%n%B", *span).out
        return [each for commit in reversed(log.split("\0")[:-1]) for each in _closings(commit)]


def _closings(printed: str) -> Iterator[Closing]:
    commit, time, author, message = printed.split("\n", 3)
    for line in re.findall(_LINE, message):
        for word in line.replace(",", " ").split():
            if re.search(r"\d", word):
                yield Closing(commit, int(time or 0), author, word.strip("#.;").lower())
            elif word.lower() != "and":
                # What follows is prose, whose numbers are no tasks.
                break
