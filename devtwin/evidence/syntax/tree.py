"""A parsed file: its declarations, and the role that its language's query gives each node."""

import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from devtwin.evidence.lines import Span
from devtwin.evidence.syntax.declarations import (
    ENCLOSED,
    KINDS,
    Declaration,
    Match,
    declarations_in,
)
from devtwin.evidence.syntax.directives import conditions
from devtwin.evidence.syntax.disguises import DISGUISES
from devtwin.evidence.syntax.languages import (
    MARKDOWN,
    Language,
    grammar_of,
    language_of,
    patterns_of,
)

if TYPE_CHECKING:
    from tree_sitter import Node, Query

PARSED_BYTES = 2 * 1024 * 1024
PARSED_SECONDS = 3
#: Deeper in the tree than this, nothing is declared and every byte counts.
MOST_DEPTH = 200
_NO_ROLES: frozenset[str] = frozenset()
_DECLARING = frozenset([*KINDS, "local", "hidden"])
_IMPORTING = frozenset(["from", "import", "package"])
_FAR_REACHING = frozenset("guard condition section overriding base default exported".split())
# Patterns with one of these captures are run over the whole file.
_OUTLINING = _DECLARING.union(
    _IMPORTING,
    _FAR_REACHING,
    "wrapper attribute trailer leading comment directive wrapping".split(),
    "branch implementation counted ordinal whole".split(),
)


class Tree:
    def __init__(self, language: Language, data: bytes, root: "Node") -> None:
        self.language, self.data, self.root = language, data, root
        self._roles: dict[int, set[str]] = {}
        self._prepared: set[int] = set()
        #: The captures of each import, as text.
        self.imports: list[dict[str, str]] = []
        #: The nodes of the captures that bear on declarations elsewhere in the file.
        self.marked: dict[str, list[Node]] = {capture: [] for capture in _FAR_REACHING}
        self._outline: list[Match] = []
        for match in self._matches(root, is_outline=True):
            for capture in _FAR_REACHING.intersection(match):
                self.marked[capture] += match[capture]
            if not _DECLARING.isdisjoint(match):
                self._outline.append({name: nodes[0] for name, nodes in match.items() if nodes})
            if not _IMPORTING.isdisjoint(match):
                self.imports.append({name: self.text(at[0]) for name, at in match.items() if at})

    def prepare(self, node: "Node") -> None:
        """Give the tokens of a node their roles. Most of a file's are never asked for."""
        if node.id not in self._prepared:
            self._prepared.add(node.id)
            self._matches(node, is_outline=False)

    def _matches(self, node: "Node", *, is_outline: bool) -> "list[dict[str, list[Node]]]":
        from tree_sitter import QueryCursor

        cursor = QueryCursor(_query(self.language, is_outline))
        cursor.set_max_start_depth(MOST_DEPTH)
        cursor.set_byte_range(node.start_byte, node.end_byte)
        matches = [match for _, match in cursor.matches(self.root)]
        for match in matches:
            for capture, nodes in match.items():
                for each in nodes:
                    self._roles.setdefault(each.id, set()).add(capture)
        return matches

    def role(self, node: "Node") -> set[str] | frozenset[str]:
        return self._roles.get(node.id, _NO_ROLES)

    def is_comment(self, node: "Node") -> bool:
        return "comment" in (role := self.role(node)) and "directive" not in role

    def text(self, node: "Node") -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def indentation(self, line: int) -> int:
        text = self.data[self.line_starts[line] : self.line_starts[line] + 1000]
        return len(text) - len(text.lstrip(b" \t"))

    def span(self, start: int, end: int) -> Span:
        return self.line_of(start), self.line_of(max(end - 1, start)) + 1

    @cached_property
    def _conditions(self) -> list[tuple[int, bytes]]:
        return [(0, b""), *(conditions(self.data) if self.language.preprocessed else ())]

    def directives_around(self, offset: int) -> bytes:
        place = bisect_right(self._conditions, offset, key=lambda each: each[0])
        return self._conditions[place - 1][1]

    @cached_property
    def _declared(self) -> list[Declaration]:
        return list(declarations_in(self, self._outline))

    @cached_property
    def enclosed(self) -> dict[str, Declaration]:
        """Constants of a function, which are no symbols but which functions inside it can name."""
        return {each.name: each for each in self._declared if each.kind == ENCLOSED}

    @cached_property
    def declarations(self) -> list[Declaration]:
        """In the order of the file."""
        found = [each for each in self._declared if each.kind not in ("scope", ENCLOSED)]
        defined = {each.name for each in found if each.kind != "prototype"}
        return [each for each in found if each.kind != "prototype" or each.name not in defined]

    @cached_property
    def by_name(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for each in self.declarations:
            found.setdefault(each.name, []).append(each)
        return found

    @cached_property
    def constants_by_last_name(self) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for each in self.declarations:
            if each.kind == "constant":
                found.setdefault(each.name.rpartition(".")[2], []).append(each)
        return found

    @cached_property
    def bases(self) -> dict[str, list[str]]:
        """What each class inherits from, by the names that the file gives those."""
        owners = {each.node.id: each.name for each in self._declared}
        found: dict[str, list[str]] = {}
        for base in self.marked["base"]:
            heir = next((owners[each.id] for each in lineage(base) if each.id in owners), "")
            if words := re.findall(r"\w+", re.split(r"[<\[(]", self.text(base))[0]):
                found.setdefault(heir, []).append(".".join(words))
        return found

    @cached_property
    def named_lines(self) -> set[int]:
        return {each.named_at for each in self.declarations}


@cache
def _query(language: Language, is_outline: bool) -> "Query":
    from tree_sitter import Query

    def outlines(pattern: str) -> bool:
        return not _OUTLINING.isdisjoint(re.findall(r"@(\w+)", pattern))

    patterns = (each for each in patterns_of(language) if outlines(each) == is_outline)
    return Query(grammar_of(language), "".join(patterns))


def warm_up(path: str) -> None:
    """Load the grammar and the queries that such a file will need."""
    if (language := language_of(path)) and language != MARKDOWN:
        _query(language, True)
        _query(language, False)


def lineage(node: "Node | None") -> "Iterator[Node]":
    """A node and all that it stands in, innermost first."""
    while node:
        yield node
        node = node.parent


@lru_cache(maxsize=128)
def parsed(language: Language, data: bytes) -> Tree | None:
    """None if the file is too large or too slow to parse."""
    if len(data) > PARSED_BYTES:
        return None
    from tree_sitter import Parser

    parser = Parser(grammar_of(language))
    # A grammar can take quadratic time, as Python's does on a long run of comments.
    deadline = time.thread_time() + PARSED_SECONDS
    is_parsing = True
    seen = DISGUISES.get(language.name, bytes)(data)

    def read(offset: int, _: object) -> bytes:
        is_late = is_parsing and time.thread_time() >= deadline
        return b"" if is_late else seen[offset : offset + 4096]

    root = parser.parse(read).root_node
    # A query's tests read the text through the same function.
    is_parsing = False
    return Tree(language, data, root) if time.thread_time() < deadline else None
