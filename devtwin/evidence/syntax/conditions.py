"""What stands outside a declaration, and yet decides whether it is made or who can use it."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.syntax.symbols import Part
from devtwin.evidence.syntax.tokens import Reader, Token
from devtwin.evidence.syntax.tree import Tree, lineage

if TYPE_CHECKING:
    from tree_sitter import Node


class Condition(NamedTuple):
    #: The same in every layout.
    form: bytes
    text: bytes


def conditions_of(part: Part, tokens: list[Token]) -> Iterator[Condition]:
    """Innermost first. The tokens are the declaration's own."""
    tree, start = part.tree, part.outer.start_byte
    around = list(lineage(part.outer))
    for node in around:
        yield from _opened_by(tree, node)
        before = node.prev_sibling if tree.marked["guard"] else None
        while before and (role := tree.role(before)) & {"attribute", "comment"}:
            yield from [_read(tree, before)] if "guard" in role else ()
            before = before.prev_sibling
    for each in tree.marked["condition"]:
        if each.end_byte <= start and each.parent in around:
            if "freezing" not in tree.role(each) or _mutates_a_literal(tokens):
                yield _read(tree, each)
    if part.declaration.kind in ("function", "prototype"):
        above = (each for each in reversed(tree.marked["section"]) if each.end_byte <= start)
        section = next((each for each in above if each.parent == part.outer.parent), None)
        yield from [_read(tree, section)] if section and tree.text(section) != "public" else ()
    if part.declaration.kind != "constant" and not part.declaration.parent:
        if part.declaration.name in map(tree.text, tree.marked["exported"]):
            yield Condition(b"export", b"export { %b }" % part.declaration.name.encode())
    if directives := tree.directives_around(start):
        yield Condition(b"".join(directives.split()), directives)
    owners = part.declaration.name.split(".")[:-1] if tree.language.data else []
    for owner in accumulate(owners, "{}.{}".format):
        if (tables := tree.by_name.get(owner)) and "listed" in tree.role(tables[0].node):
            number = bisect_left(tables, start, key=lambda table: table.node.start_byte)
            yield Condition(b"%d" % number, b"[[%b]] number %d" % (owner.encode(), number))


def _read(tree: Tree, node: "Node") -> Condition:
    typed, untyped = Reader(tree).read(node)
    text = tree.data[node.start_byte : node.end_byte]
    return Condition(untyped or typed or b"".join(text.split()), text)


def _opened_by(tree: Tree, node: "Node") -> Iterator[Condition]:
    if "branch" in tree.role(node) and (keyword := node.child(0)):
        word = (keyword if keyword.type.isalpha() and not keyword.is_named else node).type.encode()
        test = node.child_by_field_name("condition") or node.child_by_field_name("value")
        form, text = _read(tree, test) if test else (b"", b"")
        yield Condition(word + form, b"%b %b" % (word, text))
        # An `else` depends on each `elif` before it.
        others = node.parent.children_by_field_name("alternative") if node.parent else []
        for other in others[: others.index(node)] if node in others else ():
            yield from (_read(tree, each) for each in other.children_by_field_name("condition"))
    if "implementation" in tree.role(node) and (trait := node.child_by_field_name("trait")):
        name = tree.text(trait).partition("<")[0].rpartition("::")[2].strip().encode()
        yield Condition(name, b"impl %b" % name)


def _mutates_a_literal(tokens: list[Token]) -> bool:
    literals = {token.text for token in tokens if "literal" in token.role}
    return any("mutated" in token.role and token.text in literals for token in tokens)
