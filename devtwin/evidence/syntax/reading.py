"""What a symbol says: digests that layout does not move, and the names that it uses."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from devtwin.evidence.lines import digest
from devtwin.evidence.syntax.conditions import Condition, conditions_of
from devtwin.evidence.syntax.symbols import Part
from devtwin.evidence.syntax.tokens import Form, Reader, Token, spaces_in_strings
from devtwin.evidence.syntax.tree import Tree, lineage

if TYPE_CHECKING:
    from tree_sitter import Node

SELF = "self"
_SELVES = (b"self", b"this", b"cls", b"Self", b"static")
_JOINS = (b".", b"::", b"?.")
_OPENING = (b"(", b"[", b"{", b",", b"=")
_CONFLICT = re.compile(rb"(<{7}|={7}|>{7}|\|{7})( |$)")
_NUMBER_TYPE = re.compile(
    rb"(?i)\b(?:[su]?(?:int|long|short|byte|char)(?:\d+|ptr)?(?:_t)?|[iuf](?:8|16|32|64|128|size)"
    rb"|float\d*|double|decimal|unsigned|size_t)\b"
)
_TEXTS = {"comment", "string", "verbatim", "indented", "lines", "loose", "markup", "folded"}
_unclosed: WeakKeyDictionary[Tree, int] = WeakKeyDictionary()


def paired(tokens: bytes, text: bytes) -> str:
    """A digest of tokens, then one of their text, on which every version of a grammar agrees."""
    return digest(tokens)[:16] + digest(text)[:16]


def alike(one: str, other: str | None) -> bool:
    return other is not None and (one[:16] == other[:16] or one[16:] == other[16:])


class Depth(Enum):
    """How much of a declaration is read."""

    ALL = auto()
    VALUE = auto()
    #: With its place, if it is an enum's member whose place only some code asks for.
    VALUE_AND_PLACE = auto()


class Reading:
    def __init__(self, parts: list[Part], depth: Depth = Depth.ALL) -> None:
        self.tree = tree = parts[0].tree
        self.parts = parts
        self._reader = Reader(tree)
        self._forms: list[Form] = []
        self._texts: list[bytes] = []
        self._uncalled: set[str] = set()
        #: The text of each condition that it stands under, by its form.
        self.conditions: dict[bytes, bytes] = {}
        #: Whether it holds a syntax error, and whether one outside it may have moved its ends.
        self.has_error = self.is_cut_off = False
        for part in parts:
            role, value = tree.role(part.declaration.node), part.declaration.value
            is_placed = depth != Depth.VALUE or "ordinal" not in role
            for node in _before(part) if is_placed and "counted" in role else ():
                self._read(node)
            if depth == Depth.ALL or value is None or "whole" in role:
                nodes = [*part.shared, *part.nodes]
            else:
                nodes = [value, *part.nodes[part.nodes.index(part.outer) + 1 :]]
                self._note_number_type(part, value)
            for node in [*nodes, *_overriding(part)]:
                self._read(node)
            conditions = list(conditions_of(part, self.tokens))
            if is_placed and "ordinal" in role and "counted" not in role:
                place = b"place %d of its enum" % (len(_before(part)) + 1)
                conditions.append(Condition(place, place))
            self._note(b" ".join(form for form, _ in conditions))
            self.conditions.update({form: b" ".join(text.split()) for form, text in conditions})
            if tree.root.has_error:
                self._doubt(part)

    def _note_number_type(self, part: Part, value: "Node") -> None:
        """Where types are compiled, `1` is another value as a `double` than as an `int`."""
        if self.tree.language.compiled:
            head = self.tree.data[part.outer.start_byte : value.start_byte]
            shared = (self.tree.data[node.start_byte : node.end_byte] for node in part.shared)
            # A whole number is an `int` whether or not it says so.
            named = _NUMBER_TYPE.findall(b" ".join([*shared, head]))
            if words := [word for word in named if word.lower() != b"int"]:
                self._note(b" ".join(words))

    def _read(self, node: "Node") -> None:
        count = len(self.tokens)
        form = self._reader.read(node)
        # The blank lines that YAML's `|+` keeps lie beyond its node.
        is_longer = self.tree.language.data and len(self.tokens) > count
        end = max(node.end_byte, self.tokens[-1].end if is_longer else 0)
        text = self.tree.data[node.start_byte : end]
        if not self.tree.is_comment(node):
            self._texts.append(text)
        if node.has_error:
            # A tree that was guessed at says little, and may even have cut up a string.
            self.has_error = True
            exact = form[0] + spaces_in_strings(text) if self.tree.language.flat else text
            form = exact, exact
        self._forms.append(form)

    def _note(self, text: bytes) -> None:
        self._forms.append((text, text))
        self._texts.append(text)

    def _doubt(self, part: Part) -> None:
        """In a file with errors, a declaration may end later than it seems, or not be one."""
        tree, (first, end) = self.tree, part.span
        if _first_unclosed(tree) < part.outer.start_byte:
            self.is_cut_off = True
            self._note(b"unclosed")
        if tree.language.flat and (
            part.declaration.kind != "function" or "block" in tree.role(part.outer)
        ):
            return
        starts, indent = tree.line_starts, tree.indentation(first)
        if tree.indentation(end - 1) < indent and not tree.language.flat:
            # Its own closer is gone, and it has taken that of the class around it.
            self.is_cut_off = True
            self._note(b"unclosed")
        last = end
        for line in range(end, len(starts) - 1):
            text = tree.data[starts[line] : starts[line + 1] - 1]
            if not text.strip():
                continue
            if tree.indentation(line) <= indent and not _CONFLICT.match(text):
                break
            last = line + 1
        if last > end:
            self.is_cut_off = True
            self._forms.append(self._reader.loose(starts[end], starts[last] - 1))
            self._texts.append(tree.data[starts[end] : starts[last] - 1])

    @property
    def tokens(self) -> list[Token]:
        return self._reader.tokens

    @cached_property
    def text(self) -> bytes:
        return b"\n".join(self._texts)

    @cached_property
    def typed(self) -> str:
        return paired(b"".join(form[0] for form in self._forms), self.text)

    @cached_property
    def untyped(self) -> str:
        return paired(b"".join(form[1] for form in self._forms), self.text)

    @cached_property
    def comments(self) -> str | None:
        """Only their words count, since a formatter may wrap them anew."""
        words = re.findall(rb"[\w\x80-\xff]+", b" ".join(self._reader.comments))
        return digest(b" ".join(words))[:12] if words else None

    @cached_property
    def names(self) -> dict[str, bool]:
        """Each name that it uses, such as `LIMIT` or `self.close`, and whether it is called."""
        found = dict.fromkeys(
            (name.decode().strip(".") for name in self._reader.interpolated), False
        )
        selves = {*_SELVES, *(token.text for token in self.tokens if "self" in token.role)}
        # Elsewhere an arrow begins a lambda or a branch.
        joins = (*_JOINS, b"->") if self.tree.language.flat else _JOINS
        # In PHP, a dot joins strings.
        joins = (b"::", b"->", b"?->") if self.tree.language.name == "php" else joins
        # A type may hold a value, as `[u8; SIZE]` and `Annotated[int, Max(SIZE)]` do.
        types = [token for token in self.tokens if token.is_type]
        depths = accumulate((token.text == b"(") - (token.text == b")") for token in types)
        evaluated = {token.start for token, depth in zip(types, depths, strict=True) if depth}
        # To give a field a value is not to use the one that it started with.
        assigned = {name.start for name, sign in pairwise(self.tokens) if sign.text == b"="}
        for chain in [
            *_chains([t for t in self.tokens if not (t.is_type or "skipped" in t.role)], joins),
            *(each for each in _chains(types, joins) if self._is_value(each[-1], evaluated)),
        ]:
            if chain[-1].start in assigned and chain[0].text in selves and len(chain) == 2:
                continue
            words = [each.text.decode(errors="replace") for each in chain]
            words[0] = SELF if chain[0].text in selves else words[0]
            name = ".".join(words)
            found[name] = found.get(name, False) or "call" in chain[-1].role
            self._uncalled.update([] if "call" in chain[-1].role else [name])
        return found

    @cached_property
    def values(self) -> list[str]:
        """Those that may be a constant's. In Java, a name that is called is a method's."""
        is_java = self.tree.language.name == "java"
        calls = {n for n, is_called in self.names.items() if is_called and is_java} - self._uncalled
        named = (name.rpartition(".")[0] if name in calls else name for name in self.names)
        return [name for name in named if name]

    def _is_value(self, name: Token, evaluated: set[int]) -> bool:
        """Of a name in a type. In Python, one capital is a type variable unless a call takes it."""
        if self.tree.language.name == "python" and (name.start in evaluated or not name.text[1:]):
            return name.start in evaluated
        return bool(re.fullmatch(rb"[A-Z][A-Z\d_]*|k[A-Z]\w+", name.text))

    @cached_property
    def beginnings(self) -> dict[str, None]:
        """Those names, and each way in which one begins."""
        return dict.fromkeys(each for name in self.names for each in beginnings(name))


def beginnings(name: str) -> Iterator[str]:
    """`a`, `a.b` and `a.b.c` for `a.b.c`."""
    return accumulate(name.split(".")[:12], "{}.{}".format)


def _chains(tokens: list[Token], joins: tuple[bytes, ...]) -> Iterator[list[Token]]:
    """Names joined by dots. What follows a call or an index belongs to an unknown object."""
    chain: list[Token] = []
    is_joined = False
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        is_label = "label" in token.role and not is_joined
        is_name = token.text in _SELVES or ("reference" in token.role and not is_label)
        if "implied" in token.role:
            # The type of Swift's `.member` is left unsaid.
            yield from [chain] if chain else ()
            chain = [token._replace(text=b"self")]
        # `::LIMIT` begins at the top.
        is_attached = before.end == token.start and before.text not in _OPENING
        if token.text in joins and (token.text != b"::" or is_attached):
            is_joined = True
            continue
        if chain and not (is_name and is_joined):
            yield chain
            chain = []
        if is_name and (chain or not is_joined):
            chain.append(token)
        is_joined = False
    if chain:
        yield chain


def _before(part: Part) -> "list[Node]":
    """The members of its enum that stand before it."""
    node = part.declaration.node
    # In Python, an assignment stands alone in a statement.
    if node.parent and node.parent.type == "expression_statement":
        node = node.parent
    siblings = node.parent.named_children if node.parent else []
    before = (each for each in siblings if each.end_byte <= node.start_byte)
    return [each for each in before if "comment" not in part.tree.role(each)]


def _overriding(part: Part) -> "list[Node]":
    """What is spread into the objects around a constant, after it."""
    spreads, node = part.tree.marked["overriding"], part.declaration.node
    around = list(lineage(node)) if spreads and part.declaration.kind == "constant" else []
    return [each for each in spreads if each.start_byte >= node.end_byte and each.parent in around]


def _first_unclosed(tree: Tree) -> int:
    """Where a comment or string opens and never closes. A parser reads on as if it had not."""

    def is_text(offset: int) -> bool:
        node = tree.root.descendant_for_byte_range(offset, offset + 1)
        if node and node.is_named and not node.child_count and node.type.endswith("identifier"):
            return True
        while node and not node.has_error:
            if not _TEXTS.isdisjoint(tree.role(node)) or "interpolation" in tree.role(node):
                return True
            node = node.parent
        return False

    if tree not in _unclosed:
        tree.prepare(tree.root)
        pattern = b"|".join(map(re.escape, tree.language.openers.encode().split()))
        openers = (match.start() for match in re.finditer(pattern, tree.data) if pattern)
        _unclosed[tree] = next((at for at in openers if not is_text(at)), len(tree.data))
    return _unclosed[tree]
