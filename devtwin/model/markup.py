"""Rewrites reStructuredText and AsciiDoc as Markdown: headings, fields, prose, links and code."""

import re
import textwrap
from collections.abc import Iterator

MARKDOWN = (".md", ".markdown", ".mdx")
ASCIIDOC = (".adoc", ".asciidoc")
DOCUMENTS = (*MARKDOWN, *ASCIIDOC, ".rst")

_ADORNMENT = re.compile(r"([=\-~^*#+\"'`_])\1{2,}")
_DIRECTIVE = re.compile(r"\.\. ([\w-]+):: *(.*)")
_FIELD = re.compile(r" *:([\w -]{1,40}):(?: +(.*)|$)")
_TARGET = re.compile(r"(?m)^\.\. _`?([^:`\n]{1,200})`?: +(\S+)")
_REFERENCE = re.compile(
    r"(?P<literal>``.{1,500}?``)|(?::(?P<role>[\w:]{1,30}):)?`~?(?P<label>[^`<]{0,300})"
    r"(?:<(?P<target>[^`>]{1,500})>)?`(?P<link>__?)?|(?<!\S)\|[^|\s][^|\n]{0,60}\|_{0,2}(?!\S)"
    r"|(?<!\S)(?P<word>[^\W_][\w.-]{0,60}[^\W_])__?(?=[\s.,;:)]|$)"
)
_ASIDES = ("note", "warning", "important", "attention", "caution", "tip", "seealso", "admonition")

_ASCIIDOC_LAYOUT = re.compile(
    r"//.*|\[.*\]|\w+::\S*\[.*\]|[=*_]{4,}|\|===+|\+|--|v\d[\d.]*, .*|[^<]{1,80} <\S+@\S+>"
)
_ASCIIDOC_LINES = (
    (re.compile(r"^(={1,6}) "), lambda found: f"\n{'#' * len(found[1])} "),
    (re.compile(r"^([*.]{1,5}) "), lambda found: f"{'  ' * (len(found[1]) - 1)}- "),
    (re.compile(r"^(\w[\w ]{0,40})::$"), r"\n###### \1"),
    (re.compile(r"^(\w[\w ]{0,40}):: "), r"\1: "),
    (re.compile(r"image:[^\s\[]{1,500}\[[^\]]{0,500}\]"), ""),
    (re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[]{1,500})\[([^\]]{0,300})\]"), r"[\2](\1)"),
    (re.compile(r"<<([^,<>]{1,300}),? *([^<>]{0,300})>>"), lambda f: f"[{f[2] or f[1]}]({f[1]})"),
)


def as_markdown(path: str, text: str) -> str:
    """A file whose name does not tell is reStructuredText if it has a directive or an overline."""
    name = path.lower()
    if name.endswith(ASCIIDOC):
        return "\n".join(_asciidoc_lines(text))
    looks_so = not name.endswith(MARKDOWN) and re.search(r"(?m)\A\n*={3}|^\.\. \S", text)
    return "\n\n".join(_restructured_blocks(text)) if name.endswith(".rst") or looks_so else text


def _asciidoc_lines(text: str) -> Iterator[str]:
    attributes: dict[str, str] = {}
    fence = ""
    for line in map(str.rstrip, text.split("\n")):
        if line == fence if fence else re.fullmatch(r"-{4,}|\.{4,}|/{4,}|```\w*", line):
            fence = "" if fence else line[:3] if line[0] == "`" else line
            yield "" if line[0] == "/" else "~~~~"
        elif fence:
            yield "" if fence[0] == "/" else line
        elif field := _FIELD.match(line):
            attributes[field[1]] = (field[2] or "")[:300]
            if field[1] in ("status", "date", "revdate") and f"{{{field[1]}}}" not in text[:4096]:
                yield f"- {field[1].removeprefix('rev')}: {field[2] or ''}"
        elif not _ASCIIDOC_LAYOUT.fullmatch(line):
            line = re.sub(r"\{([\w-]+)\}", lambda used: attributes.get(used[1], used[0]), line)
            for pattern, replacement in _ASCIIDOC_LINES:
                line = pattern.sub(replacement, line)
            yield line


def _restructured_blocks(text: str) -> Iterator[str]:
    lines = [line.rstrip() for line in text.expandtabs().split("\n")]
    targets = {name.lower(): target for name, target in _TARGET.findall(text)}
    levels: dict[tuple[str, bool], int] = {}
    at = 0
    while at < len(lines):
        line, end = lines[at].lstrip(), at + 1
        if line == ".." or line.startswith((".. ", "__ ")):
            end = _end_of_indented(lines, at)
            directive = _DIRECTIVE.match(line)
            if directive and "code" in directive[1]:
                yield _fenced(lines[at + 1 : end], directive[2])
            elif directive and directive[1] in _ASIDES:
                said = " ".join(" ".join([directive[2], *lines[at + 1 : end]]).split())
                yield f"> {directive[1].title()}: {_with_links(said, targets)}"
        elif field := _FIELD.match(line):
            end = _end_of_indented(lines, at)
            said = " ".join(" ".join([field[2] or "", *lines[at + 1 : end]]).split())
            yield f"- {field[1]}: {_with_links(said, targets)}"
        elif not line or _ADORNMENT.fullmatch(line):
            pass
        elif end < len(lines) and _ADORNMENT.fullmatch(lines[end]):
            overlined = at > 0 and lines[at - 1] == lines[end]
            level = levels.setdefault((lines[end][0], overlined), len(levels) + 1)
            yield f"{'#' * min(level, 6)} {_with_links(line, targets)}"
        else:
            while end < len(lines) and lines[end]:
                end += 1
            paragraph = re.sub(r"(?m)^#\. ", "1. ", textwrap.dedent("\n".join(lines[at:end])))
            yield re.sub(r"::$", ":", _with_links(paragraph, targets))
            if paragraph.endswith("::"):
                at, end = end, _end_of_indented(lines, end - 1)
                yield _fenced(lines[at:end], "")
        at = end


def _end_of_indented(lines: list[str], opener: int) -> int:
    margin = lines[opener][: len(lines[opener]) - len(lines[opener].lstrip())] + " "
    end = opener + 1
    while end < len(lines) and (not lines[end] or lines[end].startswith(margin)):
        end += 1
    return end


def _fenced(lines: list[str], language: str) -> str:
    code = textwrap.dedent("\n".join(line for line in lines if not _FIELD.match(line)))
    return "\n".join((f"~~~~{language}", code.strip("\n"), "~~~~"))


def _with_links(text: str, targets: dict[str, str]) -> str:
    def rewritten(found: re.Match[str]) -> str:
        label = " ".join((found["label"] or found["word"] or "").split())
        if found["role"] in ("doc", "ref"):
            return f"[{label or found['target']}](<{found['target'] or label}>)"
        if found["link"] or found["word"]:
            target = found["target"] or targets.get(label.lower())
            return f"[{label or target}]({target})" if target else label
        return found["literal"] or (label and f"`{label}`")

    return _REFERENCE.sub(rewritten, text)
