"""Finds the symbols of a file. Only citing and revalidating load a parser."""

import importlib
import os
import re
import time
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from devtwin.evidence.lines import Span, Text
from devtwin.model.errors import Code, DevtwinError

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


PARSED_BYTES = 2 * 1024 * 1024
PARSED_SECONDS = 3
_MOST_NESTING = 32
_NAME_BYTES = 1000


class Symbol(NamedTuple):
    #: Its parents' names, then its own.
    names: tuple[str, ...]
    span: Span
    #: The line that has its name, below any decorators.
    named_at: int

    def __str__(self) -> str:
        return ".".join(self.names)


class Grammar(NamedTuple):
    package: str
    shape: str
    #: Nodes that define something.
    definitions: str
    #: Nodes that define something only outside every function.
    variables: str = ""
    function: str = "language"


_SCRIPT = (
    "function_declaration generator_function_declaration function_signature class_declaration "
    "abstract_class_declaration method_definition method_signature abstract_method_signature "
    "field_definition public_field_definition interface_declaration type_alias_declaration "
    "enum_declaration internal_module"
)
_SCRIPT_VARIABLES = "variable_declarator assignment_expression pair"
_PYTHON = Grammar(
    "python", "indent", "function_definition class_definition type_alias_statement", "assignment"
)
_JAVASCRIPT = Grammar("javascript", "braces", _SCRIPT, _SCRIPT_VARIABLES)
_TYPESCRIPT = _JAVASCRIPT._replace(package="typescript", function="language_typescript")
_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi"), _PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": _TYPESCRIPT._replace(function="language_tsx"),
    ".go": Grammar(
        "go",
        "braces",
        "function_declaration method_declaration method_elem type_spec type_alias",
        "const_spec var_spec",
    ),
    ".rs": Grammar(
        "rust",
        "braces",
        "function_item function_signature_item struct_item enum_item union_item trait_item "
        "mod_item const_item static_item type_item macro_definition",
    ),
    ".java": Grammar(
        "java",
        "braces",
        "class_declaration interface_declaration enum_declaration record_declaration "
        "annotation_type_declaration method_declaration constructor_declaration "
        "compact_constructor_declaration annotation_type_element_declaration enum_constant",
        "variable_declarator",
    ),
}
_MARKDOWN = (".md", ".markdown", ".mdx")
_WRAPPERS = frozenset(
    "decorated_definition export_statement ambient_declaration field_declaration "
    "constant_declaration lexical_declaration variable_declaration".split()
)


_PARSED: WeakKeyDictionary[Text, dict[str, list[Symbol] | None]] = WeakKeyDictionary()


def shape_of(path: str) -> str | None:
    """How symbols end in that kind of file; None if devtwin cannot find them there."""
    ending = os.path.splitext(path)[1].lower()
    if ending in _MARKDOWN:
        return "heading"
    return _GRAMMARS[ending].shape if ending in _GRAMMARS else None


def symbols_of(path: str, text: Text) -> list[Symbol] | None:
    """None if the file is too large or too slow to parse."""
    ending = os.path.splitext(path)[1].lower()
    known = _PARSED.setdefault(text, {})
    if ending not in known:
        known[ending] = _parsed(ending, text)
    return known[ending]


def _parsed(ending: str, text: Text) -> list[Symbol] | None:
    if len(text.data) > PARSED_BYTES:
        return None
    if ending not in _GRAMMARS:
        return list(_sections(text)) if ending in _MARKDOWN else []
    # A grammar can take quadratic time, as Python's does on a long run of comments.
    deadline = time.thread_time() + PARSED_SECONDS

    def read(offset: int, _: object) -> bytes:
        return text.data[offset : offset + 4096] if time.thread_time() < deadline else b""

    root = _parser(_GRAMMARS[ending]).parse(read).root_node
    if time.thread_time() >= deadline:
        return None
    return list(_definitions(_GRAMMARS[ending], root, text.data))


def find_symbol(path: str, symbols: list[Symbol], typed: str) -> Symbol:
    shape = shape_of(path)
    if shape is None:
        raise DevtwinError(
            Code.SOURCE_NOT_FOUND,
            "symbols are found in Python, JavaScript, TypeScript, Go, Rust, Java and Markdown; "
            f"cite lines instead, as in {path}:10-40",
        )
    if shape == "heading":
        found = [s for s in symbols if str(s) == typed]
        slug = _slug(typed)
        found = found or [s for s in symbols if slug and _slug(str(s)) == slug]
    else:
        names = tuple(re.split(r"\.|::", typed.removesuffix("()")))
        found = [s for s in symbols if s.names == names]
        found = found or [s for s in symbols if s.names[-len(names) :] == names]
    if not found:
        from difflib import get_close_matches

        known = list(dict.fromkeys(str(symbol)[:100] for symbol in symbols[:5000]))
        near = ", ".join(get_close_matches(typed[:100], known, cutoff=0.5) or known[:8]) or "none"
        raise DevtwinError(Code.SOURCE_NOT_FOUND, f"{path} has no symbol {typed!r}; it has: {near}")
    whole = found[0]._replace(span=(found[0].span[0], max(s.span[1] for s in found)))
    # Overloads, or a property and its setter, are one symbol while nothing stands between them.
    between = (s for s in symbols if whole.span[0] <= s.span[0] < whole.span[1])
    adjacent = all(s.names[: len(whole.names)] == whole.names for s in between)
    if len(found) > 1 and (shape == "heading" or not adjacent):
        choices = [f"{s} ({path}:{s.span[0] + 1}-{s.span[1]})" for s in found[:10]]
        raise DevtwinError(
            Code.AMBIGUOUS,
            f"{path} defines {typed!r} more than once; cite one of: {', '.join(choices)}",
            candidates=choices,
        )
    return whole


def _slug(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _sections(text: Text) -> Iterator[Symbol]:
    from markdown_it import MarkdownIt

    # A lone CR would end a line for the parser, and not for git. Front matter is no heading.
    source = text.data.decode(errors="replace").replace("\r", " ")
    source = re.sub(r"(?s)\A---\n.*?\n---\n", lambda m: "\n" * m[0].count("\n"), source)
    tokens = MarkdownIt("commonmark").disable("inline").parse(source)
    headings = [
        (token.tag, token.map[0], tokens[place + 1].content)
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    for place, (tag, start, title) in enumerate(headings):
        later = (headings[n] for n in range(place + 1, len(headings)))
        end = next((line for other, line, _ in later if other <= tag), len(text.lines))
        while not text.lines[end - 1].strip():
            end -= 1
        yield Symbol((" ".join(title.split()),), (start, end), start)


@cache
def _parser(grammar: Grammar) -> "Parser":
    from tree_sitter import Language, Parser

    package = importlib.import_module(f"tree_sitter_{grammar.package}")
    return Parser(Language(getattr(package, grammar.function)()))


def _definitions(grammar: Grammar, root: "Node", data: bytes) -> Iterator[Symbol]:
    definitions, variables = set(grammar.definitions.split()), set(grammar.variables.split())
    # Each node comes with its parents' names, and with the `export` or decorators around it.
    pending: list[tuple[Node, tuple[str, ...], bool, Node | None]] = [(root, (), False, None)]
    while pending:
        node, parents, in_function, wrapper = pending.pop()
        kind, children = node.type, node.named_children
        inner = parents
        if kind == "impl_item":
            inner += _type_name(node.child_by_field_name("type"), data)
        elif kind in definitions or (kind in variables and not (in_function and _is_data(node))):
            if names := _names(node, data):
                named_at, _ = (node.child_by_field_name("name") or node).start_point
                yield Symbol(parents + names, _span(wrapper or node), named_at)
                # In `a = b = 1`, b is not part of a.
                inner += () if kind == children[-1].type and kind in variables else names
        if len(inner) < _MOST_NESTING:
            in_function = in_function or _is_function(kind)
            wraps = kind in _WRAPPERS and sum(c.type in variables for c in children) < 2
            wrapper = (wrapper or node) if wraps else None
            pending += [(each, inner, in_function, wrapper) for each in reversed(children)]


@cache
def _is_function(kind: str) -> bool:
    return (
        re.search("function|method(?!_inv|_ref)|constructor|lambda|func_literal", kind) is not None
    )


def _is_data(variable: "Node") -> bool:
    """A function's own variables are no symbols, but the functions that it defines are."""
    value = variable.child_by_field_name("value") or variable.child_by_field_name("right")
    return value is None or "function" not in value.type


def _names(node: "Node", data: bytes) -> tuple[str, ...]:
    fields = (node.child_by_field_name(field) for field in ("name", "property", "left", "key"))
    name = _text(next(filter(None, fields), None), data)
    if not re.fullmatch(r"[\w$#.]+", name):
        return ()
    receiver = node.child_by_field_name("receiver")
    parameters = receiver.named_children if receiver else []
    owner = _type_name(parameters[0].child_by_field_name("type"), data) if parameters else ()
    return owner + tuple(part for part in name.split(".") if part not in ("prototype", "this"))


def _type_name(node: "Node | None", data: bytes) -> tuple[str, ...]:
    """`Stack` from `*Stack[T]` or `&'a ui::Stack<T>`."""
    return tuple(re.findall(r"\w+", re.split(r"[<\[]", _text(node, data))[0])[-1:])


def _text(node: "Node | None", data: bytes) -> str:
    if node is None or node.end_byte - node.start_byte > _NAME_BYTES:
        return ""
    return data[node.start_byte : node.end_byte].decode(errors="replace")


def _span(node: "Node") -> Span:
    (first, _), (last, column) = node.start_point, node.end_point
    return first, last + (column > 0)
