"""Rewrites as Markdown the parts of reStructuredText that carry prose and commands."""

import re
import textwrap

_ADORNMENT = re.compile(r"([=\-~^*#+\"'`_])\1{2,}")
_CODE_DIRECTIVE = re.compile(r"\.\. (?:code|code-block|sourcecode):: *(\S*)")
_OPTION = re.compile(r" *:[\w -]{1,40}:(?: |$)")
_INLINE = (
    (re.compile(r":[\w:]{1,30}:`~?([^`<]{1,200})(?:<[^`>]{1,500}>)?`"), r"\1"),
    (re.compile(r"`([^`<]{0,200}[^`<\s])(?:\s{0,20}<[^`>]{1,500}>)?`__?"), r"\1"),
    (re.compile(r"(?<!\S)\|[^|\s][^|\n]{0,60}\|_{0,2}"), ""),
    (re.compile(r"(?<=[^\W_])__?(?=[\s.,;:)]|$)"), ""),
    (re.compile(r"(?<=\S)::$"), ":"),
)


def is_restructured(path: str, text: str) -> bool:
    name = path.lower()
    if name.endswith((".md", ".markdown")):
        return False
    return name.endswith(".rst") or bool(re.search(r"\A\n*={3}|^\.\. \S", text, re.MULTILINE))


def as_markdown(text: str) -> str:
    lines = [line.rstrip() for line in text.expandtabs().split("\n")]
    pieces: list[str] = []
    levels: dict[tuple[str, bool], int] = {}
    at = 0
    while at < len(lines):
        line = lines[at].lstrip()
        if not line:
            at += 1
        elif line == ".." or line.startswith((".. ", "__ ")) or _OPTION.match(line):
            end = _end_of_indented(lines, at)
            if directive := _CODE_DIRECTIVE.match(line):
                pieces.append(_fenced(lines[at + 1 : end], directive[1]))
            at = end
        elif _ADORNMENT.fullmatch(line):
            at += 1
        elif at + 1 < len(lines) and _ADORNMENT.fullmatch(lines[at + 1]):
            overlined = at > 0 and lines[at - 1] == lines[at + 1]
            level = levels.setdefault((lines[at + 1][0], overlined), len(levels) + 1)
            pieces.append(f"{'#' * min(level, 6)} {_plain(line)}")
            at += 2
        else:
            start = at
            while at < len(lines) and lines[at]:
                at += 1
            pieces.append(_plain(textwrap.dedent("\n".join(lines[start:at]))))
            if lines[at - 1].endswith("::"):
                end = _end_of_indented(lines, at - 1)
                pieces.append(_fenced(lines[at:end], ""))
                at = end
    return "\n\n".join(pieces)


def _end_of_indented(lines: list[str], opener: int) -> int:
    margin = lines[opener][: len(lines[opener]) - len(lines[opener].lstrip())] + " "
    end = opener + 1
    while end < len(lines) and (not lines[end] or lines[end].startswith(margin)):
        end += 1
    return end


def _fenced(lines: list[str], language: str) -> str:
    code = "\n".join(line.strip() for line in lines if not _OPTION.match(line))
    return f"~~~~~~~~{language}\n{code}\n~~~~~~~~"


def _plain(text: str) -> str:
    for pattern, replacement in _INLINE:
        text = pattern.sub(replacement, text)
    return text
