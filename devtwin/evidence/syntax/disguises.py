"""Shows the parser something simpler where good code would defeat its grammar.

A disguise keeps every byte in its place, and tokens are read from the real text.
"""

import re
from collections.abc import Callable

from devtwin.evidence.syntax.directives import with_every_branch

_CALL = rb"[A-Z][A-Z\d]*+_[A-Z\d_]++\((?:[^()\"'\n/]|\([^()\"'\n/]*+\))*+\)"
# `class API Box`, `void f() LOCKS(a) {` and `int n GUARDED_BY(a);`
_MACRO = (
    rb"(\b(?:class|struct)\s++)([A-Z][A-Z\d_]{2,}+)(?=\s++(?!final)\w++\s*+(?:\{|:[^:]|final))"
    rb"|((?:\)|\bconst|\bnoexcept|\boverride)\s++)(%b)(?=\s*+[;{])"
    rb"|([a-z_\]]\s++)(%b)(?=\s*+[;=])" % (_CALL, _CALL)
)
# A condition around a part of a statement, such as one argument or one initialiser.
_FRAGMENT = rb"(?m)^[ \t]*+#[ \t]*+if[^;{}#]*+(?:#[ \t]*+el[^;{}#]*+)*+#[ \t]*+endif"
# `DEFINE_FLAG(bool, fast, false);` outside any function, whose arguments need be no expressions.
_STATEMENT = (
    rb"(?m)^([A-Z][A-Z\d]*+_\w++\()"
    rb'((?:[^();"#]|"(?:[^"\\\n]|\\.)*+"|\([^();"]*+\))++)(?=\);)'
)
# The grammar ends a `#define` at its first comment.
_INNER_COMMENT = rb"/\*((?:[^*]|\*(?!/)){0,500}+)\*/(?=[ \t]*+\S)"
# These replace line ends, and so must not begin in a comment.
# Kotlin: a primary constructor on a line of its own, and a class's body all on one line.
_CONSTRUCTOR = (
    rb"(?m)^[ \w@]*\bclass \w++(?:<[^\n/]*>)?"
    rb"(?:\s++(?:@[\w.]++(?:\([^\n/]*\))?|[a-z]++)){0,8}?\s++constructor\("
)
_ONE_LINE_BODY = rb"(?m)^([ \w@]*\b(?:class|interface|object)\b[^/\n]*\b(?:va[lr]|fun) [^/\n]*) \}$"
# TypeScript: a generic call signature, after a line with no semicolon.
_SIGNATURE = (
    rb"(?m)^([^/\n]*+)(?<=[\w>)\]])(?<!=>)\n"
    rb"(?=(?:\s|//.*+|/\*(?s:.{0,2000}?)\*/){0,99}+<(?:\n|[A-Z]\w*+(?:[ ,].*)?>\())"
)


def _without_macros(data: bytes) -> bytes:
    """What C's preprocessor allows in places where no grammar expects it."""

    def macro(match: re.Match[bytes]) -> bytes:
        before, name = filter(None, match.groups())
        return before + b" " * len(name)

    def directives(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"#(?:\\\n|[^\n/])*+", lambda line: b" " * len(line[0]), match[0])

    def definition(match: re.Match[bytes]) -> bytes:
        return re.sub(_INNER_COMMENT, rb"~~\1~~", match[0])

    data = re.sub(rb"#[ \t]*+define(?:\\\n|.)*+", definition, data)
    data = re.sub(_STATEMENT, lambda match: match[1] + re.sub(rb".", b" ", match[2]), data)
    return re.sub(_MACRO, macro, re.sub(_FRAGMENT, directives, data))


def _kotlin(data: bytes) -> bytes:
    data = re.sub(_CONSTRUCTOR, lambda match: match[0].replace(b"\n", b" "), data)
    data = re.sub(rb",(?=\s*+>)", b" ", data)
    # The grammar reserves this word, as only Kotlin for JavaScript does.
    return re.sub(_ONE_LINE_BODY, rb"\1\n}", data).replace(b"dynamic.", b"dynamiq.")


def _swift(data: bytes) -> bytes:
    """`#if`, a value on the line after its `return`, and the empty tuple as a value."""
    data = re.sub(rb"#(?:if|elseif|else|endif)\b[^/\n\"]*+", lambda m: b" " * len(m[0]), data)
    data = re.sub(rb"(?m)^( ++)return\n(?=\1 )", rb"\1return ", data)
    return re.sub(rb"(\(|\w: |return ++)\(\)(?=[,)\n]| as)", rb"\1[]", data)


DISGUISES: dict[str, Callable[[bytes], bytes]] = {
    "c": _without_macros,
    "cpp": _without_macros,
    "c_sharp": with_every_branch,
    "kotlin": _kotlin,
    "swift": _swift,
    "typescript": lambda data: re.sub(_SIGNATURE, rb"\1;", data),
}
