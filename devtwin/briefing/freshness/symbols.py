"""Finds the symbols of a file. Only citing and revalidating load a parser."""

import importlib
import os
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from devtwin.briefing.freshness.lines import Span, Text
from devtwin.model.errors import DevtwinError

if TYPE_CHECKING:
    from tree_sitter import Node, Parser


class Symbol(NamedTuple):
    #: Its parents' names, then its own.
    names: tuple[str, ...]
    span: Span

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
_PYTHON = Grammar("python", "indent", "function_definition class_definition", "assignment")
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
        "annotation_type_declaration method_declaration constructor_declaration",
        "variable_declarator",
    ),
}
_MARKDOWN = (".md", ".markdown", ".mdx")
_WRAPPERS = ("decorated_definition", "export_statement")
_FUNCTION = re.compile("function|method|constructor|lambda|func_literal")


def shape_of(path: str) -> str | None:
    """How symbols end in that kind of file; None if devtwin cannot find them there."""
    ending = os.path.splitext(path)[1].lower()
    if ending in _MARKDOWN:
        return "heading"
    return _GRAMMARS[ending].shape if ending in _GRAMMARS else None


def symbols_of(path: str, text: Text) -> list[Symbol]:
    shape = shape_of(path)
    if shape is None:
        return []
    grammar = _GRAMMARS.get(os.path.splitext(path)[1].lower())
    return list(_definitions(grammar, text) if grammar else _sections(text))


def find_symbol(path: str, symbols: list[Symbol], typed: str) -> Symbol:
    shape = shape_of(path)
    if shape is None:
        raise DevtwinError(
            "SOURCE_NOT_FOUND",
            "symbols are found in Python, JavaScript, TypeScript, Go, Rust, Java and Markdown; "
            f"cite lines instead, as in {path}:10-40",
        )
    if shape == "heading":
        found = [s for s in symbols if str(s) == typed]
        found = found or [s for s in symbols if _slug(str(s)) == _slug(typed)]
    else:
        names = tuple(re.split(r"\.|::", typed.removesuffix("()")))
        found = [s for s in symbols if s.names == names]
        found = found or [s for s in symbols if s.names[-len(names) :] == names]
    if not found:
        from difflib import get_close_matches

        known = list(dict.fromkeys(map(str, symbols)))
        near = ", ".join(get_close_matches(typed, known, cutoff=0.5) or known[:8]) or "none"
        raise DevtwinError("SOURCE_NOT_FOUND", f"{path} has no symbol {typed!r}; it has: {near}")
    whole = Symbol(found[0].names, (found[0].span[0], max(s.span[1] for s in found)))
    # Overloads, or a property and its setter, are one symbol while nothing stands between them.
    between = (s for s in symbols if whole.span[0] <= s.span[0] < whole.span[1])
    adjacent = all(s.names[: len(whole.names)] == whole.names for s in between)
    if len(found) > 1 and (shape == "heading" or not adjacent):
        choices = [f"{s} ({path}:{s.span[0] + 1}-{s.span[1]})" for s in found[:10]]
        raise DevtwinError(
            "AMBIGUOUS",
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
        yield Symbol((" ".join(title.split()),), (start, end))


@cache
def _parser(grammar: Grammar) -> "Parser":
    from tree_sitter import Language, Parser

    package = importlib.import_module(f"tree_sitter_{grammar.package}")
    return Parser(Language(getattr(package, grammar.function)()))


def _definitions(grammar: Grammar, text: Text) -> Iterator[Symbol]:
    definitions, variables = set(grammar.definitions.split()), set(grammar.variables.split())
    pending: list[tuple[Node, tuple[str, ...], bool]] = [
        (_parser(grammar).parse(text.data).root_node, (), False)
    ]
    while pending:
        node, parents, in_function = pending.pop()
        kind = node.type
        if kind == "impl_item":
            parents += _type_name(node.child_by_field_name("type"))
        elif kind in definitions or (kind in variables and not in_function):
            if names := _names(node):
                parents += names
                yield Symbol(parents, _span(node))
        in_function = in_function or _FUNCTION.search(kind) is not None
        pending += [(child, parents, in_function) for child in reversed(node.named_children)]


def _names(node: "Node") -> tuple[str, ...]:
    fields = (node.child_by_field_name(field) for field in ("name", "property", "left", "key"))
    name = _text(next(filter(None, fields), None))
    if not re.fullmatch(r"[\w$#.]+", name):
        return ()
    receiver = node.child_by_field_name("receiver")
    parameters = receiver.named_children if receiver else []
    owner = _type_name(parameters[0].child_by_field_name("type")) if parameters else ()
    return owner + tuple(part for part in name.split(".") if part != "prototype")


def _type_name(node: "Node | None") -> tuple[str, ...]:
    """`Stack` from `*Stack[T]` or `&'a ui::Stack<T>`."""
    return tuple(re.findall(r"\w+", re.split(r"[<\[]", _text(node))[0])[-1:])


def _text(node: "Node | None") -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _span(node: "Node") -> Span:
    while node.parent and node.parent.type in _WRAPPERS:
        node = node.parent
    (first, _), (last, column) = node.start_point, node.end_point
    return first, last + (column > 0)
