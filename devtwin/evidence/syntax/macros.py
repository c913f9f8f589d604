"""Hides from the parser what C's preprocessor allows in places where no grammar expects it.

The parser is shown spaces. What they hide is inside a declaration, and still counts as its tokens.
"""

import re

_CALL = rb"[A-Z][A-Z\d]*+_[A-Z\d_]++\((?:[^()\"'\n/]|\([^()\"'\n/]*+\))*+\)"
# `class API Box`, `void f() LOCKS(a) {` and `int n GUARDED_BY(a);`
_MACRO = (
    rb"(\b(?:class|struct)\s++)([A-Z][A-Z\d_]{2,}+)(?=\s++(?!final)\w++\s*+(?:\{|:[^:]|final))"
    rb"|((?:\)|\bconst|\bnoexcept|\boverride)\s++)(%b)(?=\s*+[;{])"
    rb"|([a-z_\]]\s++)(%b)(?=\s*+[;=])" % (_CALL, _CALL)
)
# A condition around a part of a statement, such as one argument or one initialiser.
_FRAGMENT = rb"(?m)^[ \t]*+#[ \t]*+if[^;{}#]*+(?:#[ \t]*+el[^;{}#]*+)*+#[ \t]*+endif"
# The grammar ends a `#define` at its first comment.
_INNER_COMMENT = rb"/\*((?:[^*]|\*(?!/)){0,500}+)\*/(?=[ \t]*+\S)"


def without_macros(data: bytes) -> bytes:
    def macro(match: re.Match[bytes]) -> bytes:
        before, name = filter(None, match.groups())
        return before + b" " * len(name)

    def directives(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"#(?:\\\n|[^\n/])*+", lambda line: b" " * len(line[0]), match[0])

    def definition(match: re.Match[bytes]) -> bytes:
        return re.sub(_INNER_COMMENT, rb"~~\1~~", match[0])

    data = re.sub(rb"#[ \t]*+define(?:\\\n|.)*+", definition, data)
    return re.sub(_MACRO, macro, re.sub(_FRAGMENT, directives, data))
