"""Turns what a query matched into declarations, each named with all that it stands in."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from devtwin.model.values import define

if TYPE_CHECKING:
    from tree_sitter import Node

    from devtwin.evidence.syntax.tree import Tree

Match = dict[str, "Node"]

# Of two patterns that match one declaration, the earlier kind wins.
KINDS = ("function", "constant", "symbol", "prototype", "scope")
#: The kind of a capitalised constant inside a function. Its name is `NAME:LINE`.
ENCLOSED = "enclosed"
_RANKS = (*KINDS, "local", "hidden")
_NAME_BYTES = 1000
_HAS_A_VALUE = {"counted", "ordinal", "whole"}
_NOT_NAMES = ("", "prototype", "this")
_BRANCH_END = rb"#[ \t]*(else|elif|endif)"
# What a function declares is its own business, but for types and what Rust calls items.
_KEEPS_ITS_NAME = r"class|interface|enum|record|struct|type_|_item$|field_definition"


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
    #: The innermost function or class around it, named or not.
    holder: "Node | None"


class _Open(NamedTuple):
    node: "Node | None"
    declaration: Declaration | None
    is_local: bool


def declarations_in(tree: "Tree", matches: list[Match]) -> Iterator[Declaration]:
    found = [(kind, match[kind], match) for match in matches for kind in _RANKS if kind in match]
    found.sort(key=lambda each: (each[1].start_byte, -each[1].end_byte, _RANKS.index(each[0])))
    around = [_Open(None, None, False)]
    seen: set[tuple[int, str]] = set()
    names: set[str] = set()
    hidden_until = 0
    for kind, node, match in found:
        if node.start_byte < hidden_until:
            continue
        if kind == "hidden":
            hidden_until = _end_of_branch(tree, node)
            continue
        while (last := around[-1].node) and last.end_byte <= node.start_byte:
            around.pop()
        holder, parent, is_local = around[-1]
        if kind == "local":
            around.append(_Open(node, parent, True))
            continue
        if "initialising" in match and parent:
            parent, is_local = parent.parent, False
        # In `a = b = 1` and `a, b = 1, 2`, b is not part of a.
        while parent and node in (parent.node, _unwrapped(tree, parent.value)):
            parent.kind = kind if kind == "function" else parent.kind
            parent = parent.parent
        if kind == "constant" and "value" not in match and not tree.role(node) & _HAS_A_VALUE:
            kind = "symbol"
        is_anchor = tree.language.data and kind == "constant"
        is_variable = is_local and not is_anchor and _is_variable(tree, kind, node)
        if is_variable and not (kind == "constant" and _is_capitalised(tree, match["name"])):
            continue
        if is_variable and "addition" in match:
            continue
        if not (own := _name(tree, match)) or (node.id, own) in seen:
            continue
        seen.add((node.id, own))
        line = tree.line_of(match.get("name", node).start_byte)
        name = f"&{own}" if is_anchor else f"{parent.name}.{own}" if parent else own
        name, kind = (f"{own}:{line + 1}", ENCLOSED) if is_variable else (name, kind)
        if "rebinding" in match and name not in names:
            continue
        names.add(name)
        made = Declaration(name, kind, node, match.get("value"), line, parent, holder)
        if not (is_anchor or is_variable or "unscoped" in match):
            around.append(_Open(node, made, is_local or kind == "function"))
        yield made


def _end_of_branch(tree: "Tree", node: "Node") -> int:
    """Where the first branch of an `#if` ends. In C#, its node is only the directive's line."""
    otherwise = node.child_by_field_name("alternative")
    directive = re.compile(_BRANCH_END).search(tree.data, node.start_byte)
    end = otherwise.start_byte if otherwise else node.end_byte
    return max(end, directive.start() if directive else 0)


def _unwrapped(tree: "Tree", node: "Node | None") -> "Node | None":
    while node and "wrapping" in tree.role(node) and node.named_child_count == 1:
        node = node.named_child(0)
    return node


def _is_variable(tree: "Tree", kind: str, node: "Node") -> bool:
    if tree.language.data or kind == "prototype":
        return True
    return kind in ("constant", "symbol") and not re.search(_KEEPS_ITS_NAME, node.type)


def _is_capitalised(tree: "Tree", name: "Node") -> bool:
    return tree.data[name.start_byte : name.end_byte].isupper()


def _name(tree: "Tree", match: Match) -> str:
    """`Stack.Push` from `func (s *Stack[T]) Push`, and from `T *Stack<T>::Push(T v)`."""
    name, owner = match.get("name"), match.get("owner")
    if name and "sign" in match:
        # Without its layout, and without namespaces, which would read as owners.
        written = " ".join(tree.text(match["sign"])[:_NAME_BYTES].split())
        written = re.sub(r"\w+(?:\.|::)|(?<!\w) | (?!\w)", "", written)
        is_word = name.type == "operator" and re.match(r"[\w(]", written)
        return tree.text(name) + (" " if is_word else "") + written
    while name and name.type.endswith("declarator") and name.named_child_count:
        name = name.child_by_field_name("declarator") or name.named_children[-1]
    if any(node and node.end_byte - node.start_byte > _NAME_BYTES for node in (name, owner)):
        return ""
    text = tree.text(name) if name else ""
    if text.isidentifier() and not owner:
        return text
    if tree.language.data:
        return re.sub(r"""^["']|["']$|["']?\s*(\.)\s*["']?""", r"\1", text)
    text, operator, sign = re.sub(r"\s+", " ", text).partition("operator")
    for _ in range(3):
        text = re.sub(r"(?<=\w) ?(<[^<>]*>|\[[^][]*\])", "", text)
    text = text.replace("::", ".").strip("\"'`:") + operator + sign
    text = re.sub(r"(?<=operator) | (?=[.~*&(])|(?<=[.~*&]) ", "", text)
    if re.search(r"\(.*\.", text):
        return ""
    parts = [part for part in text.split(".") if part not in _NOT_NAMES]
    if owner:
        parts[:0] = re.findall(r"\w+", re.split(r"[<\[]", tree.text(owner))[0])[-1:]
    return ".".join(parts)
