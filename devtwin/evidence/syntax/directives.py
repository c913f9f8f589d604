"""`#if` in C, C++, C# and Swift. It is read by lines, as a preprocessor does."""

import re
from collections.abc import Iterator
from itertools import pairwise

_NO_CODE = rb"(?s)//[^\n]*+|/\*.*?(?:\*/|\Z)|(\"(?:[^\"\\\n]|\\.)*+\"?|'(?:[^'\\\n]|\\.)*+'?)"
_DIRECTIVE = rb"(?m)^[ \t]*+#[ \t]*+(if|el|endif)(?:\\\n|.)*+"
# A header's guard, or a default for a macro, chooses nothing.
_GUARD = rb"#\s*+if(?:ndef|\s*+!\s*+defined)\W++(\w++).*+\s++#\s*+define\s++\1\b"
_MOST_BRANCHES = 200


def conditions(data: bytes) -> Iterator[tuple[int, bytes]]:
    """From each offset on: the directives that lead to the code there."""
    code = _without_comments(data)
    around: list[bytes] = []
    #: Where each open `#if` stands among them.
    starts: list[int] = []
    for match in re.finditer(_DIRECTIVE, code):
        text = match[0].replace(b"\\\n", b" ")[:1000]
        if match[1] == b"if":
            starts.append(len(around))
            is_guard = re.compile(_GUARD).match(code, code.index(b"#", match.start()))
            around += [] if is_guard else [text]
        elif starts and match[1] == b"el":
            around.append(text)
        elif starts:
            del around[starts.pop() :]
        yield match.end(), b" ".join(around[-_MOST_BRANCHES:])


def with_every_branch(data: bytes) -> bytes:
    """C#'s grammar parses one branch. Where each is whole, it is shown all, with no directives."""
    if not re.search(rb"#[ \t]*el", data):
        return data
    code = _without_comments(data, strings_too=True)
    shown = bytearray(data)
    bare = re.sub(rb"(?m)^[ \t]*+#.*", lambda line: b" " * len(line[0]), code)
    groups: list[list[re.Match[bytes]]] = []
    for match in re.finditer(_DIRECTIVE, code):
        groups += [[]] if match[1] == b"if" else []
        if not groups:
            continue
        groups[-1].append(match)
        if match[1] == b"endif" and len(group := groups.pop()) > 2 and len(groups) < 20:
            before = bare[max(group[0].start() - 10_000, 0) : group[0].start()].rstrip()
            branches = (bare[a.end() : b.start()].strip() for a, b in pairwise(group))
            if before[-1:] in b";{}" and all(map(_is_whole, branches)):
                for each in group:
                    end = each.start() + len(each[0].rstrip())
                    shown[each.start() : end] = b" " * (end - each.start())
    return bytes(shown)


def _is_whole(code: bytes) -> bool:
    is_balanced = code.count(b"{") == code.count(b"}")
    return is_balanced and bool(re.fullmatch(rb"(?s)([\w\[].*[;}])?", code))


def _without_comments(data: bytes, *, strings_too: bool = False) -> bytes:
    def blank(match: re.Match[bytes]) -> bytes:
        return match[0] if match[1] and not strings_too else re.sub(rb".", b" ", match[0])

    return re.sub(_NO_CODE, blank, data)
