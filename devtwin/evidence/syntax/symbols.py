"""The symbols of a file. A symbol is a qualified name, and all that is declared under that name."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.lines import Span, Text, normal
from devtwin.evidence.syntax.declarations import Declaration
from devtwin.evidence.syntax.languages import LANGUAGES, MARKDOWN, language_of
from devtwin.evidence.syntax.tree import PARSED_BYTES, PARSED_SECONDS, Tree, parsed
from devtwin.model.errors import Code, DevtwinError
from devtwin.model.limits import too_large

if TYPE_CHECKING:
    from tree_sitter import Node


class Extent(NamedTuple):
    """Where one declaration or section stands."""

    name: str
    span: Span
    #: The line that has its name, below any decorators.
    named_at: int
    #: The indentation of that line, or the level of a heading.
    depth: int


class Part:
    """One declaration, with all that belongs to it."""

    def __init__(self, tree: Tree, declaration: Declaration) -> None:
        self.tree, self.declaration = tree, declaration
        #: What it shares with others, as `int a, b` shares a type.
        self.shared: list[Node] = []
        self.outer = declaration.node
        while (parent := self.outer.parent) and "wrapper" in tree.role(parent):
            alike = [each for each in parent.children if each.type == self.outer.type]
            if len(alike) > 1 or parent.children[-1].type == ")":
                self.shared = parent.children[: parent.children.index(alike[0])]
                break
            self.outer = parent

    @cached_property
    def nodes(self) -> "list[Node]":
        """With its attributes and the comment above it."""
        tree, nodes = self.tree, [self.outer]
        while (after := nodes[-1].next_named_sibling) and "trailer" in tree.role(after):
            nodes.append(after)
        if "leading" in tree.role(self.outer):
            while (after := nodes[-1].next_sibling) and after.type != ";" and after.next_sibling:
                nodes.append(after)
        # Comments count as far up as an attribute stands, and then up to a blank line.
        above: list[Node] = []
        kept, below = 0, self.outer
        while (node := _before(below)) and len(above) < 500:
            role = tree.role(node)
            if not {"attribute", "comment"} & role or not self._may_lead(node):
                break
            above.append(node)
            is_adjacent = tree.span(node.start_byte, node.end_byte)[1] >= tree.line_of(
                below.start_byte
            )
            if not tree.is_comment(node) or (kept == len(above) - 1 and is_adjacent):
                kept = len(above)
            below = node
        return [*reversed(above[:kept]), *nodes]

    def _may_lead(self, node: "Node") -> bool:
        """A comment that ends a line of code is that line's, and a docstring is its class's."""
        if "attribute" in self.tree.role(node):
            return True
        start = self.tree.line_starts[self.tree.line_of(node.start_byte)]
        return node.is_extra and not self.tree.data[start : node.start_byte].strip()

    @cached_property
    def span(self) -> Span:
        code = [node for node in self.nodes if not self.tree.is_comment(node)]
        last = code[-1]
        # A grammar may leave the comments after a block inside it.
        while (children := last.children) and children[-1].end_byte == last.end_byte:
            inner = (c for c in reversed(children) if not (c.is_extra and self.tree.is_comment(c)))
            last = next(inner, children[-1])
        start = code[0].start_byte
        return self.tree.span(start, start + len(self.tree.data[start : last.end_byte].rstrip()))


def _before(node: "Node") -> "Node | None":
    """The comment above a block's first statement stands outside the block."""
    while node.prev_sibling is None and node.parent and node.parent.start_byte == node.start_byte:
        node = node.parent
    return node.prev_sibling


def tree_of(path: str, text: Text) -> Tree | None:
    language = language_of(path, text.data)
    return parsed(language, text.data) if language and language != MARKDOWN else None


def parts_of(tree: Tree, name: str) -> list[Part]:
    """Overloads, a property's setter and a later redefinition are all parts of one symbol."""
    if name in tree.enclosed:
        return [Part(tree, tree.enclosed[name])]
    found = tree.by_name.get(name) or _misplaced(tree, name)
    if tree.language.data:
        below = (each for each in tree.declarations if f"{each.name}.".startswith(f"{name}."))
        found = [
            each
            for each in below
            if not (each.parent and f"{each.parent.name}.".startswith(f"{name}."))
        ]
    return [Part(tree, each) for each in found]


def _misplaced(tree: Tree, name: str) -> list[Declaration]:
    """An error, as from a macro, can make the parser lose a class or namespace around a name."""
    words = name.split(".")
    if not tree.root.has_error or not all(
        word.encode(errors="replace") in tree.data for word in words
    ):
        return []
    namesakes = (each for each in tree.by_name if each.rpartition(".")[2] == words[-1])
    near = [
        each for each in namesakes if f".{each}".endswith(f".{name}") or name.endswith(f".{each}")
    ]
    return tree.by_name[near[0]] if len(near) == 1 else []


def main_span(parts: list[Part]) -> Span:
    """The longest run of parts with no other declaration between them."""
    tree, runs = parts[0].tree, [parts[0].span]
    for part in parts[1:]:
        (start, end), (first, last) = runs[-1], part.span
        between = (n for n in range(end, first) if n in tree.named_lines)
        if next(between, None) is None:
            runs[-1] = start, max(end, last)
        else:
            runs.append(part.span)
    return max(runs, key=lambda span: span[1] - span[0])


def spans_of(path: str, text: Text, name: str) -> list[Span]:
    """Where a symbol stands. Only a heading can stand in several places."""
    if language_of(path) == MARKDOWN:
        return [each.span for each in _sections(text.data) if each.name == name]
    parts = parts_of(tree, name) if (tree := tree_of(path, text)) else []
    return [main_span(parts)] if parts else []


def extents(path: str, text: Text, span: Span) -> list[Extent]:
    """The declarations that are named within those lines or reach into them, outermost first."""
    if language_of(path) == MARKDOWN:
        return [s for s in _sections(text.data) if s.span[0] < span[1] and span[0] < s.span[1]]
    if (tree := tree_of(path, text)) is None or tree.language.data:
        return []
    start, end = (tree.line_starts[min(line, len(tree.line_starts) - 1)] for line in span)
    near = [d for d in tree.declarations if d.node.start_byte < end and start < d.node.end_byte]
    # A minified line can hold thousands.
    return [
        Extent(each.name, Part(tree, each).span, each.named_at, tree.indentation(each.named_at))
        for each in (near if len(near) <= 400 else near[:200] + near[-200:])
    ]


def scope_at(path: str, text: Text, line: int) -> str:
    """The names of the declarations that began above a line and reach it, joined by spaces."""
    if (tree := tree_of(path, text)) is None or tree.language.data:
        return ""
    offset = tree.line_starts[line]
    around = (d for d in tree.declarations if d.named_at < line and offset < d.node.end_byte)
    scopes = (each for each in around if "unscoped" not in tree.role(each.node))
    innermost = max(scopes, key=lambda each: each.node.start_byte, default=None)
    names: list[str] = []
    while innermost:
        parent = innermost.parent
        names.append(innermost.name[len(parent.name) + 1 :] if parent else innermost.name)
        innermost = parent
    return " ".join(reversed(names))


def declared(path: str, data: bytes) -> list[str] | None:
    """The qualified names of a file's symbols. None if they cannot be known."""
    language, data = language_of(path, data), normal(data)
    if language is None or len(data) > PARSED_BYTES:
        return None
    if language == MARKDOWN:
        return list(dict.fromkeys(each.name for each in _sections(data)))
    return list(tree.by_name) if (tree := parsed(language, data)) else None


def find_symbol(path: str, text: Text, typed: str) -> str:
    """The qualified name of the symbol that someone typed."""
    advice = f"cite lines instead, as in {path}:10-40"
    if (language := language_of(path, text.data)) is None:
        *titles, last = dict.fromkeys(each.title for each in LANGUAGES)
        raise DevtwinError(
            Code.SOURCE_NOT_FOUND, f"symbols are found in {', '.join(titles)} and {last}; {advice}"
        )
    if (names := declared(path, text.data)) is None:
        raise too_large(
            f"symbols are found only in files of up to {PARSED_BYTES >> 20} MiB that parse "
            f"within {PARSED_SECONDS} seconds; {advice}"
        )
    if language == MARKDOWN:
        slug = _slug(typed)
        found = [typed] if typed in names else [n for n in names if slug and _slug(n) == slug]
    else:
        name = typed if language.data else re.sub("::|->", ".", typed.removesuffix("()"))
        # No line declares `tool` where `[tool.ruff]` does.
        implied = language.data and any(each.startswith(f"{name}.") for each in names)
        exact = next(
            (each for each in (name, name.replace("#", "."), typed) if each in names), None
        )
        found = (
            [exact or name] if exact or implied else [n for n in names if n.endswith(f".{name}")]
        )
    if not found:
        from difflib import get_close_matches

        known = list(dict.fromkeys(name[:100] for name in names[:5000]))
        near = ", ".join(get_close_matches(typed[:100], known, cutoff=0.5) or known[:8]) or "none"
        raise DevtwinError(Code.SOURCE_NOT_FOUND, f"{path} has no symbol {typed!r}; it has: {near}")
    places = [(name, span) for name in found[:10] for span in spans_of(path, text, name)]
    if len(places) > 1:
        choices = [f"{name} ({path}:{span[0] + 1}-{span[1]})" for name, span in places[:10]]
        raise DevtwinError(
            Code.AMBIGUOUS,
            f"{path} defines {typed!r} more than once; cite one of: {', '.join(choices)}",
            candidates=choices,
        )
    return found[0]


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


@lru_cache(maxsize=32)
def _sections(data: bytes) -> list[Extent]:
    return list(_headed(data)) if len(data) <= PARSED_BYTES else []


def _headed(data: bytes) -> Iterator[Extent]:
    from markdown_it import MarkdownIt

    # A lone CR would end a line for the parser, and not for git. Front matter is no heading.
    source = data.decode(errors="replace").replace("\r", " ")
    source = re.sub(r"(?s)\A---\n.*?\n---\n", lambda m: "\n" * m[0].count("\n"), source)
    tokens, lines = MarkdownIt("commonmark").disable("inline").parse(source), data.split(b"\n")
    headings = [
        (int(token.tag[1]), token.map[0], tokens[place + 1].content)
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    for place, (level, start, title) in enumerate(headings):
        later = (headings[n] for n in range(place + 1, len(headings)))
        end = next((line for other, line, _ in later if other <= level), len(lines))
        while not lines[end - 1].strip():
            end -= 1
        yield Extent(" ".join(title.split()), (start, end), start, level)
