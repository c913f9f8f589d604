"""A parsed file: its declarations, and the role that its language's query gives each node."""

import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from devtwin.evidence.lines import Span
from devtwin.evidence.syntax.languages import Language, grammar_of
from devtwin.evidence.syntax.macros import without_macros
from devtwin.model.values import define

if TYPE_CHECKING:
    from tree_sitter import Node

PARSED_BYTES = 2 * 1024 * 1024
PARSED_SECONDS = 3
#: Deeper in the tree than this, nothing is declared and every byte counts.
MOST_DEPTH = 200
_NAME_BYTES = 1000
# Of two patterns that match one declaration, the earlier kind wins.
_KINDS = ("function", "constant", "symbol", "prototype", "scope")
_NOTED = frozenset([*_KINDS, "local", "hidden", "from", "import", "package"])
_BRANCH_END = re.compile(rb"#[ \t]*(else|elif|endif)")
_NO_ROLES: frozenset[str] = frozenset()
_NOT_NAMES = ("", "prototype", "this")


@define(eq=False)
class Declaration:
    #: With the names of what it stands in, as in `Cache.get`.
    name: str
    kind: str
    node: "Node"
    value: "Node | None"
    #: The line that has its name, below any decorators.
    named_at: int
    parent: "Declaration | None"


class Tree:
    def __init__(self, language: Language, data: bytes, root: "Node") -> None:
        from tree_sitter import QueryCursor

        self.language, self.data, self.root = language, data, root
        self.roles: dict[int, set[str]] = {}
        #: The captures of each import, as text.
        self.imports: list[dict[str, str]] = []
        self._found: list[tuple[Node, dict[str, Node]]] = []
        cursor = QueryCursor(grammar_of(language)[1])
        cursor.set_max_start_depth(MOST_DEPTH)
        for _, match in cursor.matches(root):
            for capture, nodes in match.items():
                for node in nodes:
                    self.roles.setdefault(node.id, set()).add(capture)
            if not _NOTED.isdisjoint(match):
                self._note({capture: nodes[0] for capture, nodes in match.items() if nodes})

    def _note(self, match: "dict[str, Node]") -> None:
        for capture, node in match.items():
            if capture in _KINDS or capture in ("local", "hidden"):
                self._found.append((node, match))
        if "from" in match or "import" in match or "package" in match:
            self.imports.append({capture: self.text(node) for capture, node in match.items()})

    def role(self, node: "Node") -> set[str] | frozenset[str]:
        return self.roles.get(node.id, _NO_ROLES)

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
    def declarations(self) -> list[Declaration]:
        """In the order of the file."""
        found = [each for each in self._declared() if each.kind != "scope"]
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
    def named_lines(self) -> set[int]:
        return {each.named_at for each in self.declarations}

    def _declared(self) -> Iterator[Declaration]:
        def order(found: "tuple[Node, dict[str, Node]]") -> tuple[int, int, int]:
            node, match = found
            rank = next((n for n, kind in enumerate(_KINDS) if kind in match), len(_KINDS))
            return node.start_byte, -node.end_byte, rank

        # What is open around the node at hand: its node, its declaration, and whether it is local.
        around: list[tuple[Node, Declaration | None, bool]] = []
        seen: set[tuple[int, str]] = set()
        hidden_until = 0
        for node, match in sorted(self._found, key=order):
            if node.start_byte < hidden_until:
                continue
            if "hidden" in match:
                end = _BRANCH_END.search(self.data, node.start_byte)
                otherwise = node.child_by_field_name("alternative")
                hidden_until = otherwise.start_byte if otherwise else node.end_byte
                # In C#, the node is only the directive's own line.
                hidden_until = max(hidden_until, end.start() if end else 0)
                continue
            while around and around[-1][0].end_byte <= node.start_byte:
                around.pop()
            _, parent, is_local = around[-1] if around else (None, None, False)
            if "local" in match:
                around.append((node, parent, True))
                continue
            kind = next(kind for kind in _KINDS if kind in match)
            # In `a = b = 1` and `a, b = 1, 2`, b is not part of a.
            while parent and node in (parent.node, self._unwrapped(parent.value)):
                parent.kind = kind if kind == "function" else parent.kind
                parent = parent.parent
            is_anchor = self.language.data and kind == "constant"
            if is_local and not is_anchor and self._is_variable(kind, node):
                continue
            if not (own := self._name(match)) or (node.id, own) in seen:
                continue
            seen.add((node.id, own))
            name = f"&{own}" if is_anchor else f"{parent.name}.{own}" if parent else own
            if kind == "constant" and "value" not in match and "counted" not in self.role(node):
                kind = "symbol"
            named_at = self.line_of(match.get("name", node).start_byte)
            made = Declaration(name, kind, node, match.get("value"), named_at, parent)
            if not is_anchor:
                around.append((node, made, is_local or kind == "function"))
            yield made

    def _unwrapped(self, node: "Node | None") -> "Node | None":
        while node and "wrapping" in self.role(node) and node.named_child_count == 1:
            node = node.named_child(0)
        return node

    def _is_variable(self, kind: str, node: "Node") -> bool:
        if self.language.data or kind == "prototype":
            return True
        return kind in ("constant", "symbol") and not _KEEPS_ITS_NAME.search(node.type)

    def _name(self, match: "dict[str, Node]") -> str:
        """`Stack.Push` from `func (s *Stack[T]) Push`, and from `T *Stack<T>::Push(T v)`."""
        name, owner = match.get("name"), match.get("owner")
        while name and name.type.endswith("declarator") and name.named_child_count:
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        if any(node and node.end_byte - node.start_byte > _NAME_BYTES for node in (name, owner)):
            return ""
        text = self.text(name) if name else ""
        if self.language.data:
            return re.sub(r"""^["']|["']$|["']?\s*(\.)\s*["']?""", r"\1", text)
        text, operator, symbol = re.sub(r"\s+", " ", text).partition("operator")
        for _ in range(3):
            text = re.sub(r"(?<=\w) ?(<[^<>]*>|\[[^][]*\])", "", text)
        text = (text.strip("\"'`") + operator + symbol).replace(" ", "").replace("::", ".")
        if re.search(r"\(.*\.", text):
            return ""
        parts = [part for part in text.split(".") if part not in _NOT_NAMES or part == text]
        if owner:
            parts[:0] = re.findall(r"\w+", re.split(r"[<\[]", self.text(owner))[0])[-1:]
        return ".".join(filter(None, parts))


# What a function declares is its own business, but for types and what Rust calls items.
_KEEPS_ITS_NAME = re.compile(r"class|interface|enum|record|struct|type_|_item$|field_definition")


@lru_cache(maxsize=128)
def parsed(language: Language, data: bytes) -> Tree | None:
    """None if the file is too large or too slow to parse."""
    if len(data) > PARSED_BYTES:
        return None
    from tree_sitter import Parser

    parser = Parser(grammar_of(language)[0])
    # A grammar can take quadratic time, as Python's does on a long run of comments.
    deadline = time.thread_time() + PARSED_SECONDS
    is_parsing = True
    seen = without_macros(data) if language.name in ("c", "cpp") else data

    def read(offset: int, _: object) -> bytes:
        is_late = is_parsing and time.thread_time() >= deadline
        return b"" if is_late else seen[offset : offset + 4096]

    root = parser.parse(read).root_node
    # A query's tests read the text through the same function.
    is_parsing = False
    return Tree(language, data, root) if time.thread_time() < deadline else None
