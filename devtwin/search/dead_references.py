"""Paths and symbols that a document names, which were there when the line was written and are gone.

Only history can tell those from examples, plans and other projects' files, so a shallow clone finds
few or none.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from devtwin.git.history import History
from devtwin.git.worktree import Worktree
from devtwin.model.values import frozen
from devtwin.search.names import paths_named, symbols_named

_MOST_BYTES = 1024 * 1024
_MOST_NAMES = 2000
_MOST_MOVES = 8
_PROSE = [f":(exclude,icase)*.{end}" for end in ("md", "mdc", "mdx", "rst", "adoc", "txt")]
# Such a line means to speak of what is gone.
_SAYS_IT_IS_GONE = re.compile(
    r"(?i)\b(?:remov|delet|renam|deprecat|replac|supersed|retir|obsolet|migrat(?:e|ed|ing) from"
    r"|mov(?:e|ed|es|ing)\b|dropp?|no longer|former|previous|legacy|old\b|used to|instead of"
    r"|(?:not|never) use)"
)
_TELLS_OF_THE_PAST = re.compile(
    r"(?i)\b(?:[ck]ontext|problem|background|motivation|current (?:state|situation)"
    r"|alternat|options)"
)
# In such a line a bare name is a pattern for names, and any file of that name is there by chance.
_GIVES_EXAMPLES = re.compile(r"(?i)\b(?:avoid|bad|wrong|never|examples?|such as)\b|e\.g\.|❌")
_CODE_AND_PATHS = re.compile(r"`[^`]*`|(?<!\S)(?!\W*e\.g\.)\S*?[/.]\w\S*")
_ITEM = re.compile(r"\s*(?:[-*+|]|\d+[.)])\s")


@frozen
class DeadReference:
    file: str
    line: int
    name: str
    #: The commit that took it away, by its short id and subject. None for an uncommitted change.
    commit: str | None
    #: Where a file or folder is now.
    now: str | None = None


class Mention(NamedTuple):
    file: str
    line: int
    name: str


class DeadReferences:
    """One search. It finds only some if its history runs out of time."""

    def __init__(self, worktree: Worktree, history: History) -> None:
        self._worktree, self._history = worktree, history
        self._blamed: dict[str, dict[int, str]] = {}
        #: What the result rests on: each path that was looked for, and a file for each symbol.
        self.paths: set[str] = set()
        self.symbol_homes: dict[str, str] = {}

    @cached_property
    def _present(self) -> str:
        """Every file that git sees, as `/path/` on a line of its own."""
        worktree = self._worktree
        on_disk = {path for path in worktree.dirty if worktree.size_on_disk(path) is not None}
        files = set(self._history.lines("ls-files")) - worktree.dirty | on_disk
        return "".join(f"/{path}/\n" for path in files)

    def find(self, guides: Iterable[str], decisions: Collection[str] = ()) -> list[DeadReference]:
        paths: list[Mention] = []
        symbols: list[Mention] = []
        for file in {*guides, *decisions}:
            data = (self._worktree.read_disk(file) or b"")[:_MOST_BYTES]
            text = data.decode(errors="replace")
            for number, line, said in _in_context(text, is_decision=file in decisions):
                if not _SAYS_IT_IS_GONE.search(said):
                    named = paths_named(line)
                    if _GIVES_EXAMPLES.search(said):
                        named = {path for path in named if "/" in path or f"{path}/" in line}
                    paths += (Mention(file, number, each) for each in sorted(named))
                    symbols += (Mention(file, number, each) for each in sorted(symbols_named(line)))
        found = [*self._dead_paths(paths), *self._dead_symbols(symbols)]
        first = {(each.file, each.name): each for each in reversed(found)}
        return sorted(first.values(), key=lambda each: (each.file, each.line, each.name))

    def _written_in(self, mention: Mention) -> str | None:
        if mention.file not in self._blamed:
            blame = self._history.lines("blame", "-w", "--porcelain", "--", mention.file)
            heads = filter(None, map(re.compile(r"([0-9a-f]{40,}) \d+ (\d+)").match, blame))
            self._blamed[mention.file] = {int(m[2]): m[1] for m in heads if m[1].strip("0")}
        return self._blamed[mention.file].get(mention.line)

    def _dead_paths(self, mentions: list[Mention]) -> Iterator[DeadReference]:
        absent = {each: places for each in mentions if (places := self._absent_places(each))}
        deleted = self._ever_deleted() if absent else {}
        for mention, places in absent.items():
            # A path may be named by its end, as `auth/login.py`. A mere word may mean anything.
            namesakes = deleted.get(os.path.basename(places[0]), ())
            ends = [path for path in namesakes if path.endswith(f"/{mention.name}")]
            is_telling = len(ends) == 1 and not mention.name.removesuffix(".md").isalpha()
            places = [place for place in places if place in namesakes] or ends * is_telling
            if places and (commit := self._written_in(mention)):
                then = self._worktree.at(commit)
                path = next(filter(then.committed, places), None)
                if path and not self._is_out_of_sight(path):
                    fate = self._history.fate(path, commit)
                    if fate.commit or self._worktree.committed(path):
                        yield DeadReference(*mention, *fate)

    def _is_out_of_sight(self, path: str) -> bool:
        """Git does not show what is in a submodule or ignored, so it may still be there."""
        worktree = self._worktree
        return worktree.in_submodule(path) or any(map(worktree.is_ignored, (path, f"{path}/")))

    def _absent_places(self, mention: Mention) -> list[str]:
        """What the name may mean, from the root or from its document; none if anything is there."""
        name, root = mention.name.lstrip("@/"), self._worktree.repository.root
        beside = os.path.join(os.path.dirname(mention.file), name)
        places = [p for p in dict.fromkeys(map(os.path.normpath, (beside, name))) if p[:2] != ".."]
        self.paths.update(places)
        if any(os.path.lexists(os.path.join(root, place)) for place in places):
            return []
        if (found := self._present.find(f"/{name}/")) >= 0:
            start = self._present.rfind("\n", 0, found) + 2
            self.paths.add(self._present[start : found + len(name) + 1])
            return []
        return places if self._present else []

    def _ever_deleted(self) -> dict[str, set[str]]:
        """The files that were deleted and their folders, by their last names."""
        # Git lists them all a hundred times faster than it matches a guide's worth of patterns.
        files = self._history.lines(
            "log", "--format=", "--name-only", "--no-renames", "--diff-filter=D"
        )
        deleted: dict[str, set[str]] = {}
        for path in {*files, *self._worktree.dirty}:
            while path:
                deleted.setdefault(os.path.basename(path), set()).add(path)
                path = os.path.dirname(path)
        return deleted

    def _dead_symbols(self, mentions: list[Mention]) -> Iterator[DeadReference]:
        own_names = {each: re.split(r"\.|::", each.name)[-1] for each in mentions}
        wanted = sorted(set(own_names.values()))[:_MOST_NAMES]
        if not wanted or (homes := self._holding(wanted)) is None:
            return
        self.symbol_homes = {name: files[0] for name, files in homes.items()}
        by_commit: dict[str, list[Mention]] = {}
        for mention, name in own_names.items():
            if name not in homes and name in wanted and (commit := self._written_in(mention)):
                by_commit.setdefault(commit, []).append(mention)
        for commit, written in by_commit.items():
            then = self._holding({own_names[each] for each in written}, commit) or {}
            for mention in written:
                name = own_names[mention]
                homes_then = (f for f in then.get(name, [])[:20] if self._declares(commit, f, name))
                if (home := next(homes_then, None)) and not self._is_out_of_sight(home):
                    if self._holding([name], "HEAD"):
                        yield DeadReference(*mention, None)
                    elif removal := self._removal(name, commit, then[name]):
                        yield DeadReference(*mention, removal)

    def _removal(self, name: str, commit: str, files: list[str]) -> str | None:
        """The commit after which no file held the name. It may have moved to others before."""
        for _ in range(_MOST_MOVES):
            options = ("-1", "--format=%h %s", "-s", "--full-history", "--no-follow", f"-S{name}")
            if not (found := self._history.lines("log", *options, f"{commit}..HEAD", "--", *files)):
                break
            commit = found[0].split()[0]
            if not (files := (self._holding([name], commit) or {}).get(name, [])):
                return found[0]
        return None

    def _holding(self, names: Collection[str], *commit: str) -> Mapping[str, list[str]] | None:
        """The files of code that hold each name as a word, in the worktree or at a commit."""
        options = ("grep", "-I", "-o", "-z", "-w", "--no-color", "--no-line-number", "--no-column")
        search = (*options, "-E", "-e", "|".join(names), *(commit or ["--untracked"]))
        if (lines := self._history.ask(*search, "--", *_PROSE)) is None:
            return None
        homes: dict[str, list[str]] = {}
        for file, _, name in (line.partition("\0") for line in dict.fromkeys(lines)):
            homes.setdefault(name, []).append(file.partition(":")[2] if commit else file)
        return homes

    def _declares(self, commit: str, file: str, name: str) -> bool:
        """A name that the project only used, as a library's, is not gone when that use is."""
        from devtwin.evidence.syntax.symbols import declared

        names = declared(file, self._worktree.at(commit).read(file) or b"") or ()
        return any(each.rpartition(".")[2] == name for each in names)


def _in_context(text: str, *, is_decision: bool) -> Iterator[tuple[int, str, str]]:
    """Each line, with its prose and that of its heading and of what leads in its list or table.

    Not a decision's samples, nor its account of how things were or might have been.
    """
    heading = lead_in = ""
    is_code = is_table = False
    past_level = 0
    for number, line in enumerate(text.split("\n"), 1):
        prose = _CODE_AND_PATHS.sub("", line[:2000])
        is_code ^= line.lstrip().startswith("```")
        if (level := len(line) - len(line.lstrip("#"))) and not is_code:
            heading, lead_in = prose, ""
            if not 0 < past_level < level:
                past_level = level if level > 1 and _TELLS_OF_THE_PAST.search(prose) else 0
        elif line.startswith("|"):
            lead_in = lead_in if is_table else prose
        elif line[:1].strip() and not (is_code or _ITEM.match(line)):
            lead_in = prose
        is_table = line.startswith("|")
        if not (is_decision and (is_code or past_level)):
            yield number, line, f"{heading}\n{lead_in}\n{prose}"
