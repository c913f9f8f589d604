"""Code as it reads once layout is taken away: its tokens, and how they group.

Grouping stands in for the brackets, semicolons and indentation that a formatter may change.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from devtwin.evidence.syntax.tree import MOST_DEPTH, Tree

if TYPE_CHECKING:
    from tree_sitter import Node

#: A piece of code with its type annotations, and without them.
Form = tuple[bytes, bytes]

_NOTHING: Form = (b"", b"")
_MOST_VARIABLES = 500
_OPENERS = (b"(", b"[", b"{", b"<", b"$(", b"`")
_CLOSERS = (b")", b"]", b"}", b">", b"`", b"|", b"->")
_LOOSE = re.compile(
    rb"""(?s)(//[^\n]*|/\*.*?(?:\*/|\Z))|\\\n|("(?:[^"\\\n]|\\.|"(?:\s|\\\n)*+")*+"?"""
    rb"|'(?:[^'\\\n]|\\.)*+'?|[\w\x80-\xff.]+|\+\+|--|&&|\|\||<<|->|##|[-+*/%&|^<>=!]=|\S)"
)
# Where one string ends and the next begins, unless an escape could run on from one to the other.
_STRING_JOINT = rb'(?s)(\\[x0-7][0-9a-fA-F]*+"|\\.|\A")|"(?:\s|\\\n)*+"'
_QUOTED = re.compile(rb"""([\w@]*)(\"\"\"|'''|["'`])""")
_ESCAPE = re.compile(rb"(?s)\\(?:[xuU][0-9a-fA-F]+|[0-7]+|.)")
_BLANK_LINES = re.compile(rb"(?:[ \t]*+\n)*+")
# Code that a string takes in, as in "$LIMIT", "{size + LIMIT}" or "\(LIMIT)".
_INTERPOLATED = re.compile(rb"\$\w+|\{[^{}\n]*+|\\\([^)\n]*+")


class Token(NamedTuple):
    text: bytes
    start: int
    end: int
    #: Captures such as `reference` and `call`.
    role: "set[str] | frozenset[str]"
    is_type: bool


_PLAIN: frozenset[str] = frozenset()
_REFERENCE = frozenset(["reference"])


class Reader:
    """Reads nodes of one tree, and gathers their tokens and comments on the way."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._data = tree, tree.data
        self.tokens: list[Token] = []
        self.comments: list[bytes] = []
        #: Names that strings take in.
        self.interpolated: list[bytes] = []
        self._in_type = False
        #: The parameters and local variables in force, and those that are being declared.
        self._variables: frozenset[bytes] = frozenset()
        #: In a function: whether a name is its own from here to its end.
        self._hoisted: dict[bytes, bool] | None = None
        self._declared: list[bytes] = []

    def read(self, node: "Node", depth: int = 0) -> Form:
        if depth == 0:
            self._tree.prepare(node)
        role = self._tree.role(node)
        if "type" in role and not self._in_type:
            self._in_type = True
            typed, _ = self.read(node, depth)
            self._in_type = False
            return typed, b""
        start, end = node.start_byte, node.end_byte
        text = self._data[start:end] if role or not node.child_count else b""
        if role:
            if "comment" in role:
                if "directive" in role:
                    return self.word(b" ".join(text.split()), start, end)
                self.comments.append(text)
                return _NOTHING
            if "attached" in role and self._starts_a_line(start):
                form = (
                    self._group(node, role, depth)
                    if node.child_count
                    else self.word(text, start, end)
                )
                return b"\n" + form[0], b"\n" + form[1]
            if "layout" in role and "verbatim" not in role:
                return _NOTHING
            if (literal := self._literal(node, role, text, depth)) is not None:
                return literal
        if not node.child_count:
            # A line end that the grammar keeps as a token counts only where the tree does not.
            if not (text.strip() or node.is_named):
                text = b"\n" if text and self._tree.language.flat else b""
            elif text.startswith(b"#") and not node.is_named:
                text = b"".join(text.split())
            return self.word(text, start, end, role) if text else _NOTHING
        if depth >= MOST_DEPTH:
            return self.word(self._data[start:end], start, end)
        return self._group(node, role, depth)

    def _starts_a_line(self, offset: int) -> bool:
        start = self._tree.line_starts[self._tree.line_of(offset)]
        return offset - start < 1000 and not self._data[start:offset].strip()

    def word(
        self, text: bytes, start: int, end: int, role: set[str] | frozenset[str] = _PLAIN
    ) -> Form:
        if "variable" in role:
            self._declared.append(text)
        if self._hoisted is not None and ("hoisted" in role or "global" in role):
            self._hoisted.setdefault(text, "hoisted" in role)
        if "variable" in role or text in self._variables or (self._hoisted or {}).get(text):
            role = role | {"label"}
        self.tokens.append(Token(text, start, end, role, self._in_type))
        form = b"%d:%b" % (len(text), text)
        return form, form

    def _group(self, node: "Node", role: set[str] | frozenset[str], depth: int) -> Form:
        children = node.children
        left_out = self._optional(node, role, children)
        forms, done = [], node.start_byte
        outer, hoisted, count = self._variables, self._hoisted, len(self._declared)
        if "function" in role or "local" in role:
            self._hoisted = dict(hoisted or {})
        for clause in children if "comprehension" in role else ():
            if target := clause.type == "for_in_clause" and clause.child_by_field_name("left"):
                self._variables |= set(re.findall(rb"\w+", self._tree.text(target).encode()))
        for child in children:
            # Some grammars keep tokens out of the tree.
            if child.start_byte > done and not self._data[done : child.start_byte].isspace():
                forms.append(self._unlisted(done, child.start_byte))
            if child.id not in left_out:
                forms.append(self.read(child, depth + 1))
            if "words" in role and self._data[done : child.start_byte] == b"\\\n":
                forms.append(self.word(b"\\", done, done + 1))
            if len(self._declared) > count and "binding" in self._tree.role(child):
                if len(self._variables) < _MOST_VARIABLES:
                    self._variables = self._variables.union(self._declared[count:])
                del self._declared[count:]
            done = child.end_byte
        self._variables, self._hoisted = outer, hoisted
        if node.end_byte > done:
            forms.append(self._unlisted(done, node.end_byte))
        if "aligned" in role:
            forms += self._misaligned(children)
            # So that a diff shows a statement that left the block.
            last = self.tokens[-1].end - 1 if self.tokens else done
            self.tokens.append(Token(b"", last, last + 1, _PLAIN, False))
        forms = sorted(forms) if "shuffled" in role else forms
        typed, untyped = ([form[n] for form in forms if form[n]] for n in (0, 1))
        if "block" in role:
            return b"{%b}" % b"".join(typed), b"{%b}" % b"".join(untyped)
        if self._tree.language.flat or "spliced" in role:
            return b"".join(typed), b"".join(untyped)
        return _grouped(typed), _grouped(untyped)

    def _unlisted(self, start: int, end: int) -> Form:
        is_directive = self._data[start:end].lstrip().startswith((b"#if", b"#el", b"#endif"))
        if self._tree.language.flat or (self._tree.language.preprocessed and is_directive):
            return self.loose(start, end)
        text = self._data[start:end].replace(b"\\\n", b"").strip()
        return _NOTHING if text in (b"", b";", b",") else self.word(text, start, end)

    def _optional(
        self, node: "Node", role: set[str] | frozenset[str], children: "list[Node]"
    ) -> list[int]:
        """The wrapping brackets and the trailing comma among a node's children."""
        if len(children) < 2:
            return []
        if self._tree.is_comment(children[-1]) or self._tree.is_comment(children[-2]):
            children = [child for child in children if not self._tree.is_comment(child)]
        *_, before, last = [b"", b"", *map(self._mark, children[-2:])]
        found = []
        if "wrapping" in role and "code" not in role and len(children) > 2:
            if last in _CLOSERS and self._mark(children[0]) in _OPENERS:
                found += [children[0].id, children[-1].id]
        if last == b"," or (before == b"," and last in _CLOSERS):
            place = -1 if last == b"," else -2
            is_hole = len(children) < 1 - place or self._mark(children[place - 1]) in _OPENERS
            is_sole = sum(self._mark(child) == b"," for child in children) == 1
            counts = is_hole or (is_sole and self._is_tuple(node, role))
            if not counts and "code" not in self._tree.role(children[place]):
                found.append(children[place].id)
        return found

    def _mark(self, node: "Node") -> bytes:
        return b"" if node.is_named else self._data[node.start_byte : node.end_byte]

    def _is_tuple(self, node: "Node", role: set[str] | frozenset[str]) -> bool:
        opening = self._data[max(node.start_byte - 1, 0) : node.start_byte + 1]
        return "tuple" in role or ("tokens" in role and bool(re.match(rb"[^\w!>]\(", opening)))

    def _misaligned(self, statements: "list[Node]") -> list[Form]:
        """The grammar accepts indentation that Python does not."""
        starts = (each.start_byte for each in statements if each.is_named and not each.is_extra)
        lines = (self._tree.line_of(start) for start in starts if self._starts_a_line(start))
        indents = set(map(self._tree.indentation, lines))
        return [(b"?", b"?")] if len(indents) > 1 else []

    def _literal(
        self, node: "Node", role: set[str] | frozenset[str], text: bytes, depth: int
    ) -> Form | None:
        start, end = node.start_byte, node.end_byte
        if "key" in role and re.fullmatch(rb"[A-Za-z_$](?:[\w$./@ -]*[\w$])?", text[1:-1]):
            return self.word(text[1:-1], start, end)
        if "string" in role or "joined" in role or "markup" in role:
            return self._pieces(
                self._markup(node) if "markup" in role else self._string(node), depth
            )
        if "kept" in role and (blank := _BLANK_LINES.match(self._data, end)):
            end = blank.end()
            text = self._data[start:end]
        if "trimmed" in role:
            text = b"\n" + re.sub(rb"\A[ \t]*+\n|\n[ \t]*+\Z", b"", text[3:-3])
        if "margin" in role:
            text = re.sub(rb"\n[ \t]*+\|", b"\n|", text)
        elif "spaced" in role:
            before, after = (self._data[at : at + 1].isspace() for at in (start - 1, end))
            text = b" " * (before > after) + text + b" " * (after > before)
        elif "indented" in role:
            text = _dedented(text)
        elif "heredoc" in role:
            text, _, marker = text.rpartition(b"\n")
            opening = self._data[self._tree.line_starts[self._tree.line_of(start - 1)] : start]
            if re.search(rb"<<~.?%b" % re.escape(marker.strip()), opening):
                text = _dedented(text)
        elif "lines" in role:
            text = self._data[self._tree.line_starts[self._tree.line_of(start)] : end]
            text = re.sub(rb"(?m)^\t+", b"", text) if "tabbed" in role else text
        elif "folded" in role:
            text = re.sub(rb"(?<=\S)[ \t]*+\n[ \t]*+(?=\S)", b" ", text)
        elif "unordered" in role:
            text = bytes(sorted(text))
        elif "number" in role:
            text = re.sub(rb"^(?=\.)", b"0", text.lower().replace(b"_", b""))
            if not text.startswith(b"0x"):
                text = re.sub(rb"(\.\d*?)0*(?=[ej]|$)", rb"\1", text.replace(b"e+", b"e"))
        elif "loose" in role:
            return self.loose(start, end)
        elif "verbatim" not in role:
            return None
        code = b" ".join(_INTERPOLATED.findall(text)).replace(b"::", b".")
        self._interpolate(re.findall(rb"[A-Za-z_][\w.]*", code))
        return self.word(text, start, end)

    def _interpolate(self, names: list[bytes]) -> None:
        self.interpolated += (n for n in names if n.partition(b".")[0] not in self._variables)

    def loose(self, start: int, end: int) -> Form:
        """Code in the manner of C, without the grammar's help."""
        forms = []
        for match in _LOOSE.finditer(self._data, start, end):
            if match[1]:
                self.comments.append(match[1])
            elif match[2]:
                text = re.sub(_STRING_JOINT, rb"\1", match[2]) if match[2][:1] == b'"' else match[2]
                forms.append(self.word(text, *match.span(), _REFERENCE)[0])
        return b"".join(forms), b"".join(forms)

    def _pieces(self, pieces: "Iterator[Token | Node]", depth: int) -> Form:
        """Text and the code in it. Where the text was split makes no difference."""
        forms: list[Form] = []
        run: list[Token] = []
        for piece in [*pieces, None]:
            if isinstance(piece, Token):
                run.append(piece)
                continue
            kinds = b"".join(sorted({kind.encode() for each in run for kind in each.role}))
            text = b"".join(each.text for each in run)
            if run and (text or kinds or not (piece or forms)):
                forms.append(self.word(b'%b"%b' % (kinds, text), run[0].start, run[-1].end))
            run = []
            if piece is not None:
                forms.append(self.read(piece, depth + 1))
        frame = b"%b" if self._tree.language.flat else b"[%b]"
        return frame % b"".join(f[0] for f in forms), frame % b"".join(f[1] for f in forms)

    def _string(self, node: "Node") -> "Iterator[Token | Node]":
        role = self._tree.role(node)
        if "joined" in role:
            for child in node.children:
                yield from self._string(child)
            return
        start, end = node.start_byte, node.end_byte
        opening = _QUOTED.match(self._data, start, end) if "string" in role else None
        if opening is None:
            if self._tree.is_comment(node):
                self.comments.append(self._data[start:end])
            elif "string" in role:
                yield Token(self._data[start:end], start, end, _PLAIN, False)
            elif "layout" not in role:
                yield node
            return
        prefix, quote = opening[1].decode(), opening[2]
        # In C, the case of a prefix counts.
        prefix = prefix if self._tree.language.flat else re.sub("u", "", prefix.lower())
        prefix += "r" * ("raw" in role)
        kinds = frozenset(re.sub("[rf]", "", prefix) + "`" * (quote == b"`"))
        done = opening.end()
        inside = (each for each in node.named_children if "interpolation" in self._tree.role(each))
        for code in [*inside, None]:
            until = code.start_byte if code else max(end - len(quote), done)
            text = self._data[done:until]
            text = text.replace(quote * 2, quote) if "doubled" in role else text
            self._interpolate(re.findall(rb"\$\{?(\w+)", text))
            yield Token(_unescaped(text, prefix), done - 1, until + 1, kinds, False)
            if code:
                yield code
                done = code.end_byte

    def _markup(self, node: "Node") -> "Iterator[Token | Node]":
        done = node.start_byte
        for child in node.children:
            if child.type in ("jsx_text", "html_character_reference"):
                continue
            lines = self._data[done : child.start_byte].split(b"\n")
            inner = (line.lstrip() if n else line for n, line in enumerate(lines))
            kept = [line.rstrip() if n + 1 < len(lines) else line for n, line in enumerate(inner)]
            if text := b" ".join(filter(None, kept)):
                yield Token(text, done, child.start_byte, _PLAIN, False)
            if "space" in self._tree.role(child):
                yield Token(b" ", child.start_byte, child.end_byte, _PLAIN, False)
            elif not self._is_only_a_comment(child):
                yield child
            done = child.end_byte

    def _is_only_a_comment(self, node: "Node") -> bool:
        inside = node.named_children if node.type == "jsx_expression" else []
        if is_comment := bool(inside) and all(map(self._tree.is_comment, inside)):
            self.comments += (self._data[each.start_byte : each.end_byte] for each in inside)
        return is_comment


def spaces_in_strings(code: bytes) -> bytes:
    strings = (word for _, word in _LOOSE.findall(code) if word.startswith((b'"', b"'")))
    return b"".join(word[1:-1] for word in strings)


def _dedented(text: bytes) -> bytes:
    first, *rest = text.split(b"\n")
    indent = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    return b"\n".join([first.strip(), *(line[indent:] for line in rest)])


def _grouped(forms: list[bytes]) -> bytes:
    return b"(%b)" % b"".join(forms) if len(forms) > 1 else b"".join(forms)


def _unescaped(text: bytes, prefix: str) -> bytes:
    """One spelling for a string's text, whatever its quotes and prefix."""
    if "f" in prefix:
        text = text.replace(b"{{", b"{").replace(b"}}", b"}")
    if "r" in prefix:
        return text.replace(b"\\", b"\\\\")

    def spelled(escape: re.Match[bytes]) -> bytes:
        text = escape[0]
        if text[1:] in (b"'", b'"'):
            return text[1:]
        if "b" in prefix and text[1:2] in b"uU":
            return text
        # A number's end is marked, since "\x1" "2" is not "\x12".
        end = {b"x": 4, b"u": 6}.get(text[1:2], 10)
        return (
            text[:2]
            + text[2:end].lower()
            + text[end:]
            + b"\0" * bool(re.search(rb"[xuU0-7]", text[1:2]))
        )

    return _ESCAPE.sub(spelled, text)
